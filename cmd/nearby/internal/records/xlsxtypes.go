package records

import (
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// cellTypes tells what the values of a worksheet are.
type cellTypes struct {
	book    *excelize.File
	sheet   string
	from04  bool                 // dates count from 1904
	formats map[int]numberFormat // by style
}

// readCellTypes parses a whole sheet. Only that finds damage, at which its values just end.
func readCellTypes(open func() (*excelize.File, error), sheet string) (*cellTypes, error) {
	book, err := open()
	if err != nil {
		return nil, err
	}
	t := &cellTypes{book: book, sheet: sheet, formats: map[int]numberFormat{}}
	if properties, err := book.GetWorkbookProps(); err == nil && properties.Date1904 != nil {
		t.from04 = *properties.Date1904
	}
	const lastCell = "XFD1048576"
	return t, book.UnmergeCell(sheet, "A1", lastCell) // or each cell would be looked for in each merged range
}

// apply gives the cells of a row their kinds, and the text of those.
func (t *cellTypes) apply(row table.Row, verbatim bool) error {
	for i, raw := range row.Cells {
		cell, err := t.cell(i, row.Place, strings.TrimSpace(raw.Text))
		if err != nil {
			return fmt.Errorf("row %d: %w", row.Place, err)
		}
		if !verbatim || raw.Text == strings.TrimSpace(raw.Text) { // only text has space around it
			row.Cells[i] = cell
		}
	}
	return nil
}

func (t *cellTypes) cell(column, row int, value string) (table.Cell, error) {
	if value == "" {
		return table.Cell{Kind: table.Null}, nil
	}
	number, err := strconv.ParseFloat(value, 64)
	if err != nil {
		return table.Cell{Text: value}, nil
	}
	name, _ := excelize.CoordinatesToCellName(column+1, row) // an empty name fails below
	kind, err := t.book.GetCellType(t.sheet, name)
	if kind == excelize.CellTypeBool {
		return table.Cell{Text: strconv.FormatBool(number != 0), Kind: table.Bool}, nil
	}
	if err != nil || kind != excelize.CellTypeUnset && kind != excelize.CellTypeNumber {
		return table.Cell{Text: value}, err
	}
	switch t.format(name) {
	case padded:
		shown, err := t.book.GetCellValue(t.sheet, name)
		return table.Cell{Text: shown}, err
	case dated:
		if when, err := excelize.ExcelDateToTime(number, t.from04); err == nil {
			return timeCell(when, number), nil
		}
	}
	cell := table.Cell{Text: string(table.AppendFloat(nil, number, 64)), Kind: table.Float}
	if number == math.Trunc(number) && math.Abs(number) < 1<<53 {
		cell = table.Cell{Text: strconv.FormatInt(int64(number), 10), Kind: table.Int}
	}
	return cell, nil
}

func timeCell(when time.Time, days float64) table.Cell {
	when = when.Round(time.Millisecond)
	switch {
	case days < 1:
		return table.Cell{Text: when.Format("15:04:05.999")}
	case days == math.Trunc(days):
		return table.Cell{Text: when.Format(time.DateOnly), Kind: table.Date}
	}
	return table.Cell{Text: when.Format(time.DateTime + ".999"), Kind: table.Time}
}

// A numberFormat is what a cell's style makes of its number.
type numberFormat int

const (
	plain  numberFormat = iota
	dated               // a date or a time
	padded              // a code with leading zeros, such as 00123
)

var (
	literalText  = regexp.MustCompile(`"[^"]*"|\[[^\]]*\]|[\\_*].|(?i:general)`)
	paddedFormat = regexp.MustCompile(`^00[-0 \\]*$`)
)

func (t *cellTypes) format(cell string) numberFormat {
	id, _ := t.book.GetCellStyle(t.sheet, cell) // a cell without a style is plain
	format, known := t.formats[id]
	if known {
		return format
	}
	if style, err := t.book.GetStyle(id); err == nil {
		format = formatOf(style)
	}
	t.formats[id] = format
	return format
}

// formatOf knows the built-in formats of dates by their numbers in ECMA-376, part 1, 18.8.30.
func formatOf(style *excelize.Style) numberFormat {
	n, custom := style.NumFmt, style.CustomNumFmt
	switch {
	case custom == nil && (14 <= n && n <= 22 || 27 <= n && n <= 36 || 50 <= n && n <= 58 || n == 45 || n == 47):
		return dated
	case custom == nil || strings.Contains(*custom, "[h"): // hours that run on are no time of day
		return plain
	case paddedFormat.MatchString(*custom):
		return padded
	case strings.ContainsAny(strings.ToLower(literalText.ReplaceAllString(*custom, "")), "ymdhs"):
		return dated
	}
	return plain
}
