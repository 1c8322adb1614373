// Package array reads vectors from NumPy's .npy files and from .fvecs files.
//
// A reader trusts no size that a file declares: memory grows only with the
// bytes that are really there.
package array

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"slices"
	"unsafe"

	"golang.org/x/exp/constraints"

	"github.com/nearby-go/nearby/internal/huge"
)

// The limits on an array's shape.
const (
	MaxRows = math.MaxInt32
	MaxDim  = 1 << 20
)

// A Matrix is vectors of one length, row after row. It holds them in Float32 if
// that represents every value of the file's type, and in Float64 otherwise.
type Matrix struct {
	Len, Dim int
	Float32  []float32
	Float64  []float64
	OneAxis  bool // each number is taken as a vector, though the file may mean one long one
}

// Flat returns all the numbers. They share the matrix's memory if it holds Fs.
func Flat[F constraints.Float](m *Matrix) []F {
	if m.Float64 != nil {
		return convert[F](m.Float64)
	}
	return convert[F](m.Float32)
}

// Rows is [Flat], cut into vectors.
func Rows[F constraints.Float](m *Matrix) [][]F {
	flat := Flat[F](m)
	rows := huge.Make[[]F](m.Len)
	for i := range rows {
		rows[i] = flat[i*m.Dim : (i+1)*m.Dim : (i+1)*m.Dim]
	}
	return rows
}

type number interface {
	constraints.Integer | constraints.Float
}

func convert[F constraints.Float, E number](values []E) []F {
	if same, ok := any(values).([]F); ok {
		return same
	}
	converted := huge.Make[F](len(values))
	for i, v := range values {
		converted[i] = F(v)
	}
	return converted
}

func checkShape(rows, dim int64) error {
	switch {
	case dim < 1 || dim > MaxDim:
		return fmt.Errorf("it declares vectors of %d numbers, but the limits are 1 and %d", dim, MaxDim)
	case rows > MaxRows:
		return fmt.Errorf("it declares %d vectors, but the limit is %d", rows, MaxRows)
	}
	return nil
}

// A stream is a file's remaining numbers.
type stream struct {
	io.Reader
	size  int64 // the most bytes that are worth making room for at once
	order binary.ByteOrder
}

// read appends n values to dst. It returns [io.ErrUnexpectedEOF] if there are fewer.
func read[E number](dst []E, s stream, n int64) ([]E, error) {
	width := int(unsafe.Sizeof(E(0)))
	if n > int64(math.MaxInt/8-len(dst)) {
		return nil, errors.New("it is too large for this computer's address space")
	}
	for n > 0 {
		done := len(dst)
		step := int(min(n, max(s.size/int64(width), int64(done), 1<<14)))
		if dst == nil {
			dst = huge.Make[E](step) // far fewer page faults
		}
		dst, n = slices.Grow(dst[:done], step)[:done+step], n-int64(step)
		raw := unsafe.Slice((*byte)(unsafe.Pointer(&dst[done])), step*width)
		if _, err := io.ReadFull(s, raw); errors.Is(err, io.EOF) {
			return nil, io.ErrUnexpectedEOF
		} else if err != nil {
			return nil, err
		}
		if mark := []byte{1, 0}; s.order.Uint16(mark) != binary.NativeEndian.Uint16(mark) {
			for value := range slices.Chunk(raw, width) {
				slices.Reverse(value)
			}
		}
	}
	return dst, nil
}
