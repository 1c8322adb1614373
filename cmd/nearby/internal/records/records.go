// Package records reads text files as rows of named cells: plain lines,
// delimited tables, JSON Lines and FASTA.
//
// It skips empty rows and the space around cells. Rows from a slow pipe come at
// once. An error names the line, and the command's flag that mends it.
package records

import (
	"bufio"
	"cmp"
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
	Columns   []string // nil if the file is empty; a later JSON object may add some
	Separator rune     // of a table
	Header    int      // the line of a table's header, if it has one
	Title     int      // the last line of a title: skipped above a header, but only suspected above a list
	Line      int      // where the last row began

	// Read returns the next row, with a cell for each column, or [io.EOF].
	// The next call may reuse the slice.
	Read func() ([]string, error)

	at     cursor
	prompt bool
}

// NewReader reads up to the first row.
func NewReader(source io.Reader, o Options) (*Reader, error) {
	named, err := htmlindex.Get(cmp.Or(o.Encoding, "utf-8"))
	if err != nil {
		return nil, fmt.Errorf("--encoding %q is unknown; some are windows-1252, macintosh, shift_jis and utf-16le", o.Encoding)
	} else if named == unicode.UTF8 { // its decoder would hide bad bytes
		named, o.Encoding = encoding.Nop, ""
	}
	bytes, decoder := bufio.NewReader(source), transform.Transformer(named.NewDecoder())
	if first, _ := bytes.Peek(1); string(first) >= "\xef" { // BOMOverride waits for three bytes, which a query may not have
		decoder = unicode.BOMOverride(decoder)
	}
	r := &Reader{Format: o.Format, prompt: o.Prompt, at: newCursor(transform.NewReader(bytes, decoder))}
	r.at.encoding = o.Encoding
	if err := r.start(&o); errors.Is(err, io.EOF) {
		r.Read = func() ([]string, error) { return nil, io.EOF }
	} else if err != nil {
		return nil, err
	}
	return r, nil
}

func (r *Reader) start(o *Options) error {
	for range o.Skip {
		if _, err := r.at.next(); err != nil {
			return err
		}
	}
	look := r.at
	first, err := look.nextFilled()
	if err != nil {
		return err
	}
	switch r.Format = cmp.Or(r.Format, formatOf(first)); r.Format {
	case JSONL:
		return r.startJSON()
	case FASTA:
		r.Columns, r.Read = []string{"name", "sequence"}, r.sequence
		return nil
	case Table, "":
		if found, err := r.startTable(o); found || err != nil {
			return err
		}
	}
	return r.startList(o)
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

// sampleRows is how many rows tell what a file holds, so that a title cannot.
const sampleRows = 100

// Sample returns the first rows that Read will return. It stops at an error,
// which it leaves to Read. Under [Options.Prompt] it waits for one row only.
func (r *Reader) Sample() [][]string {
	rows, _ := r.peek(sampleRows)
	return rows
}

// peek returns up to n of the next rows, and the lines on which they begin.
func (r *Reader) peek(n int) (rows [][]string, lines []int) {
	defer func(start cursor) { r.at = start }(r.at)
	for len(rows) < n && (rows == nil || !r.prompt || r.at.ready()) {
		cells, err := r.Read()
		if err != nil {
			break
		}
		rows, lines = append(rows, slices.Clone(cells)), append(lines, r.Line)
	}
	return rows, lines
}

// Finder returns a function that gives the places of the columns with one of
// some names. Letter case counts only where it tells columns apart.
func Finder(columns []string) func(names ...string) []int {
	exact, folded := map[string][]int{}, map[string][]int{}
	for i, column := range columns {
		column, key := strings.TrimSpace(column), fold(column)
		exact[column], folded[key] = append(exact[column], i), append(folded[key], i)
	}
	return func(names ...string) (places []int) {
		var alike []int
		for _, name := range names {
			places, alike = append(places, exact[strings.TrimSpace(name)]...), append(alike, folded[fold(name)]...)
		}
		if places == nil {
			places = alike
		}
		return slices.Sorted(slices.Values(places))
	}
}

func fold(name string) string {
	return cases.Fold().String(norm.NFC.String(strings.Join(strings.Fields(name), " ")))
}
