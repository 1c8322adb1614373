// Package report writes rows of numbers and text, for programs and for people.
// No text can break a row, move a terminal's cursor or run in a spreadsheet.
package report

import (
	"io"
	"strconv"

	"github.com/nearby-go/nearby/internal/parallel"
)

// A Format is a way to write rows.
type Format string

// The formats.
const (
	TSV   Format = "tsv"
	CSV   Format = "csv"
	JSONL Format = "jsonl"
	Table Format = "table" // aligned, with six digits of a fraction
)

// A Writer writes a header and then rows, cell by cell. It keeps its first
// error for Flush.
type Writer struct {
	to     io.Writer
	format Format
	before []string // what precedes each column's cell
	after  string   // what ends a row
	column int
	buffer []byte
	layout layout
	parts  []*Writer // one for each core, which only fills its buffer
	err    error
}

// NewWriter returns a writer of the columns. A repeated name gets a number, as in id_2.
func NewWriter(to io.Writer, format Format, columns ...string) *Writer {
	w := &Writer{to: to, format: format, before: make([]string, len(columns)), after: "\n"}
	columns = distinct(columns)
	for i, name := range columns {
		switch {
		case format == JSONL && i == 0:
			w.before[i], w.after = "{"+string(appendJSON(nil, []byte(name)))+":", "}\n"
		case format == JSONL:
			w.before[i] = "," + string(appendJSON(nil, []byte(name))) + ":"
		case i == 0:
		case format == CSV:
			w.before[i] = ","
		default:
			w.before[i] = "\t"
		}
	}
	w.layout = newLayout(len(columns))
	if format != JSONL {
		for _, name := range columns {
			w.Text([]byte(name))
		}
		w.End()
	}
	return w
}

func distinct(names []string) []string {
	unique, uses := make([]string, len(names)), map[string]int{}
	for i, name := range names {
		for unique[i] = name; uses[unique[i]] > 0; unique[i] = name + "_" + strconv.Itoa(uses[name]) {
			uses[name]++
		}
		uses[unique[i]]++
	}
	return unique
}

func (w *Writer) cell() []byte {
	w.column++
	if before := w.before[w.column-1]; len(before) != 1 {
		return append(w.buffer, before...)
	}
	return append(w.buffer, w.before[w.column-1][0]) // spares a call of memmove
}

func (w *Writer) alignRight() {
	if w.format == Table {
		w.layout.numeric[w.column] = true
	}
}

// Int writes a whole number.
func (w *Writer) Int(n int) {
	w.alignRight()
	w.buffer = strconv.AppendInt(w.cell(), int64(n), 10)
}

// Float writes a finite number, with the digits that it takes to read it back.
func (w *Writer) Float(x float64) {
	w.alignRight()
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
		w.buffer = appendEscaped(w.cell(), text, inTSV)
	default:
		w.buffer = appendEscaped(w.cell(), text, onScreen)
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
	for w.column < len(w.before) {
		w.None()
	}
	w.buffer, w.column = append(w.buffer, w.after...), 0
	w.spill()
}

// Rows calls write for each i below n, on all cores, and keeps the rows in that order.
func (w *Writer) Rows(n int, write func(w *Writer, i int)) {
	for len(w.parts) < parallel.Workers() {
		w.parts = append(w.parts, &Writer{format: w.format, before: w.before, after: w.after, layout: newLayout(len(w.before))})
	}
	size := (n + len(w.parts) - 1) / len(w.parts)
	parallel.Each(len(w.parts), func(p int) {
		part := *w.parts[p] // a copy, so that no two cores write to one cache line
		for i := p * size; i < min((p+1)*size, n); i++ {
			write(&part, i)
		}
		w.parts[p].buffer = part.buffer
	})
	for _, part := range w.parts {
		if w.format == Table || len(part.buffer) < spillSize {
			w.buffer = append(w.buffer, part.buffer...)
		} else if w.Flush() == nil {
			_, w.err = w.to.Write(part.buffer)
		}
		part.buffer = part.buffer[:0]
		for i, numeric := range part.layout.numeric {
			w.layout.numeric[i] = w.layout.numeric[i] || numeric
		}
	}
	w.spill()
}

const spillSize = 64 << 10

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
		rows = w.layout.align(rows)
	}
	if w.err == nil && len(rows) > 0 {
		_, w.err = w.to.Write(rows)
	}
	w.buffer = w.buffer[:0]
	return w.err
}
