package main

import (
	"errors"
	"path/filepath"
	"slices"
	"strconv"
	"strings"

	"github.com/nearby-go/nearby/cmd/nearby/internal/budget"
	"github.com/nearby-go/nearby/cmd/nearby/internal/input"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
	"github.com/nearby-go/nearby/internal/perm"
	"github.com/nearby-go/nearby/link"
)

// The bytes of memory that package link takes, estimated from its peak on a million rows.
const (
	linkRowCost    = 400
	linkCellCost   = 64
	linkLetterCost = 8
)

// A linkTable is a file as package link takes it.
type linkTable struct {
	side
	all      link.Table // with empty cells for the missing ones
	compared link.Table // without what the file or --id says is no evidence
}

func (f *linkFlags) read(out *output, files *input.Files, which int, path string, verbatim bool) (*linkTable, error) {
	out.console.Stage("reading")
	named := len(f.Columns)+len(f.Block)+len(f.Out.ID) > 0
	isList := strings.EqualFold(filepath.Ext(path), ".txt") && !named
	file, err := files.Open(which, table.Options{Insist: !isList, Verbatim: verbatim, KeepBlank: true})
	if err != nil {
		return nil, err
	}
	if slices.ContainsFunc(file.Columns, func(c table.Column) bool { return c.Vector && c.Name == file.Item }) {
		return nil, file.Blame(errors.New("it holds vectors, and no text to compare; nearby join finds those that are close"))
	}
	sheet, err := file.ReadSheet()
	if err != nil {
		return nil, err
	}
	t := new(linkTable)
	t.side, err = out.side("", sheet)
	if err != nil {
		return nil, err
	}
	t.all, err = textOf(sheet)
	if err != nil {
		return nil, file.Blame(err)
	}
	t.compared = t.all
	if len(f.Columns) == 0 {
		t.narrow(f.Block)
	}
	if file.Document { // the results have its path, and not the text that follows
		sheet.Columns = sheet.Columns[:slices.Index(t.all.Columns, file.Item)]
	}
	return t, nil
}

// textOf returns a sheet's cells, which share its memory.
func textOf(sheet *input.Sheet) (link.Table, error) {
	width := len(sheet.Columns)
	t := link.Table{Columns: table.Names(sheet.Columns)}
	if err := budget.Spend(int64(sheet.Rows) * (linkRowCost + linkCellCost*int64(width))); err != nil {
		return t, err
	}
	t.Rows = make([][]string, sheet.Rows)
	texts := make([]string, sheet.Rows*width)
	var cells []table.Cell
	var letters int64
	for row := range t.Rows {
		t.Rows[row] = texts[row*width:][:width]
		cells = sheet.AppendCells(cells[:0], row)
		for i, cell := range cells {
			cell.Text = strings.TrimSpace(cell.Text)
			if !sheet.File().IsMissing(cell) {
				t.Rows[row][i] = cell.Text
				letters += int64(len(cell.Text))
			}
		}
	}
	return t, budget.Spend(linkLetterCost * letters)
}

// narrow leaves out the user's ids, vectors, and all but the item of a format that has one, such as a document's path.
func (t *linkTable) narrow(block []string) {
	f := t.File()
	var kept []int
	for i, c := range t.Columns {
		if i != t.id && !c.Vector && (!f.Fixed || f.Item == "" || c.Name == f.Item) || slices.Contains(block, c.Name) {
			kept = append(kept, i)
		}
	}
	if len(kept) == len(t.Columns) || len(kept) == 0 {
		return
	}
	t.compared = link.Table{Columns: perm.Gather(t.all.Columns, kept), Rows: make([][]string, t.Rows)}
	for row, cells := range t.all.Rows {
		t.compared.Rows[row] = perm.Gather(cells, kept)
	}
}

func (t *linkTable) photos() bool { return t.File().Hex }

// hashes returns those of a table of photos.
func (t *linkTable) hashes(o link.Options) ([]uint64, error) {
	if len(o.Columns)+len(o.Block) > 0 {
		return nil, errors.New("photos are compared by their pictures, so they take neither --columns nor --block")
	}
	hashes := make([]uint64, t.Rows)
	for row := range hashes {
		var err error
		hashes[row], err = strconv.ParseUint(t.cell(row, "hash"), 16, 64)
		if err != nil {
			return nil, err
		}
	}
	return hashes, nil
}

func (t *linkTable) has(column string) bool { return table.Finder(t.all.Columns)(column) != nil }

// locate returns the file's own names of the columns that a name or a range stands for.
func (t *linkTable) locate(name string) ([]string, error) {
	places, err := input.Locate(t.all.Columns, name)
	return perm.Gather(t.all.Columns, places), t.File().Blame(err)
}

// cell returns a cell in a column that the format is known to have.
func (t *linkTable) cell(row int, column string) string {
	return t.Cell(row, slices.Index(t.all.Columns, column)).Text
}
