package input

import (
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/nearby-go/nearby/cmd/nearby/internal/array"
	"github.com/nearby-go/nearby/metric"
)

// Vectors reads rows of numbers.
func Vectors[F float32 | float64](j *Job, m metric.Metric[[]F]) *Loader[[]F] {
	round := func(numbers []float64) ([]F, error) {
		v := make([]F, len(numbers))
		for i, x := range numbers {
			v[i] = F(x)
		}
		return v, nil
	}
	return vectorsOf(j, m, round, array.Rows[F])
}

// CompactVectors is [Vectors] for a recipe that has an Element.
func CompactVectors[F array.Compact](j *Job, m metric.Metric[[]F]) *Loader[[]F] {
	return vectorsOf(j, m, array.Round[F], array.CompactRows[F])
}

func vectorsOf[V any](j *Job, m metric.Metric[V], round func([]float64) (V, error), rows func(*array.Matrix) ([]V, error)) *Loader[V] {
	var numbers []float64
	parse := func(f *File, cells []string) (v V, err error) {
		numbers, err = j.appendNumbers(numbers[:0], f, cells)
		if err == nil {
			err = j.checkDim(f, len(numbers))
		}
		if err != nil {
			return v, err
		}
		return round(numbers)
	}
	convert := func(f *File, m *array.Matrix) ([]V, error) {
		if err := j.checkMatrix(f, m); err != nil {
			return nil, err
		}
		return rows(m)
	}
	return &Loader[V]{Job: j, Measure: m, parse: parse, convert: convert, byteCost: numberCost}
}

// sharesType reports whether all that the data will be compared with has its compact type.
// Other queries would lose by rounding, so the data is then widened instead.
func (j *Job) sharesType(element string) bool {
	if len(j.paths) < 2 {
		return !j.HasArguments
	}
	if other := j.otherRecipe(); other != nil {
		return other.Element == element
	}
	if path := j.paths[j.other]; path == "-" || Regular(path) == nil { // it can be read only once
		return false
	}
	f, err := j.Other(nil, false)
	if err != nil || !f.vectors {
		return false
	}
	m, err := f.nextMatrix()
	return err == nil && m.CompactType() == element
}

func (r *Recipe) appendNumbers(numbers []float64, f *File, cells []string) (_ []float64, err error) {
	for i, cell := range cells {
		isList := strings.HasPrefix(cell, "[") || f.Fixed || len(cells) == 1 && r.family() == places
		if isList && f.numbers.Comma && r.Size <= 1 { // 1,5 is then one number, as no more are needed
			_, err = f.numbers.Parse(cell, 0)
			isList = err != nil
		}
		if isList {
			numbers, err = f.numbers.AppendList(numbers, cell)
		} else {
			numbers = append(numbers, 0)
			numbers[len(numbers)-1], err = f.numbers.Parse(cell, f.Separator)
		}
		if err != nil {
			return nil, cellError{i, err}
		}
	}
	return numbers, nil
}

// checkMatrix takes a query array with one axis for one vector.
func (r *Recipe) checkMatrix(f *File, m *array.Matrix) error {
	if m.OneAxis && r.Size > 1 && !f.isData {
		m.Len, m.Dim = 1, m.Len
	}
	if err := r.checkDim(f, m.Dim); err != nil {
		return fmt.Errorf("%s %d: %w", f.Unit, f.rows, err)
	}
	return nil
}

func (r *Recipe) checkDim(f *File, dim int) error {
	if r.Size == 0 {
		r.Size = dim
	}
	switch {
	case dim == r.Size:
		return nil
	case f.Unit == "query" && dim == 1:
		return fmt.Errorf("it is one number, not %d; write a query as one argument, such as 48.86,2.35", r.Size)
	case r.family() == places:
		return fmt.Errorf("it has %d numbers, not a latitude and a longitude", dim)
	}
	return fmt.Errorf("it has %d numbers, but the data's first vector has %d", dim, r.Size)
}

// settleVectors takes the type and size of the items from the first matrix.
func (j *Job) settleVectors(f *File) error {
	m, err := f.nextMatrix()
	if errors.Is(err, io.EOF) {
		return errEmpty
	} else if err != nil {
		return err
	}
	f.pending = m
	j.Size = m.Dim
	j.Narrow = m.Values.Narrow() && j.family() == vectors
	if element := m.CompactType(); j.Narrow && element != "" && j.sharesType(element) {
		j.Element = element
	}
	if j.family() == hashes {
		j.Size = 2 * int(m.Values.Bytes()/int64(max(m.Len, 1)))
	}
	return nil
}

func (f *File) nextMatrix() (*array.Matrix, error) {
	if m := f.pending; m != nil {
		f.pending = nil
		return m, nil
	}
	return f.reader.(array.Reader).Vectors(f.compared[0].column)
}
