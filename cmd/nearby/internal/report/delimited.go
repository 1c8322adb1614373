package report

import (
	"io"
	"strings"
	"sync/atomic"

	"github.com/nearby-go/nearby/cmd/nearby/internal/escape"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// CSV quotes as RFC 4180 does, and guards formulas.
func CSV(to io.Writer, columns []table.Column, o Options) (Encoder, error) {
	return newDelimited(to, columns, o, ',', !o.NoGuard), nil
}

// TSV is [CSV] with tabs, in a file. On standard output each row is one line, and tabs and line breaks are escapes.
func TSV(to io.Writer, columns []table.Column, o Options) (Encoder, error) {
	return newDelimited(to, columns, o, '\t', !o.NoGuard && o.File), nil
}

type delimited struct {
	to io.Writer
	Options
	separator byte
	oneLine   bool
	guards    bool
	guarded   atomic.Int64
	alone     bool   // there is one column
	header    []byte // until it is written
}

func newDelimited(to io.Writer, columns []table.Column, o Options, separator byte, guards bool) *delimited {
	d := &delimited{to: to, Options: o, separator: separator, guards: guards, alone: len(columns) == 1}
	d.oneLine = separator == '\t' && !o.File
	if !o.NoHeader {
		d.header = d.Append(nil, nameCells(columns))
	}
	return d
}

func nameCells(columns []table.Column) (cells []table.Cell) {
	for _, c := range columns {
		cells = append(cells, table.Cell{Text: c.Name})
	}
	return cells
}

func (d *delimited) Append(rows []byte, row []table.Cell) []byte {
	for _, c := range row {
		if c.Kind == table.Text || c.Kind == table.JSON || c.Kind == table.Null {
			rows = d.appendText(rows, c.Text)
		} else {
			rows = append(rows, c.Text...)
		}
		rows = append(rows, d.separator)
	}
	rows[len(rows)-1] = '\n'
	return rows
}

var (
	inLine   = escape.New(map[rune]string{'\t': `\t`, '\n': `\n`, '\r': `\r`, '\\': `\\`, '"': `"`})
	inQuotes = escape.New(map[rune]string{'\t': "\t", '\n': "\n", '\r': "\r", ',': ",", ';': ";", '"': `"`})
)

func (d *delimited) appendText(rows []byte, text string) []byte {
	if d.guards && table.NeedsGuard(text) {
		d.guarded.Add(1)
		text = "'" + text
	}
	var quoted bool
	switch {
	case text == "" && d.alone: // an empty line is no row
		quoted = !d.oneLine
	case d.oneLine && inLine.Passes(text), !d.oneLine && inQuotes.Passes(text):
	case d.oneLine:
		text = string(inLine.Append(nil, text))
		quoted = strings.HasPrefix(strings.TrimSpace(text), `"`) // or a reader of tables would look for its end
	default:
		// The separators of other locales are quoted too, lest they start a cell.
		quoted = strings.ContainsAny(text, "\t\"\r\n") || d.separator == ',' && strings.ContainsAny(text, ",;")
		if d.File {
			text = strings.ReplaceAll(text, "\x00", `\u0000`) // which would end the text for most readers
		} else {
			text = string(inQuotes.Append(nil, text))
		}
	}
	if !quoted {
		return append(rows, text...)
	}
	return append(append(append(rows, '"'), strings.ReplaceAll(text, `"`, `""`)...), '"')
}

func (d *delimited) Write(rows []byte, _ bool) error {
	if d.header != nil {
		rows = append(d.header, rows...)
		d.header = nil
	}
	return write(d.to, rows)
}

func write(to io.Writer, bytes []byte) error {
	if len(bytes) == 0 {
		return nil
	}
	_, err := to.Write(bytes)
	return err
}

func (d *delimited) Close() error {
	if n := d.guarded.Load(); n > 0 && d.Note != nil {
		d.Note("%d of the cells got a leading ', lest a spreadsheet run them as formulas; --no-guard leaves it out", n)
	}
	return nil
}
