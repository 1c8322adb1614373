package records

import (
	"fmt"
	"io"
	"slices"
	"strings"
)

// FromStrings returns a reader of [Lines] with a row for each string, numbered from 0.
func FromStrings(rows []string) *Reader {
	r := &Reader{Format: Lines, Columns: []string{"text"}}
	r.Read = func() ([]string, error) {
		if r.Line = r.at.number; r.Line == len(rows) {
			return nil, io.EOF
		}
		r.at.number++
		return []string{strings.TrimSpace(rows[r.Line])}, nil
	}
	return r
}

// startList takes each line as a row. Unless the options call it a list, it looks for a title.
func (r *Reader) startList(o *Options) error {
	cells := make([]string, 1)
	r.Format, r.Columns, r.Read = Lines, []string{"text"}, func() (_ []string, err error) {
		cells[0], err = r.at.nextFilled()
		r.Line = r.at.number
		return cells, err
	}
	if o.Format != "" {
		return nil
	}
	rows, lines := r.peek(sampleRows)
	for i, row := range rows[:min(len(rows), 4)] {
		if format := formatOf(row[0]); format != "" {
			return fmt.Errorf("line %d looks like the start of %s below a title; skip that with --skip, or give --input lines", lines[i], format)
		}
	}
	r.Title = suspectTitle(rows, lines)
	return nil
}

// suspectTitle returns the last of up to three lines that stand apart from the
// rest of a list, or 0: only they are above an empty line, or have several words.
func suspectTitle(rows [][]string, lines []int) int {
	hasSpace := func(row []string) bool { return strings.Contains(row[0], " ") }
	for n := 1; n <= 3 && n+3 <= len(rows); n++ {
		unbroken := lines[len(lines)-1]-lines[n] == len(lines)-1-n
		if lines[n] > lines[n-1]+1 && unbroken || hasSpace(rows[0]) && !slices.ContainsFunc(rows[n:], hasSpace) {
			return lines[n-1]
		}
	}
	return 0
}
