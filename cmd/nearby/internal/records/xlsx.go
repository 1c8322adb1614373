package records

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"math"
	"strings"
	"unsafe"

	"github.com/xuri/excelize/v2"

	"github.com/nearby-go/nearby/cmd/nearby/internal/budget"
	"github.com/nearby-go/nearby/cmd/nearby/internal/suggest"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
	"github.com/nearby-go/nearby/internal/parallel"
)

// workbookCost is the bytes of memory that a byte of a workbook's XML takes once it is parsed.
const workbookCost = 16

// XLSX opens a worksheet: the one that the options name, or the only one that could be meant.
//
// Package excelize gives the values of a sheet in one pass, and their types in
// another. A workbook does one thing at a time, so each pass has its own, on its own core.
func XLSX(source table.Source, o table.Options) (table.Reader, error) {
	open, err := workbookOpener(source)
	if err != nil {
		return nil, err
	}
	book, err := open()
	if err != nil {
		return nil, err
	}
	name, h, err := chooseSheet(book, o)
	if err != nil || name == "" {
		return empty(), err
	}
	var rows []table.Row
	var types *cellTypes
	var errs [2]error
	parallel.Each(len(errs), func(pass int) {
		if pass == 0 {
			rows, errs[pass] = sheetValues(book, name, max(o.Skip, h.title), math.MaxInt)
		} else {
			types, errs[pass] = readCellTypes(open, name)
		}
	})
	if err := cmp.Or(errs[:]...); err != nil {
		return nil, err
	}
	raw := &table.Stream{Head: table.Head{Unit: "row", Typed: true, Title: h.title}}
	raw.Next = func() ([]table.Cell, error) {
		if len(rows) == 0 {
			return nil, io.EOF
		}
		row := rows[0]
		rows = rows[1:]
		raw.Place = row.Place
		return row.Cells, types.apply(row, o.Verbatim)
	}
	return newGrid(raw, o)
}

// workbookOpener checks that a file is a workbook which fits in memory.
func workbookOpener(source table.Source) (func() (*excelize.File, error), error) {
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
	return func() (*excelize.File, error) {
		// With such limits, excelize makes no temporary files.
		return excelize.OpenReader(io.NewSectionReader(whole, 0, whole.Size()), excelize.Options{UnzipSizeLimit: size + 1, UnzipXMLSizeLimit: size + 1})
	}, nil
}

// chooseSheet returns no name if no sheet has a cell.
func chooseSheet(book *excelize.File, o table.Options) (name string, chosen header, _ error) {
	names := book.GetSheetList()
	if o.Sheet != "" {
		found := table.Finder(names)(o.Sheet)
		if found == nil {
			return "", chosen, suggest.Unknown("sheet", o.Sheet, names)
		}
		names = []string{names[found[0]]}
	}
	var best []string
	for _, name := range names {
		if visible, _ := book.GetSheetVisible(name); !visible && o.Sheet == "" {
			continue
		}
		rows, _ := sheetValues(book, name, o.Skip, maxTitle) // an error comes again if the sheet is read
		h := findSheetHeader(rows, o)
		if h.names == 0 || h.matches < chosen.matches {
			continue
		}
		if h.matches > chosen.matches {
			best = nil
		}
		best, chosen = append(best, name), h
	}
	if len(best) > 1 {
		return "", chosen, fmt.Errorf("choose among its sheets %s with --sheet", suggest.List(best))
	}
	return cmp.Or(best...), chosen, nil
}

func findSheetHeader(rows []table.Row, o table.Options) (best header) {
	title := 0
	for _, row := range rows {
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

// sheetValues returns up to n rows that are not empty, below those to skip. All their cells are text.
func sheetValues(book *excelize.File, name string, skip, n int) (rows []table.Row, _ error) {
	lines, err := book.Rows(name)
	if err != nil {
		return nil, err
	}
	for place := 1; len(rows) < n && lines.Next(); place++ {
		values, err := lines.Columns(excelize.Options{RawCellValue: true})
		if err == nil {
			// A far cell takes few bytes of XML, but all before it take memory.
			err = budget.Spend(int64(len(values)) * int64(unsafe.Sizeof(table.Cell{})))
		}
		if err != nil {
			return rows, fmt.Errorf("row %d: %w", place, err)
		}
		cells := make([]table.Cell, len(values))
		for i, value := range values {
			cells[i].Text = strings.ToValidUTF8(value, "\ufffd")
		}
		if place > skip && len(withoutEmptyEnd(cells)) > 0 {
			rows = append(rows, table.Row{Cells: cells, Place: place})
		}
	}
	return rows, lines.Error()
}
