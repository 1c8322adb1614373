package records

import (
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
	h, err := r.findHeader(o, known || !o.Prompt)
	if err == nil && known && h.line == 0 {
		return true, io.EOF
	}
	// A list of words may well have a column's name among them.
	if err != nil || !known && (h.matches < len(o.Wanted) || h.names == 1 && h.title > 0) {
		return false, err
	}
	r.Format, r.Separator, r.Title = Table, h.separator, h.title
	t := &table{Reader: r, separator: string(h.separator), extra: o.Extra}
	for r.lines.number+1 < h.line {
		_, _ = r.lines.next() // findHeader has read it once
	}
	cells, err := t.split()
	if err != nil {
		return true, err
	}
	r.row, t.header = t.row, r.Line
	if !o.NoHeader {
		r.Columns, r.Header = slices.Clone(withoutEmptyEnd(cells)), r.Line
		return true, t.skipUnits()
	}
	for i := range cells {
		r.Columns = append(r.Columns, strconv.Itoa(i+1))
	}
	r.ahead = []peeked{{slices.Clone(cells), r.Line}}
	return true, nil
}

type header struct {
	line, title int
	separator   rune
	names       int
	matches     int // wanted columns that it has
}

func (h header) rank() int { return 2*h.matches + min(h.names, 2) }

// findHeader looks ahead for the first line with all the wanted columns. Failing
// that, it takes one with the most, and one with several names before a title.
func (r *Reader) findHeader(o *Options, wait bool) (best header, err error) {
	var seen []string
	defer func() { r.lines.unread(seen...) }()
	for filled, size, separator := 0, 0, o.Separator; filled < maxTitle && size < MaxLine && (wait || r.lines.ready()); {
		line, err := r.lines.next()
		if errors.Is(err, io.EOF) {
			break
		} else if err != nil {
			return best, err
		}
		seen, size = append(seen, line), size+len(line)+16
		if m := excelSeparator.FindStringSubmatch(line); m != nil {
			separator = cmp.Or(separator, rune(m[1][0]))
			continue
		}
		h := header{line: r.lines.number, title: filled, separator: cmp.Or(separator, separatorOf(line))}
		names := csv.NewReader(strings.NewReader(line))
		names.Comma, names.LazyQuotes, names.TrimLeadingSpace = h.separator, true, h.separator > ' '
		cells, _ := names.Read() // no cells make no header
		if cells = slices.DeleteFunc(cells, func(c string) bool { return strings.TrimSpace(c) == "" }); len(cells) == 0 {
			continue
		}
		for _, names := range o.Wanted {
			h.matches += min(len(Find(cells, names...)), 1)
		}
		if h.names = len(cells); h.rank() > best.rank() {
			best = h
		}
		if filled++; o.NoHeader || h.matches == len(o.Wanted) {
			return h, nil
		}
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

type table struct {
	*Reader
	separator string
	extra     Extra
	header    int // its line
	cells     []string
	quoted    *csv.Reader
	feed      feed
}

func (t *table) row() ([]string, error) {
	for {
		cells, err := t.split()
		if err != nil {
			return nil, err
		}
		filled, width := len(withoutEmptyEnd(cells)), len(t.Columns)
		switch {
		case filled == 0:
		case width > 1 && t.Header > 0 && slices.Equal(cells[:filled], t.Columns): // where files were put together
		case filled > width:
			return nil, fmt.Errorf("line %d: the row has %d cells, but line %d has %d; "+
				"quote a cell that holds %q, or skip a title with --skip", t.Line, filled, t.header, width, t.separator)
		case len(cells) < width:
			return nil, fmt.Errorf("line %d: the row that starts %.20q has only %d of the %d cells that line %d has",
				t.Line, cells[0], len(cells), width, t.header)
		case t.extra == Keep:
			return cells[:width], nil
		default:
			if totals, err := t.isTotals(cells[:width]); err != nil || !totals {
				return cells[:width], err
			} else if err := t.extra.check(t.Line, "totals"); err != nil {
				return nil, err
			}
		}
	}
}

// split returns the cells of the next row. A quote is ordinary text, as in 5" disk,
// unless a cell of its row starts with one.
func (t *table) split() ([]string, error) {
	line, err := t.lines.next()
	if err != nil {
		return nil, err
	}
	t.Line, t.cells = t.lines.number, t.cells[:0]
	for cell := range strings.SplitSeq(line, t.separator) {
		if cell = strings.TrimSpace(cell); strings.HasPrefix(cell, `"`) {
			return t.unquote(line)
		}
		t.cells = append(t.cells, cell)
	}
	return t.cells, nil
}

func (t *table) unquote(line string) ([]string, error) {
	if t.quoted == nil {
		t.quoted = csv.NewReader(&t.feed)
		t.quoted.Comma, t.quoted.FieldsPerRecord, t.quoted.ReuseRecord = t.Separator, -1, true
		t.quoted.TrimLeadingSpace = t.Separator > ' ' // it would swallow a tab that ends an empty cell
	}
	if strings.Count(line, `"`)%2 == 0 { // the row ends here, and package csv allows no space after a quote
		line = strings.TrimRight(line, " ")
	}
	t.feed = feed{lines: &t.lines, rest: line + "\n", first: t.Line}
	cells, err := t.quoted.Read()
	if e, ok := errors.AsType[*csv.ParseError](err); ok {
		where := fmt.Sprintf("line %d", t.Line)
		if e.Line == e.StartLine {
			where += fmt.Sprintf(", character %d", 1+utf8.RuneCountInString(line[:min(e.Column-1, len(line))]))
		}
		return nil, fmt.Errorf(`%s: a quote is misplaced or never closed; put the whole cell in quotes, and write "" for a quote within it`, where)
	}
	for i, cell := range cells {
		cells[i] = strings.TrimSpace(cell)
	}
	return cells, err
}

// A feed gives a csv.Reader one line a read, so that it takes no more than its row.
type feed struct {
	lines       *lines
	rest        string
	first, size int
}

func (f *feed) Read(p []byte) (int, error) {
	if f.rest == "" {
		line, err := f.lines.next()
		if err != nil {
			return 0, err
		}
		if f.rest = line + "\n"; f.size+len(line) > MaxLine {
			return 0, tooLong(f.first, "quoted cell")
		}
	}
	n := copy(p, f.rest)
	f.rest, f.size = f.rest[n:], f.size+n
	return n, nil
}

func withoutEmptyEnd(cells []string) []string {
	for len(cells) > 0 && cells[len(cells)-1] == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}
