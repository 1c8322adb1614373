// Package report writes rows of cells, for programs and for people. No text can
// break a row, move a terminal's cursor or run in a spreadsheet.
package report

import (
	"io"
	"strconv"
	"unsafe"

	"github.com/nearby-go/nearby/cmd/nearby/internal/suggest"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// An Encoder writes one format, in two steps so that the first can run on all cores.
type Encoder interface {
	// Append appends a row to others, in a form that Write takes. Many goroutines may call it at once.
	Append(rows []byte, row []table.Cell) []byte

	// Write takes whole rows. It may hold them back, unless it is flushed.
	Write(rows []byte, flush bool) error

	// Close writes the end of the file.
	Close() error
}

// A Format starts a file with some columns.
type Format func(to io.Writer, columns []table.Column, o Options) (Encoder, error)

// Options are what a format may need to know.
type Options struct {
	File     bool                             // the output is a named file, which no terminal or line-by-line reader sees
	Width    int                              // of the terminal, or 0
	NoHeader bool                             // delimited text starts with its first row
	NoGuard  bool                             // text that looks like a formula stays as it is
	Note     func(format string, args ...any) // tells the user
	Scratch  func() (string, error)           // makes a folder that is removed however the command ends
}

// A Writer writes rows, cell by cell. It keeps its first error.
type Writer struct {
	encoder Encoder
	layout  *layout
	note    func(format string, args ...any)
	isDraft bool
	cells   []table.Cell // of the row so far
	digits  []byte       // of its numbers
	picked  []table.Cell
	rows    []byte
	err     error
}

// NewWriter returns a writer of columns. If some names are selected, it writes only those.
func NewWriter(to io.Writer, format Format, o Options, selected []string, columns ...[]Column) (*Writer, error) {
	l, err := newLayout(selected, columns...)
	if err != nil {
		return nil, err
	}
	encoder, err := format(to, l.written, o)
	return &Writer{encoder: encoder, layout: l, note: o.Note}, err
}

// Cell writes a cell, whose text must stay as it is until the row ends.
func (w *Writer) Cell(c table.Cell) { w.cells = append(w.cells, c) }

// Text writes UTF-8 text.
func (w *Writer) Text(text string) { w.Cell(table.Cell{Text: text}) }

// None writes a cell with no value.
func (w *Writer) None() { w.Cell(table.Cell{Kind: table.Null}) }

// Int writes a whole number.
func (w *Writer) Int(n int) { w.number(strconv.AppendInt(w.digits, int64(n), 10), table.Int) }

// Float writes a number, with the digits that it takes to read it back.
func (w *Writer) Float(x float64) { w.number(table.AppendFloat(w.digits, x, 64), table.Float) }

// number makes a cell of the digits that were just appended.
func (w *Writer) number(digits []byte, kind table.Kind) {
	start := len(w.digits)
	w.digits = digits
	w.Cell(table.Cell{Text: unsafe.String(&digits[start], len(digits)-start), Kind: kind})
}

// End ends a row. The columns that are left have no value.
func (w *Writer) End() {
	for len(w.cells) < w.layout.given {
		w.None()
	}
	row := w.cells
	if w.layout.picks != nil {
		w.picked = w.picked[:0]
		for _, p := range w.layout.picks {
			w.picked = append(w.picked, p.in(w.cells))
		}
		row = w.picked
	}
	w.rows = w.encoder.Append(w.rows, row)
	w.cells = w.cells[:0]
	w.digits = w.digits[:0]
	w.spill()
}

// Draft makes d an empty writer that holds rows for [Writer.Append]. Many goroutines can fill a draft each.
func (w *Writer) Draft(d *Writer) {
	d.encoder = w.encoder
	d.layout = w.layout
	d.isDraft = true
	d.rows = d.rows[:0]
	if cap(d.rows) > spillSize {
		d.rows = nil // or each draft would keep the room of its longest text
	}
	if d.cells == nil {
		d.cells = make([]table.Cell, 0, w.layout.given)
		d.digits = make([]byte, 0, 48)
	}
}

// Append writes the rows of a draft.
func (w *Writer) Append(d *Writer) {
	w.rows = append(w.rows, d.rows...)
	w.spill()
}

const spillSize = 32 << 10

func (w *Writer) spill() {
	if len(w.rows) >= spillSize && !w.isDraft {
		w.write(false)
	}
}

func (w *Writer) write(flush bool) {
	if w.err == nil {
		w.err = w.encoder.Write(w.rows, flush)
	}
	w.rows = w.rows[:0]
}

// Err returns the error that has stopped the writing, if there is one.
func (w *Writer) Err() error { return w.err }

// Flush writes the rows that have ended, for a reader that waits for them.
func (w *Writer) Flush() error {
	w.write(true)
	return w.err
}

// Close writes the last rows and the end of the file.
func (w *Writer) Close() error {
	if err := w.Flush(); err != nil {
		return err
	}
	if keys := w.layout.unfound(); keys != nil && w.note != nil {
		w.note("no row of the results has %s", suggest.List(keys))
	}
	return w.encoder.Close()
}

// packed is the Append of formats that take whole columns or sheets.
type packed struct{}

func (packed) Append(rows []byte, row []table.Cell) []byte {
	for _, c := range row {
		rows = table.Pack(rows, c)
	}
	return rows
}
