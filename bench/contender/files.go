package main

import (
	"bufio"
	"io"
	"os"
	"slices"
	"strings"
	"unsafe"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/nearby-go/nearby/vector"
)

// rows reads an array as it lies in the file, since package npy does not know every element.
func rows[F vector.Element](path string) [][]F {
	file := must(os.Open(path))
	defer file.Close()
	bytes := bufio.NewReader(file)
	shape := must(npy.NewReader(bytes)).Header.Descr.Shape
	numbers := make([]F, shape[0]*shape[1])
	must(io.ReadFull(bytes, unsafe.Slice((*byte)(unsafe.Pointer(&numbers[0])), len(numbers)*int(unsafe.Sizeof(numbers[0])))))
	return slices.Collect(slices.Chunk(numbers, shape[1]))
}

var places = parsed(rows[float64], func(r []float64) vector.LatLon { return vector.LatLon{Lat: r[0], Lon: r[1]} })

func lines(path string) []string {
	return strings.Split(strings.TrimSuffix(string(must(os.ReadFile(path))), "\n"), "\n")
}

func parsed[R, T any](read func(string) []R, parse func(R) T) func(string) []T {
	return func(path string) []T { return converted(read(path), parse) }
}

func converted[R, T any](from []R, convert func(R) T) []T {
	to := make([]T, len(from))
	for i, r := range from {
		to[i] = convert(r)
	}
	return to
}
