// Package array holds vectors as one array of numbers, and reads them from
// NumPy's .npy files and from .fvecs files.
//
// A reader trusts no size that a file declares: memory grows only with the
// bytes that are really there.
package array

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"github.com/x448/float16"
	"golang.org/x/exp/constraints"

	"github.com/nearby-go/nearby/internal/huge"
)

// The limits on an array's shape.
const (
	maxRows = math.MaxInt32
	maxDim  = 1 << 20
)

// A Matrix is vectors of one length, row after row.
type Matrix struct {
	Len, Dim int
	Values   Values
	Missing  []int // for each row of its file that has no vector, the number of vectors before it
	OneAxis  bool  // each number is taken as a vector, though the file may mean one long one
}

// Values are numbers of the type that their file has: a [Slice] or [Halves].
type Values interface {
	// Narrow reports whether float32 holds every value of the type.
	Narrow() bool

	// Bytes returns the memory that they take.
	Bytes() int64

	// Bits returns integers as big-endian bytes. For floats it returns nil.
	Bits() []byte

	float32s() []float32
	float64s() []float64
	transposed(rows int) Values
}

// A Number is an element of a vector.
type Number interface {
	constraints.Integer | constraints.Float
}

// A Slice is the [Values] of one of Go's types.
type Slice[E Number] []E

func isFloat[E Number]() bool { return E(1)/2 != 0 }

func sizeOf[E Number]() int { return int(unsafe.Sizeof(E(0))) }

// Narrow implements [Values].
func (s Slice[E]) Narrow() bool { return sizeOf[E]() <= 2 || sizeOf[E]() == 4 && isFloat[E]() }

// Bytes implements [Values].
func (s Slice[E]) Bytes() int64 { return int64(len(s)) * int64(sizeOf[E]()) }

// Bits implements [Values].
func (s Slice[E]) Bits() []byte {
	if isFloat[E]() {
		return nil
	}
	bits := make([]byte, 0, s.Bytes())
	for _, x := range s {
		for shift := 8 * (sizeOf[E]() - 1); shift >= 0; shift -= 8 {
			bits = append(bits, byte(uint64(x)>>shift))
		}
	}
	return bits
}

func (s Slice[E]) float32s() []float32 { return convert[float32](s) }
func (s Slice[E]) float64s() []float64 { return convert[float64](s) }

// transposed turns columns of a length into rows.
func (s Slice[E]) transposed(rows int) Values {
	turned, dim := slices.Clone(s), len(s)/max(rows, 1)
	for i, x := range s {
		turned[i%rows*dim+i/rows] = x
	}
	return turned
}

// Halves are the [Values] of IEEE 754 binary16.
type Halves struct{ Slice[uint16] }

// Bits implements [Values].
func (Halves) Bits() []byte { return nil }

func (h Halves) float32s() []float32 {
	values := huge.Make[float32](len(h.Slice))
	for i, bits := range h.Slice {
		values[i] = float16.Frombits(bits).Float32()
	}
	return values
}

func (h Halves) float64s() []float64 { return convert[float64](h.float32s()) }

func (h Halves) transposed(rows int) Values { return Halves{h.Slice.transposed(rows).(Slice[uint16])} }

// Flat returns all the numbers. They share the matrix's memory if it holds Fs.
func Flat[F float32 | float64](m *Matrix) ([]F, error) {
	if unsafe.Sizeof(F(0)) == 4 {
		return any(m.Values.float32s()).([]F), nil
	}
	values := m.Values.float64s()
	switch m.Values.(type) {
	case Slice[int64], Slice[uint64]:
		if i := slices.IndexFunc(values, func(x float64) bool { return math.Abs(x) >= 1<<53 }); i >= 0 {
			return nil, fmt.Errorf("vector %d: an integer is too large to measure exactly; the limit is 2^53 - 1, but hashes take --metric bits", i/m.Dim)
		}
	}
	return any(values).([]F), nil
}

// Rows is [Flat], cut into vectors.
func Rows[F float32 | float64](m *Matrix) ([][]F, error) {
	values, err := Flat[F](m)
	return cut(m, values), err
}

func cut[E any](m *Matrix, values []E) [][]E {
	return slices.AppendSeq(huge.Make[[]E](m.Len)[:0], slices.Chunk(values, max(m.Dim, 1)))
}

func convert[F constraints.Float, E Number](values []E) []F {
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

// Count adds a row of so many numbers to the matrix's shape. A row of none is missing.
func (m *Matrix) Count(numbers int) error {
	switch {
	case numbers == 0:
		m.Missing = append(m.Missing, m.Len)
		return nil
	case m.Len > 0 && numbers != m.Dim:
		return fmt.Errorf("it has %d numbers, but the one before has %d", numbers, m.Dim)
	case numbers > maxDim:
		return fmt.Errorf("it has %d numbers, but the limit is %d", numbers, maxDim)
	}
	m.Len++
	m.Dim = numbers
	return nil
}

// ErrNull is the fault of a vector that lacks one of its numbers.
var ErrNull = errors.New("one of its numbers is null")

// decode turns bytes into values, in place.
func decode[E Number](raw []byte, order binary.ByteOrder) Slice[E] {
	if mark := []byte{1, 0}; order.Uint16(mark) != binary.NativeEndian.Uint16(mark) {
		for value := range slices.Chunk(raw, sizeOf[E]()) {
			slices.Reverse(value)
		}
	}
	return unsafe.Slice((*E)(unsafe.Pointer(unsafe.SliceData(raw))), len(raw)/sizeOf[E]())
}
