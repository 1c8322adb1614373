// Package report writes rows of numbers and text, for programs and for people.
// No text can break a row, move a terminal's cursor or run in a spreadsheet.
package report

import (
	"io"
	"slices"
	"strconv"
)

// A Format is a way to write rows.
type Format int

// The formats.
const (
	TSV Format = iota
	CSV
	JSONL
	Table // aligned, with six digits of a fraction
)

// A Column has a name, and in a table its numbers are aligned on the right.
type Column struct {
	name    string
	numeric bool
	before  string // what precedes its cells
	width   int    // in a table, so far
}

// Numbers returns columns of numbers.
func Numbers(names ...string) (columns []Column) {
	for _, name := range names {
		columns = append(columns, Column{name: name, numeric: true})
	}
	return columns
}

// Texts returns columns of text, whose names get a prefix.
func Texts(prefix string, names ...string) (columns []Column) {
	for _, name := range names {
		columns = append(columns, Column{name: prefix + name})
	}
	return columns
}

// A Writer writes a header and then rows, cell by cell. It keeps its first error.
type Writer struct {
	to      io.Writer // nil for a draft
	format  Format
	columns []Column
	filled  int // the cells of the last row
	buffer  []byte
	err     error
}

// NewWriter returns a writer of some groups of columns. A repeated name gets a number, as in id_2.
func NewWriter(to io.Writer, format Format, columns ...[]Column) *Writer {
	w, uses := &Writer{to: to, format: format, columns: slices.Concat(columns...)}, map[string]int{}
	for i := range w.columns {
		c := &w.columns[i]
		for first := c.name; uses[c.name] > 0; c.name = first + "_" + strconv.Itoa(uses[first]) {
			uses[first]++
		}
		uses[c.name]++
		switch {
		case format == JSONL && i == 0:
			c.before = string(appendJSON([]byte("{"), []byte(c.name))) + ":"
		case format == JSONL:
			c.before = string(appendJSON([]byte(","), []byte(c.name))) + ":"
		case i > 0 && format == CSV:
			c.before = ","
		case i > 0:
			c.before = "\t"
		}
	}
	if format != JSONL {
		for _, c := range w.columns {
			w.Text([]byte(c.name))
		}
		w.End()
	}
	return w
}

// cell starts the next cell, and returns the buffer.
func (w *Writer) cell() []byte {
	before := w.columns[w.filled].before
	if w.filled++; len(before) == 1 {
		return append(w.buffer, before[0]) // spares a call of memmove
	}
	return append(w.buffer, before...)
}

// Int writes a whole number.
func (w *Writer) Int(n int) { w.buffer = strconv.AppendInt(w.cell(), int64(n), 10) }

// Float writes a finite number, with the digits that it takes to read it back.
func (w *Writer) Float(x float64) {
	switch size := max(x, -x); {
	case size < 1e15 && x == float64(int64(x)):
		w.buffer = strconv.AppendInt(w.cell(), int64(x), 10)
	case w.format == Table && size < 1e5:
		w.buffer = strconv.AppendFloat(w.cell(), x, 'g', 6, 64)
	case size < 1e-4 || size >= 1e15:
		w.buffer = strconv.AppendFloat(w.cell(), x, 'e', -1, 64)
	case w.format == Table:
		w.buffer = strconv.AppendFloat(w.cell(), x, 'f', 0, 64)
	default:
		w.buffer = strconv.AppendFloat(w.cell(), x, 'f', -1, 64)
	}
}

// Text writes UTF-8 text.
func (w *Writer) Text(text []byte) {
	switch w.format {
	case JSONL:
		w.buffer = appendJSON(w.cell(), text)
	case CSV:
		w.buffer = appendCSV(w.cell(), text)
	case TSV:
		w.buffer = inTSV.append(w.cell(), text)
	default:
		w.buffer = onScreen.append(w.cell(), text)
	}
}

// None writes a cell with no value.
func (w *Writer) None() {
	if w.buffer = w.cell(); w.format == JSONL {
		w.buffer = append(w.buffer, "null"...)
	}
}

// End ends a row. The columns that are left have no value.
func (w *Writer) End() {
	for w.filled < len(w.columns) {
		w.None()
	}
	if w.format == JSONL {
		w.buffer = append(w.buffer, '}')
	}
	w.buffer, w.filled = append(w.buffer, '\n'), 0
	w.spill()
}

// Draft makes d an empty writer that holds rows for [Writer.Append]. Many goroutines can fill a draft each.
func (w *Writer) Draft(d *Writer) {
	if *d = (Writer{format: w.format, columns: w.columns, buffer: d.buffer[:0]}); cap(d.buffer) > spillSize {
		d.buffer = nil // or each draft would keep the room of its longest text
	}
}

// Append writes the rows of a draft.
func (w *Writer) Append(d *Writer) {
	w.buffer = append(w.buffer, d.buffer...)
	w.spill()
}

const spillSize = 32 << 10

func (w *Writer) spill() {
	if len(w.buffer) >= spillSize && w.to != nil {
		_ = w.Flush() // it keeps the error
	}
}

// Err returns the error that has stopped the writing, if there is one.
func (w *Writer) Err() error { return w.err }

// Flush writes the rows that have ended.
func (w *Writer) Flush() error {
	rows := w.buffer
	if w.format == Table {
		rows = align(w.columns, string(rows))
	}
	if w.err == nil && len(rows) > 0 {
		_, w.err = w.to.Write(rows)
	}
	w.buffer = w.buffer[:0]
	return w.err
}
