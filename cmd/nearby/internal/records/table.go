package records

import (
	"bytes"
	"cmp"
	"encoding/csv"
	"errors"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// maxTitle is the most lines that are searched for a header.
const maxTitle = 50

// startTable finds and reads the header. It reads nothing, and reports false, if
// the format is unknown and nothing shows that the text is a table.
func (r *Reader) startTable(o *Options) (found bool, err error) {
	known := r.Format == Table || o.Insist
	if len(o.Wanted) == 0 && !known {
		return false, nil
	}
	h, err := findHeader(r.at, o, known || !o.Prompt)
	switch {
	case err != nil:
		return false, err
	case known && h.names == 0:
		return true, io.EOF
	case !known && (h.matches < len(o.Wanted) || h.names == 1 && h.title > 0): // a list of words may well have a column's name
		return false, nil
	}
	r.Format, r.Separator, r.Title, r.at = Table, h.separator, h.title, h.start
	t := &table{Reader: r, separator: string(h.separator), extra: o.Extra}
	t.quoted = newCSV(&t.quotedRow, h.separator)
	cells, err := t.split()
	if err != nil {
		return true, err
	}
	r.Read, t.first = t.row, r.Line
	if !o.NoHeader {
		r.Columns, r.Header = slices.Clone(withoutEmptyEnd(cells)), r.Line
		return true, t.skipUnits()
	}
	for i := range cells {
		r.Columns = append(r.Columns, strconv.Itoa(i+1))
	}
	r.at = h.start
	return true, nil
}

// A header is a line that may name the columns.
type header struct {
	start     cursor
	title     int // the last line with text above it
	separator rune
	names     int
	matches   int // wanted columns that it has
}

func (h header) rank() int { return 2*h.matches + min(h.names, 2) }

// findHeader looks for the first line with all the wanted columns. Failing that,
// it takes one with the most, and one with several names before a title.
func findHeader(at cursor, o *Options, wait bool) (best header, err error) {
	for filled, title, separator := 0, 0, o.Separator; filled < maxTitle && (wait || at.ready()); {
		h := header{start: at, title: title}
		line, err := at.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return best, err
		} else if m := excelSeparator.FindStringSubmatch(line); m != nil {
			separator = cmp.Or(separator, rune(m[1][0]))
			continue
		}
		h.separator = cmp.Or(separator, separatorOf(line))
		row := newCSV(strings.NewReader(line), h.separator)
		row.LazyQuotes = true
		cells, _ := row.Read() // no cells make no header
		if cells = slices.DeleteFunc(cells, func(c string) bool { return strings.TrimSpace(c) == "" }); len(cells) == 0 {
			continue
		}
		find := Finder(cells)
		for _, names := range o.Wanted {
			h.matches += min(len(find(names...)), 1)
		}
		if h.names = len(cells); o.NoHeader || h.matches == len(o.Wanted) {
			return h, nil
		} else if h.rank() > best.rank() {
			best = h
		}
		filled, title = filled+1, at.number
	}
	return best, nil
}

var (
	excelSeparator = regexp.MustCompile(`^"?(?i:sep)=([,;|\t])"?$`)
	quotedText     = regexp.MustCompile(`"[^"]*("|$)`)
)

// separatorOf prefers the separators that are least likely to be part of a name.
func separatorOf(line string) rune {
	line = quotedText.ReplaceAllString(line, "x")
	for _, text := range []string{strings.TrimSpace(line), line} {
		for _, separator := range "\t;,|" {
			if strings.ContainsRune(text, separator) {
				return separator
			}
		}
	}
	return ','
}

func newCSV(text io.Reader, separator rune) *csv.Reader {
	r := csv.NewReader(text)
	r.Comma, r.FieldsPerRecord, r.ReuseRecord = separator, -1, true
	r.TrimLeadingSpace = separator > ' ' // it would swallow a tab that ends an empty cell
	return r
}

type table struct {
	*Reader
	separator string
	extra     Extra
	first     int // the line that sets the number of cells
	cells     []string
	quoted    *csv.Reader // of quotedRow
	quotedRow bytes.Buffer
}

func (t *table) row() ([]string, error) {
	for {
		cells, err := t.split()
		if err != nil {
			return nil, err
		}
		filled, width := len(withoutEmptyEnd(cells)), len(t.Columns)
		switch names := t.hasOnlyNames(cells[:filled]); {
		case filled == 0, names && slices.EqualFunc(cells[:filled], t.Columns, sameWord):
		case names && t.extra != Keep:
			return nil, fmt.Errorf("line %d looks like the header in another order; give all rows one order, or --extra-rows keep if it is an item", t.Line)
		case filled > width:
			return nil, fmt.Errorf("line %d: the row has %d cells, but line %d has %d; "+
				"quote a cell that holds %q, give another --separator, or skip a title with --skip", t.Line, filled, t.first, width, t.separator)
		case len(cells) < width:
			return nil, fmt.Errorf("line %d: the row that starts %.20q has only %d of the %d cells that line %d has",
				t.Line, cells[0], len(cells), width, t.first)
		case t.extra == Keep || t.Line == t.first || !t.isTotals(cells[:width]):
			return cells[:width], nil
		case t.extra != Skip:
			return nil, t.extra.check(t.Line, "totals")
		}
	}
}

// split returns the cells of the next row. A quote is ordinary text, as in 5" disk,
// unless a cell of its row starts with one. Package csv has no such mode: its
// lazy one lets a cell that is never closed swallow the rows below.
// Most programs write tabs with no quoting, so among those a misplaced quote is text too.
func (t *table) split() ([]string, error) {
	line, err := t.at.next()
	if err != nil {
		return nil, err
	}
	t.Line, t.cells = t.at.number, t.cells[:0]
	plain := false
	for cell := range strings.SplitSeq(line, t.separator) {
		if cell = strings.TrimSpace(cell); strings.HasPrefix(cell, `"`) && !plain {
			below := t.at
			if cells, err := t.unquote(line); err == nil || t.Separator != '\t' {
				return cells, err
			}
			t.at, plain = below, true
		}
		t.cells = append(t.cells, cell)
	}
	return t.cells, nil
}

// unquote reads a row that goes on until its quotes are even in number.
func (t *table) unquote(first string) ([]string, error) {
	t.quotedRow.Reset()
	line := first
	for quotes := strings.Count(line, `"`); quotes%2 == 1; quotes += strings.Count(line, `"`) {
		t.quotedRow.WriteString(line + "\n")
		var err error
		if line, err = t.at.next(); errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return nil, err
		} else if t.quotedRow.Len() > MaxLine {
			return nil, tooLong(t.Line, "quoted cell")
		}
	}
	t.quotedRow.WriteString(strings.TrimRight(line, " ")) // package csv allows no space after a quote
	cells, err := t.quoted.Read()
	if e, ok := errors.AsType[*csv.ParseError](err); ok {
		t.quoted = newCSV(&t.quotedRow, t.Separator) // it may hold more of the row, which Read will come to again after a peek
		where := fmt.Sprintf("line %d", t.Line)
		if e.Line == e.StartLine {
			where += fmt.Sprintf(", character %d", 1+utf8.RuneCountInString(first[:min(e.Column-1, len(first))]))
		}
		return nil, fmt.Errorf(`%s: a quote is misplaced or never closed; put the whole cell in quotes, and write "" for a quote within it`, where)
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells, err
}

func withoutEmptyEnd(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}
