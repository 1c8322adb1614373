package report

import (
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"
	"strings"
	"time"
	"unicode/utf16"

	"github.com/xuri/excelize/v2"

	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// XLSX writes a workbook of one sheet. Text is never a formula there, so it needs no guard.
func XLSX(to io.Writer, columns []table.Column, o Options) (Encoder, error) {
	if len(columns) > excelize.MaxColumns {
		return nil, fmt.Errorf("a worksheet holds only %d columns; pick some with --select", excelize.MaxColumns)
	}
	scratch, err := o.Scratch() // where a large sheet waits until it is complete
	if err != nil {
		return nil, err
	}
	w := &workbook{to: to, book: excelize.NewFile(excelize.Options{TmpDir: scratch}), columns: columns}
	var errs [3]error
	w.sheet, errs[0] = w.book.NewStreamWriter(w.book.GetSheetName(0))
	w.dateStyle, errs[1] = w.book.NewStyle(&excelize.Style{CustomNumFmt: new("yyyy-mm-dd")})
	w.timeStyle, errs[2] = w.book.NewStyle(&excelize.Style{CustomNumFmt: new("yyyy-mm-dd hh:mm:ss")})
	if err := errors.Join(errs[:]...); err != nil {
		return nil, err
	}
	return w, w.Write(w.Append(nil, nameCells(columns)), false)
}

type workbook struct {
	packed
	to                   io.Writer
	book                 *excelize.File
	sheet                *excelize.StreamWriter
	columns              []table.Column
	rows                 int
	dateStyle, timeStyle int
}

func (w *workbook) Write(rows []byte, _ bool) (err error) {
	defer func() {
		if err != nil {
			w.book.Close() // or Windows would not remove its temporary file
		}
	}()
	values := make([]any, len(w.columns))
	for len(rows) > 0 {
		w.rows++
		if w.rows > excelize.TotalRows {
			return fmt.Errorf("a worksheet holds only %d rows; write CSV or Parquet", excelize.TotalRows)
		}
		for i := range values {
			var cell table.Cell
			cell, rows = table.Unpack(rows)
			if len(cell.Text) > excelize.TotalCellChars && len(utf16.Encode([]rune(cell.Text))) > excelize.TotalCellChars {
				return fmt.Errorf("a cell of column %q has more than the %d characters that a worksheet holds; write CSV or Parquet, or leave it out with --select",
					w.columns[i].Name, excelize.TotalCellChars)
			}
			values[i] = w.value(cell)
		}
		if err := w.sheet.SetRow("A"+strconv.Itoa(w.rows), values); err != nil {
			return err
		}
	}
	return nil
}

// isLong reports a number with more digits than a spreadsheet keeps of a whole one, or a float64 of any.
func isLong(number table.Cell) bool {
	mantissa, _, _ := strings.Cut(strings.ToLower(number.Text), "e")
	digits := strings.TrimLeft(strings.Replace(mantissa, ".", "", 1), "-0")
	return number.Kind == table.Int && len(digits) > 15 || len(strings.TrimRight(digits, "0")) > 17
}

// value makes text of what a spreadsheet could not hold: a long number, NaN, a time with a zone, or an early date.
func (w *workbook) value(c table.Cell) any {
	switch c.Kind {
	case table.Null:
		return nil
	case table.Bool:
		return c.Text == "true"
	case table.Int, table.Float:
		x, err := strconv.ParseFloat(c.Text, 64)
		if err == nil && !isLong(c) && !math.IsNaN(x) && !math.IsInf(x, 0) {
			return x
		}
	case table.Date:
		if day, err := time.Parse(time.DateOnly, c.Text); err == nil && day.Year() > 1900 {
			return excelize.Cell{StyleID: w.dateStyle, Value: day}
		}
	case table.Time:
		if moment, err := time.Parse(time.DateTime, c.Text); err == nil && moment.Year() > 1900 {
			return excelize.Cell{StyleID: w.timeStyle, Value: moment}
		}
	}
	return c.Text
}

func (w *workbook) Close() error {
	defer w.book.Close()
	if err := w.sheet.Flush(); err != nil {
		return err
	}
	return w.book.Write(w.to)
}
