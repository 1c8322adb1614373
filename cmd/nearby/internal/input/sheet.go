package input

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"sort"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/nearby-go/nearby/cmd/nearby/internal/budget"
	"github.com/nearby-go/nearby/cmd/nearby/internal/report"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A Sheet keeps the rows of a file for the output. It is flat, so that it costs
// little more than the text, and a saved one is ready at once.
type Sheet struct {
	Columns []table.Column
	Rows    int
	Blanks  []int // for each row with nothing to compare, the number of items before it
	First   int   // the id of its first row

	ends   []int  // of each row's text; may be empty if there are no columns
	text   []byte // packed cells
	kinds  []kindSet
	file   *File
	places []uint32 // of each item in the file, if it was read row by row
}

// A kindSet has a bit for each kind that a column's cells have.
type kindSet uint8

// types has the types of columns whose cells, nulls aside, have some kinds. Any other column is text.
var types = map[kindSet]arrow.DataType{
	1 << table.Int:                arrow.PrimitiveTypes.Int64,
	1 << table.Float:              arrow.PrimitiveTypes.Float64,
	1<<table.Int | 1<<table.Float: arrow.PrimitiveTypes.Float64,
	1 << table.Bool:               arrow.FixedWidthTypes.Boolean,
	1 << table.Date:               arrow.FixedWidthTypes.Date32,
	1 << table.Time:               &arrow.TimestampType{Unit: arrow.Microsecond},
	1<<table.Date | 1<<table.Time: &arrow.TimestampType{Unit: arrow.Microsecond},
}

// File returns the file that the rows come from.
func (s *Sheet) File() *File { return s.file }

// add adds a row, without the hidden cell, and returns its bytes.
func (s *Sheet) add(cells []table.Cell) int {
	text, hidden := s.text, s.file.hidden
	for i, cell := range cells {
		if i != hidden {
			text = table.Pack(text, cell)
		}
	}
	for i := 0; s.file.Typed && i < len(cells); i++ {
		if i == len(s.kinds) {
			s.kinds = append(s.kinds, 0)
		}
		s.kinds[i] |= 1 << cells[i].Kind
	}
	added := len(text) - len(s.text)
	s.text = text
	s.ends = append(s.ends, len(text))
	s.Rows++
	return added
}

// nameColumns takes the columns that the file has so far, and gives each the type that its cells have.
func (s *Sheet) nameColumns() {
	s.Columns = slices.Clone(s.file.Columns)
	for i, kinds := range s.kinds {
		s.Columns[i].Type = types[kinds&^(1<<table.Null)]
	}
	if hidden := s.file.hidden; hidden >= 0 {
		s.Columns = slices.Delete(s.Columns, hidden, hidden+1)
	}
}

// Row returns the row of an item.
func (s *Sheet) Row(item int) int {
	if len(s.Blanks) == 0 {
		return item
	}
	return item + sort.SearchInts(s.Blanks, item+1)
}

func (s *Sheet) packed(row int) []byte {
	if len(s.ends) == 0 {
		return nil
	} else if row == 0 {
		return s.text[:s.ends[0]]
	}
	return s.text[s.ends[row-1]:s.ends[row]]
}

// Prefetch asks for the starts of some rows to be cached. To wait for each in turn takes longer than writing it.
func (s *Sheet) Prefetch(rows []int32) {
	const cacheLine = 64
	kernel.PrefetchRows(s.ends, 1, rows)
	for _, row := range rows {
		text := s.packed(int(row))
		kernel.Prefetch(text[:min(len(text), cacheLine)])
	}
}

// Longest returns the bytes of the longest row.
func (s *Sheet) Longest() (bytes int) {
	for row := range s.ends {
		bytes = max(bytes, len(s.packed(row)))
	}
	return bytes
}

// AppendCells appends a cell for each column of a row. Their text shares the sheet's memory.
func (s *Sheet) AppendCells(cells []table.Cell, row int) []table.Cell {
	rest := s.packed(row)
	for range s.Columns {
		var cell table.Cell
		cell, rest = table.Unpack(rest)
		cells = append(cells, cell)
	}
	return cells
}

// Cell returns one cell.
func (s *Sheet) Cell(row, column int) (cell table.Cell) {
	rest := s.packed(row)
	for range column + 1 {
		cell, rest = table.Unpack(rest)
	}
	return cell
}

// Write writes the cells of a row, but for one column, which may be -1.
func (s *Sheet) Write(w *report.Writer, row, without int) {
	rest := s.packed(row)
	for column := range s.Columns {
		var cell table.Cell
		cell, rest = table.Unpack(rest)
		if column != without {
			w.Cell(cell)
		}
	}
}

// Find returns the place of a column.
func (s *Sheet) Find(name string) (int, error) {
	if len(s.Columns) == 0 {
		return 0, s.file.Blame(fmt.Errorf("it has no columns, so none is %q", name))
	}
	column, err := locateOne(table.Names(s.Columns), name)
	return column, s.file.Blame(err)
}

// Weights returns each item's number in a column, which must not be negative.
func (s *Sheet) Weights(name string) ([]float64, error) {
	column, err := s.Find(name)
	if err != nil {
		return nil, err
	}
	weights, numbers := make([]float64, s.Rows-len(s.Blanks)), s.file.numbers
	for item := range weights {
		cell := s.Cell(s.Row(item), column).Text
		weights[item], err = numbers.Parse(cell, s.file.Separator)
		if weights[item] < 0 {
			err = fmt.Errorf("the weight %s is negative", cell)
		}
		if err != nil {
			return nil, s.file.Blame(fmt.Errorf("%s, column %q: %w", s.at(item), s.Columns[column].Name, err))
		}
	}
	return weights, nil
}

// ReadSheet reads all rows, with their cells untouched.
func (f *File) ReadSheet() (*Sheet, error) {
	s := &Sheet{file: f}
	for {
		cells, err := f.reader.Read()
		if errors.Is(err, io.EOF) {
			s.nameColumns()
			return s, nil
		}
		if err == nil {
			err = budget.Spend(rowCost + textCost*int64(s.add(cells)))
		}
		if err != nil {
			return nil, f.Blame(err)
		}
		s.places = append(s.places, uint32(f.Place))
	}
}
