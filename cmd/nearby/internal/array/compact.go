package array

import (
	"fmt"
	"math"
	"unsafe"

	"github.com/x448/float16"
)

// A Compact type is narrower than float32, and an index keeps it so.
type Compact interface{ int8 | float16.Float16 }

// The names of the compact types.
const (
	Int8    = "int8"
	Float16 = "float16"
)

// CompactType returns the name of the matrix's type, or "" if that is not [Compact].
func (m *Matrix) CompactType() string {
	switch m.Values.(type) {
	case Slice[int8]:
		return Int8
	case Halves:
		return Float16
	}
	return ""
}

// CompactRows is [Rows] for a compact type.
func CompactRows[F Compact](m *Matrix) ([][]F, error) {
	var own any
	switch v := m.Values.(type) {
	case Slice[int8]:
		own = []int8(v)
	case Halves:
		own = unsafe.Slice((*float16.Float16)(unsafe.SliceData(v.Slice)), len(v.Slice))
	}
	values, same := own.([]F)
	if !same {
		var err error
		values, err = Round[F](m.Values.float64s())
		if err != nil {
			return nil, err
		}
	}
	return cut(m, values), nil
}

// Round returns the nearest halves, or the same numbers as int8s.
func Round[F Compact](numbers []float64) ([]F, error) {
	rounded := make([]F, len(numbers))
	for i, x := range numbers {
		if unsafe.Sizeof(F(0)) == 2 {
			rounded[i] = F(float16.Fromfloat32(float32(x)))
		} else if x == math.Trunc(x) && math.MinInt8 <= x && x <= math.MaxInt8 {
			rounded[i] = F(x)
		} else {
			return nil, fmt.Errorf("%v is no int8, which the index holds; quantize the queries as the data was, or search the array itself", x)
		}
	}
	return rounded, nil
}
