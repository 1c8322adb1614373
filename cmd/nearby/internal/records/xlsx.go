package records

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/xuri/excelize/v2"

	"github.com/nearby-go/nearby/cmd/nearby/internal/budget"
	"github.com/nearby-go/nearby/cmd/nearby/internal/suggest"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// workbookCost is the bytes of memory that a byte of a workbook's XML takes once it is parsed.
const workbookCost = 16

// XLSX opens a worksheet: the one that the options name, or the only one that could be meant.
func XLSX(source table.Source, o table.Options) (table.Reader, error) {
	book, err := openWorkbook(source)
	if err != nil {
		return nil, err
	}
	names := book.GetSheetList()
	if o.Sheet != "" {
		found := table.Finder(names)(o.Sheet)
		if found == nil {
			return nil, suggest.Unknown("sheet", o.Sheet, names)
		}
		names = []string{names[found[0]]}
	}
	var best []string
	var chosen header
	for _, name := range names {
		if visible, _ := book.GetSheetVisible(name); !visible && o.Sheet == "" {
			continue
		}
		raw, err := newWorksheet(book, name, o.Skip)
		if err != nil {
			continue // a chart, which has no cells
		}
		h := findSheetHeader(raw, o)
		if h.names == 0 || best != nil && h.matches < chosen.matches {
			continue
		}
		if h.matches > chosen.matches {
			best = nil
		}
		best, chosen = append(best, name), h
	}
	switch {
	case len(best) == 0:
		return empty(), nil
	case len(best) > 1:
		return nil, fmt.Errorf("choose among its sheets %s with --sheet", suggest.List(best))
	}
	raw, err := newWorksheet(book, best[0], max(o.Skip, chosen.title))
	if err != nil {
		return nil, err
	}
	raw.Title = chosen.title
	return newGrid(raw, o)
}

func openWorkbook(source table.Source) (*excelize.File, error) {
	whole, err := source.Whole()
	if err != nil {
		return nil, err
	}
	archive, err := zip.NewReader(whole, whole.Size())
	if err != nil {
		return nil, fmt.Errorf("it is no workbook, or a damaged one: %w", err)
	}
	var size int64 // package zip holds each file to the size that it declares
	isWorkbook := false
	for _, file := range archive.File {
		size += int64(min(file.UncompressedSize64, 1<<40))
		isWorkbook = isWorkbook || strings.HasSuffix(strings.ToLower(file.Name), "workbook.xml")
	}
	if !isWorkbook {
		return nil, errors.New("it is a zip archive but no .xlsx workbook; unpack it, or save the data as xlsx or CSV")
	}
	if err := budget.Spend(workbookCost * size); err != nil {
		return nil, err
	}
	// With such limits, excelize makes no temporary files.
	return excelize.OpenReader(whole, excelize.Options{UnzipSizeLimit: size + 1, UnzipXMLSizeLimit: size + 1})
}

func findSheetHeader(raw *table.Stream, o table.Options) (best header) {
	title := 0
	for _, row := range raw.Peek(maxTitle) {
		h := judge(row.Cells, o)
		h.title = title
		if h.settles(o) {
			return h
		}
		if h.rank() > best.rank() {
			best = h
		}
		title = row.Place
	}
	return best
}

// A worksheet gives its rows that are not empty, with the types of their cells.
type worksheet struct {
	table.Stream
	book    *excelize.File
	name    string
	from04  bool                 // dates count from 1904
	formats map[int]numberFormat // by style
}

func newWorksheet(book *excelize.File, name string, skip int) (*table.Stream, error) {
	rows, err := book.Rows(name)
	if err != nil {
		return nil, err
	}
	w := &worksheet{book: book, name: name, formats: map[int]numberFormat{}}
	w.Head = table.Head{Unit: "row", Typed: true}
	if properties, err := book.GetWorkbookProps(); err == nil && properties.Date1904 != nil {
		w.from04 = *properties.Date1904
	}
	number := 0
	w.Next = func() ([]table.Cell, error) {
		for rows.Next() {
			number++
			w.Place = number
			values, err := rows.Columns(excelize.Options{RawCellValue: true})
			if err != nil {
				return nil, fmt.Errorf("row %d: %w", number, err)
			}
			if number > skip && strings.TrimSpace(strings.Join(values, "")) != "" {
				return w.cells(values)
			}
		}
		// The rows also end at damage, which only parsing the whole sheet tells.
		_, err := book.GetCellType(name, "A1")
		return nil, cmp.Or(rows.Error(), err, io.EOF)
	}
	return &w.Stream, nil
}

func (w *worksheet) cells(values []string) (cells []table.Cell, err error) {
	cells = make([]table.Cell, len(values))
	for i, value := range values {
		cells[i], err = w.cell(i, strings.TrimSpace(strings.ToValidUTF8(value, "\ufffd")))
		if err != nil {
			return nil, fmt.Errorf("row %d: %w", w.Place, err)
		}
	}
	return cells, nil
}

func (w *worksheet) cell(column int, value string) (table.Cell, error) {
	if value == "" {
		return table.Cell{Kind: table.Null}, nil
	}
	number, err := strconv.ParseFloat(value, 64)
	if err != nil {
		return table.Cell{Text: value}, nil
	}
	name, _ := excelize.CoordinatesToCellName(column+1, w.Place) // an empty name fails below
	kind, err := w.book.GetCellType(w.name, name)
	if kind == excelize.CellTypeBool {
		return table.Cell{Text: strconv.FormatBool(number != 0), Kind: table.Bool}, nil
	}
	if err != nil || kind != excelize.CellTypeUnset && kind != excelize.CellTypeNumber {
		return table.Cell{Text: value}, err
	}
	switch w.format(name) {
	case padded:
		shown, err := w.book.GetCellValue(w.name, name)
		return table.Cell{Text: shown}, err
	case dated:
		if when, err := excelize.ExcelDateToTime(number, w.from04); err == nil {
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

func (w *worksheet) format(cell string) numberFormat {
	id, _ := w.book.GetCellStyle(w.name, cell) // a cell without a style is plain
	format, known := w.formats[id]
	if known {
		return format
	}
	if style, err := w.book.GetStyle(id); err == nil {
		format = formatOf(style)
	}
	w.formats[id] = format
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
