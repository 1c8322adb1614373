// Package records reads text files as rows of named cells: plain lines,
// delimited tables, JSON Lines and FASTA.
//
// It skips empty rows and the space around cells. Rows from a slow pipe come at
// once. An error names the line, and the command's flag that mends it.
package records

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/htmlindex"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"golang.org/x/text/unicode/norm"
)

// A Format is a way to lay rows out.
type Format string

// The formats. Lines has the column "text", and FASTA "name" and "sequence".
const (
	Lines Format = "lines"
	Table Format = "csv"
	JSONL Format = "jsonl"
	FASTA Format = "fasta"
)

// Options say how to read a file. The zero value suits most.
type Options struct {
	// Format is found from the first lines if it is empty. Text is then a table
	// only if it has a header with the wanted columns.
	Format Format

	// Wanted lists columns, each by the names that it may have. A table's header
	// is the first row that has them all, or else the row that is most like it.
	Wanted [][]string

	Insist    bool   // text of no other format is a table, even without such a header
	Prompt    bool   // the format is told by the lines that have come, as more may be long in coming
	Encoding  string // of text without a byte-order mark; UTF-8 if empty
	Skip      int    // lines to ignore at the top
	Separator rune   // of a table; found from the header if 0
	NoHeader  bool   // a table's columns are named 1, 2, 3 and so on
	Extra     Extra
}

// A Reader reads the rows of one file.
type Reader struct {
	Format    Format
	Columns   []string // a later JSON object may add some
	Separator rune     // of a table
	Header    int      // the line of a table's header, if it has one
	Title     int      // the number of rows that were skipped above it
	Line      int      // where the last row began

	lines  lines
	row    func() ([]string, error)
	prompt bool
	ahead  []peeked
	err    error // from a peek, which Read must not lose
}

type peeked struct {
	cells []string
	line  int
}

// NewReader reads up to the first row.
func NewReader(source io.Reader, o Options) (*Reader, error) {
	fallback := encoding.Nop // a decoder for UTF-8 would hide bad bytes
	if o.Encoding != "" {
		named, err := htmlindex.Get(o.Encoding)
		if err != nil {
			return nil, fmt.Errorf("--encoding %q is unknown; some are windows-1252, macintosh, shift_jis and utf-16le", o.Encoding)
		} else if named != unicode.UTF8 {
			fallback = named
		}
	}
	r := &Reader{Format: o.Format, prompt: o.Prompt, lines: lines{source: transform.NewReader(source, unicode.BOMOverride(fallback.NewDecoder()))}}
	if err := r.start(&o); errors.Is(err, io.EOF) {
		r.err = err
	} else if err != nil {
		return nil, err
	}
	return r, nil
}

// FromStrings returns a reader of [Lines] with a row for each string, numbered from 0.
func FromStrings(rows []string) *Reader {
	r := &Reader{Format: Lines, Columns: []string{"text"}, err: io.EOF}
	for i, row := range rows {
		r.ahead = append(r.ahead, peeked{[]string{strings.TrimSpace(row)}, i})
	}
	return r
}

func (r *Reader) start(o *Options) error {
	for range o.Skip {
		if _, err := r.lines.next(); err != nil {
			return err
		}
	}
	var first string
	for strings.TrimSpace(first) == "" {
		var err error
		if first, err = r.lines.next(); err != nil {
			return err
		}
	}
	r.lines.unread(first)
	if r.Format == "" {
		r.Format = formatOf(strings.TrimSpace(first))
	}
	switch r.Format {
	case JSONL:
		return r.startJSON()
	case FASTA:
		r.Columns, r.row = []string{"name", "sequence"}, r.sequence
		return nil
	case Table, "":
		if found, err := r.startTable(o); found || err != nil {
			return err
		}
	}
	cells := make([]string, 1)
	r.Format, r.Columns, r.row = Lines, []string{"text"}, func() (_ []string, err error) {
		cells[0], err = r.lines.nextFilled()
		r.Line = r.lines.number
		return cells, err
	}
	if o.Format == "" {
		r.Peek(4)
	}
	for _, next := range r.ahead {
		if format := formatOf(next.cells[0]); format != "" {
			return fmt.Errorf("line %d looks like the start of %s below a title; skip that with --skip, or give --input lines", next.line, format)
		}
	}
	return nil
}

func formatOf(first string) Format {
	switch {
	case first[0] == '>':
		return FASTA
	case first[0] == '{' && strings.HasPrefix(strings.TrimSpace(first[1:]), `"`):
		return JSONL
	}
	return ""
}

// Read returns the next row, with a cell for each column, or [io.EOF].
// The next call may reuse the slice.
func (r *Reader) Read() ([]string, error) {
	if len(r.ahead) > 0 {
		next := r.ahead[0]
		r.ahead, r.Line = r.ahead[1:], next.line
		return next.cells, nil
	} else if r.err != nil {
		return nil, r.err
	}
	return r.row()
}

// Peek returns up to n of the rows that Read will return next. It stops at an
// error, which it leaves to Read. Under [Options.Prompt] it waits for one row only.
func (r *Reader) Peek(n int) (rows [][]string) {
	for len(r.ahead) < n && r.err == nil && (len(r.ahead) == 0 || !r.prompt || r.lines.ready()) {
		var cells []string
		if cells, r.err = r.row(); r.err == nil {
			r.ahead = append(r.ahead, peeked{slices.Clone(cells), r.Line})
		}
	}
	for _, next := range r.ahead[:min(n, len(r.ahead))] {
		rows = append(rows, next.cells)
	}
	return rows
}

// Find returns the places of the columns that have one of the names. Letter
// case counts only where it tells columns apart.
func Find(columns []string, names ...string) (places []int) {
	fold := func(s string) string {
		return cases.Fold().String(norm.NFC.String(strings.Join(strings.Fields(s), " ")))
	}
	for _, as := range []func(string) string{strings.TrimSpace, fold} {
		for i, column := range columns {
			column = as(column)
			if slices.ContainsFunc(names, func(name string) bool { return as(name) == column }) {
				places = append(places, i)
			}
		}
		if places != nil {
			break
		}
	}
	return places
}
