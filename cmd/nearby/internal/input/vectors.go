package input

import (
	"fmt"
	"strings"
	"unsafe"

	"github.com/nearby-go/nearby/cmd/nearby/internal/array"
	"github.com/nearby-go/nearby/cmd/nearby/internal/records"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/vector"
)

// Vectors reads rows of numbers.
func Vectors[F float32 | float64](j *Job, m metric.Metric[[]F]) *Loader[[]F] {
	var numbers []float64
	return &Loader[[]F]{Job: j, Measure: m, convert: array.Rows[F], parse: func(f *File, cells []string) (v []F, err error) {
		numbers, err = j.appendNumbers(numbers[:0], f, cells)
		v = make([]F, len(numbers))
		for i, x := range numbers {
			v[i] = F(x)
		}
		return v, err
	}}
}

// Places reads latitudes and longitudes.
func Places(j *Job) *Loader[vector.LatLon] {
	j.Size = 2
	var numbers []float64
	parse := func(f *File, cells []string) (_ vector.LatLon, err error) {
		if numbers, err = j.appendNumbers(numbers[:0], f, cells); err != nil {
			return vector.LatLon{}, err
		}
		return vector.LatLon{Lat: numbers[0], Lon: numbers[1]}, nil
	}
	return &Loader[vector.LatLon]{Job: j, Measure: vector.Haversine{}, parse: parse, convert: func(m *array.Matrix) []vector.LatLon {
		pairs := unsafe.Pointer(unsafe.SliceData(array.Flat[float64](m))) // a LatLon is two float64s
		return unsafe.Slice((*vector.LatLon)(pairs), m.Len)
	}}
}

func (r *Recipe) appendNumbers(numbers []float64, f *File, cells []string) (_ []float64, err error) {
	for i, cell := range cells {
		isList := strings.HasPrefix(cell, "[") || f.text.Format == records.Lines || len(cells) == 1 && r.family() == places
		if isList && f.numbers.Comma && r.Size <= 1 { // 1,5 is then one number, as no more are needed
			_, err = f.numbers.Parse(cell, 0)
			isList = err != nil
		}
		if isList {
			numbers, err = f.numbers.AppendList(numbers, cell)
		} else {
			numbers = append(numbers, 0)
			numbers[len(numbers)-1], err = f.numbers.Parse(cell, f.text.Separator)
		}
		if err != nil {
			return nil, cellError{i, err}
		}
	}
	return numbers, r.checkDim(f, len(numbers))
}

func (r *Recipe) checkDim(f *File, dim int) error {
	if r.Size == 0 {
		r.Size = dim
	}
	switch {
	case dim == r.Size:
		return nil
	case f.unit == "query" && dim == 1:
		return fmt.Errorf("it is one number, not %d; write a query as one argument, such as 48.86,2.35", r.Size)
	case r.family() == places:
		return fmt.Errorf("it has %d numbers, not a latitude and a longitude", dim)
	}
	return fmt.Errorf("it has %d numbers, but the data's first vector has %d", dim, r.Size)
}
