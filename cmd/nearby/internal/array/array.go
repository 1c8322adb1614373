// Package array reads vectors from NumPy's .npy files and from .fvecs files.
//
// A reader trusts no size that a file declares: memory grows only with the
// bytes that are really there.
package array

import (
	"bytes"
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
	maxRows = math.MaxInt32
	maxDim  = 1 << 20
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
	return slices.AppendSeq(huge.Make[[]F](m.Len)[:0], slices.Chunk(Flat[F](m), max(m.Dim, 1)))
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
	case dim < 1 || dim > maxDim:
		return fmt.Errorf("it declares vectors of %d numbers, but the limits are 1 and %d", dim, maxDim)
	case rows > maxRows:
		return fmt.Errorf("it declares %d vectors, but the limit is %d", rows, maxRows)
	}
	return nil
}

// readAll is [io.ReadAll], with room for size bytes from the start.
func readAll(r io.Reader, size int64) ([]byte, error) {
	if size > math.MaxInt/2 {
		return nil, errors.New("it is too large for this computer's address space")
	}
	all := bytes.NewBuffer(huge.Make[byte](int(size) + bytes.MinRead)[:0])
	_, err := all.ReadFrom(r)
	return all.Bytes(), err
}

// decode turns bytes into values, in place.
func decode[E number](raw []byte, order binary.ByteOrder) []E {
	width := int(unsafe.Sizeof(E(0)))
	if mark := []byte{1, 0}; order.Uint16(mark) != binary.NativeEndian.Uint16(mark) {
		for value := range slices.Chunk(raw, width) {
			slices.Reverse(value)
		}
	}
	return unsafe.Slice((*E)(unsafe.Pointer(unsafe.SliceData(raw))), len(raw)/width)
}
