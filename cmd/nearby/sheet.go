package main

import (
	"bytes"
	"encoding/binary"
	"errors"
	"sort"

	"github.com/nearby-go/nearby/internal/report"
)

// cellEnd is a byte that UTF-8 never has.
const cellEnd = 0xff

// A sheet keeps the rows of a file for the output. It is flat bytes, so that it
// costs little more than the text, and a saved one needs no decoding.
type sheet struct {
	Names  []string // of its columns
	Rows   int
	Blanks []int // for each row with nothing to compare, the number of items before it

	ends []byte // where each row's text ends, as a uint64; empty if there are no columns
	text []byte
}

func (s *sheet) add(shown places, cells []string) {
	if s.Rows++; len(shown) == 0 {
		return
	}
	for _, i := range shown {
		s.text = append(append(s.text, cells[i]...), cellEnd)
	}
	s.ends = binary.LittleEndian.AppendUint64(s.ends, uint64(len(s.text)))
}

// row returns the row of an item.
func (s *sheet) row(item int) int {
	if len(s.Blanks) == 0 {
		return item
	}
	return item + sort.SearchInts(s.Blanks, item+1)
}

func (s *sheet) end(row int) uint64 {
	if row < 0 {
		return 0
	}
	return binary.LittleEndian.Uint64(s.ends[8*row:])
}

func (s *sheet) write(w *report.Writer, row int) {
	if len(s.Names) == 0 {
		return
	}
	text := s.text[s.end(row-1):s.end(row)]
	for range s.Names {
		var cell []byte
		cell, text, _ = bytes.Cut(text, []byte{cellEnd})
		w.Text(cell)
	}
}

// restore takes the bytes of a saved sheet, which must suit its number of items.
func (s *sheet) restore(saved []byte, items int) error {
	ok := s.Rows == items+len(s.Blanks) && sort.IntsAreSorted(s.Blanks)
	if len(s.Names) > 0 {
		if ok = ok && s.Rows <= len(saved)/8; ok {
			s.ends, s.text = saved[:8*s.Rows], saved[8*s.Rows:]
		}
		for row := 0; ok && row < s.Rows; row++ {
			ok = s.end(row-1) <= s.end(row) && s.end(row) <= uint64(len(s.text))
		}
	}
	if !ok {
		return errors.New("its rows do not match its items; build it again")
	}
	return nil
}
