package array

import (
	"errors"
	"io"

	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// A Reader is a [table.Reader] that can give a column of vectors with no trip through text.
type Reader interface {
	table.Reader

	// Vectors returns a column's vectors in some more rows, or [io.EOF]. Read then
	// returns those rows, with a null in that column; or it is never called.
	Vectors(column int) (*Matrix, error)
}

// The openers of the formats.
var (
	NPY   = opener(ReadNPY)
	Fvecs = opener(ReadFvecs)
)

func opener(read func(io.Reader, int64) (*Matrix, error)) table.Opener {
	return func(source table.Source, _ table.Options) (table.Reader, error) {
		m, err := read(source.Reader, source.Size)
		head := table.Head{Columns: []table.Column{{Name: "vector", Vector: true}}, Unit: "vector", Item: "vector", Metric: "l2", Fixed: true}
		return &file{head, m}, err
	}
}

// A file is a table of one column, with a matrix's vectors.
type file struct {
	table.Head
	matrix *Matrix
}

func (f *file) Vectors(int) (*Matrix, error) {
	m := f.matrix
	if m == nil {
		return nil, io.EOF
	}
	f.matrix = nil // so that it is freed with the items
	return m, nil
}

func (f *file) Sample(int) []table.Cell { return nil }

func (f *file) Read() ([]table.Cell, error) {
	return nil, errors.New("it holds vectors, and no table")
}
