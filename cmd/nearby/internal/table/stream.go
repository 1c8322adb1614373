package table

import (
	"io"
	"slices"
	"unsafe"
)

// A Stream is the [Reader] of a format that can only give one row after another.
type Stream struct {
	Head
	Next  func() ([]Cell, error) // is like Read, and sets Place
	Ready func() bool            // if not nil, reports whether Next can do without waiting

	ahead []Row
	err   error // follows the rows ahead
}

// Of returns a stream of rows that are in memory. Their places count from 0.
func Of(head Head, rows [][]Cell) *Stream {
	s, next := &Stream{Head: head}, 0
	s.Next = func() ([]Cell, error) {
		if next == len(rows) {
			return nil, io.EOF
		}
		s.Place = next
		next++
		return rows[s.Place], nil
	}
	return s
}

// A Row is cells, and their place in a file.
type Row struct {
	Cells []Cell
	Place int
}

// Read implements [Reader].
func (s *Stream) Read() ([]Cell, error) {
	if len(s.ahead) > 0 {
		row := s.ahead[0]
		s.ahead = s.ahead[1:]
		s.Place = row.Place
		return row.Cells, nil
	}
	if s.err != nil {
		return nil, s.err
	}
	return s.Next()
}

// maxAhead is the bytes after which Peek reads no further row.
const maxAhead = 4 << 20

// Peek returns up to n of the rows that Read will return, and waits for the first alone.
// It leaves an error to Read. It may overwrite the row that Read returned last.
func (s *Stream) Peek(n int) []Row {
	place, bytes := s.Place, 0
	for len(s.ahead) < n && bytes < maxAhead && s.err == nil && (len(s.ahead) == 0 || s.Ready == nil || s.Ready()) {
		var cells []Cell
		cells, s.err = s.Next()
		if s.err == nil {
			s.ahead = append(s.ahead, Row{slices.Clone(cells), s.Place})
		}
		for _, c := range cells {
			bytes += len(c.Text) + int(unsafe.Sizeof(c))
		}
	}
	s.Place = place
	return s.ahead[:min(n, len(s.ahead))]
}

// Sample implements [Reader].
func (s *Stream) Sample(column int) (cells []Cell) {
	for _, row := range s.Peek(SampleRows) {
		cells = append(cells, At(row.Cells, column))
	}
	return cells
}
