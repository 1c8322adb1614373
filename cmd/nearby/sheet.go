package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"math"
	"sort"

	"github.com/nearby-go/nearby/internal/report"
)

// cellEnd is a byte that UTF-8 never has.
const cellEnd = 0xff

// A sheet keeps the rows of a file for the output. It is flat, so that it costs
// little more than the text, and a saved one is ready at once.
type sheet struct {
	Names  []string // of its columns
	Rows   int
	Blanks []int // for each row with nothing to compare, the number of items before it

	ends []int // of each row's text; empty if there are no columns
	text []byte
}

func (s *sheet) add(shown places, cells []string) {
	if s.Rows++; len(shown) == 0 {
		return
	}
	text := s.text
	for _, i := range shown {
		text = append(append(text, cells[i]...), cellEnd)
	}
	s.text, s.ends = text, append(s.ends, len(text))
}

// row returns the row of an item.
func (s *sheet) row(item int) int {
	if len(s.Blanks) == 0 {
		return item
	}
	return item + sort.SearchInts(s.Blanks, item+1)
}

func (s *sheet) write(w *report.Writer, row int) {
	if len(s.Names) == 0 {
		return
	}
	text := s.text
	if row > 0 {
		text = text[s.ends[row-1]:]
	}
	for range s.Names {
		var cell []byte
		cell, text, _ = bytes.Cut(text, []byte{cellEnd})
		w.Text(cell)
	}
}

// appendTo appends the length of each row, as a varint, and then the text.
func (s *sheet) appendTo(saved []byte) []byte {
	start := 0
	for _, end := range s.ends {
		saved, start = binary.AppendUvarint(saved, uint64(end-start)), end
	}
	return append(saved, s.text...)
}

// restore takes the bytes of a saved sheet, which must suit its number of items.
func (s *sheet) restore(saved []byte, items int) error {
	ok := s.Rows == items+len(s.Blanks) && sort.IntsAreSorted(s.Blanks)
	end := 0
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
	if s.text = saved; !ok || end != len(saved) {
		return errors.New("its rows do not match its items; build it again")
	}
	return nil
}
