package input

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"sort"
	"strings"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/cmd/nearby/internal/report"
	"github.com/nearby-go/nearby/index"
)

// cellEnd is a byte that UTF-8 never has.
const cellEnd = 0xff

// A Sheet keeps the rows of a file for the output. It is flat, so that it costs
// little more than the text, and a saved one is ready at once.
type Sheet struct {
	Names  []string // of its columns
	Rows   int
	Blanks []int // for each row with nothing to compare, the number of items before it
	First  int   `json:"-"` // the id of its first row

	ends  []int // of each row's text; may be empty if there are no columns
	text  []byte
	file  *File
	lines []uint32 // of each item, if it was read from text
}

// at names the place of an item in its file.
func (s *Sheet) at(item int) string {
	if s.lines == nil {
		return fmt.Sprint(s.file.unit, " ", s.Row(item))
	}
	return fmt.Sprint(s.file.unit, " ", s.lines[item])
}

// Blame names the file and lines of the items or the query that an error from
// the library blames. The library was given the items from first on.
func (s *Sheet) Blame(err error, first int) error {
	var items []int
	if e, ok := errors.AsType[*index.QueryError](err); ok {
		items, err = []int{e.Query}, e.Err
	} else if e, ok := errors.AsType[*bnb.ItemError](err); ok {
		items, err = e.Items, e.Err
	} else {
		return err
	}
	var where []string
	for _, item := range items {
		where = append(where, s.at(first+item))
	}
	return s.file.Blame(fmt.Errorf("%s: %w", strings.Join(where, " and "), err))
}

// add adds a row, without the hidden cell.
func (s *Sheet) add(cells []string, hidden int) {
	text := s.text
	for i, cell := range cells {
		if i != hidden {
			text = append(append(text, cell...), cellEnd)
		}
	}
	s.Rows, s.text, s.ends = s.Rows+1, text, append(s.ends, len(text))
}

// Row returns the row of an item.
func (s *Sheet) Row(item int) int {
	if len(s.Blanks) == 0 {
		return item
	}
	return item + sort.SearchInts(s.Blanks, item+1)
}

// Write writes the cells of a row.
func (s *Sheet) Write(w *report.Writer, row int) {
	text := s.cells(row)
	for range s.Names {
		var cell []byte // stays empty if the column appeared after this row
		if end := bytes.IndexByte(text, cellEnd); end >= 0 {
			cell, text = text[:end], text[end+1:]
		}
		w.Text(cell)
	}
}

func (s *Sheet) cells(row int) []byte {
	if len(s.ends) == 0 {
		return nil
	} else if row == 0 {
		return s.text[:s.ends[0]]
	}
	return s.text[s.ends[row-1]:s.ends[row]]
}

// Weights returns each item's number in a column, which must not be negative.
func (s *Sheet) Weights(column string) ([]float64, error) {
	if len(s.Names) == 0 {
		return nil, s.file.Blame(errors.New("it has no columns to take weights from"))
	}
	place, err := locate(s.Names, column)
	if err != nil {
		return nil, s.file.Blame(err)
	}
	i := place[0]
	weights, numbers, separator := make([]float64, s.Rows-len(s.Blanks)), s.file.numbers, rune(0)
	if s.file.text != nil {
		separator = s.file.text.Separator
	}
	for item := range weights {
		var cell string
		if cells := bytes.Split(s.cells(s.Row(item)), []byte{cellEnd}); i < len(cells) {
			cell = string(cells[i])
		}
		if weights[item], err = numbers.Parse(cell, separator); weights[item] < 0 {
			err = fmt.Errorf("the weight %s is negative", cell)
		}
		if err != nil {
			return nil, s.file.Blame(fmt.Errorf("%s, column %q: %w", s.at(item), s.Names[i], err))
		}
	}
	return weights, nil
}

// appendTo appends the length of each row, as a varint, and then the text.
func (s *Sheet) appendTo(saved []byte) []byte {
	if len(s.Names) == 0 {
		return saved
	}
	start := 0
	for _, end := range s.ends {
		saved, start = binary.AppendUvarint(saved, uint64(end-start)), end
	}
	return append(saved, s.text...)
}

// restore takes the rows of a saved file, which must suit its number of items.
func (s *Sheet) restore(f *File, items int) error {
	ok := s.Rows == items+len(s.Blanks) && sort.IntsAreSorted(s.Blanks)
	saved, end := f.saved.rows, 0
	if ok && len(s.Names) > 0 {
		s.ends = make([]int, s.Rows)
		for row := 0; ok && row < s.Rows; row++ {
			length, n := binary.Uvarint(saved)
			if ok = n > 0 && length < math.MaxInt32 && end+int(length) <= len(saved); ok {
				saved, end = saved[n:], end+int(length)
				s.ends[row] = end
			}
		}
	}
	if s.file, s.text = f, saved; !ok || end != len(saved) {
		return errors.New("its rows do not match its items; build it again")
	}
	return nil
}
