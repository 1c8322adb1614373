package records

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// A grid makes a table of the raw rows of delimited text or a worksheet, which start with the header.
type grid struct {
	table.Stream
	table.Options
	raw   *table.Stream
	names []string
	first int // the line that sets the number of cells
}

func newGrid(raw *table.Stream, o table.Options) (*table.Stream, error) {
	g := &grid{Options: o, raw: raw}
	g.Head = raw.Head
	g.Next = g.row
	g.Ready = raw.Ready
	if o.NoHeader {
		for _, row := range raw.Peek(1) {
			g.first = row.Place
			for i := range row.Cells {
				g.names = append(g.names, strconv.Itoa(i+1))
			}
		}
	}
	if g.names != nil {
		g.Columns = table.Columns(g.names...)
		return &g.Stream, nil
	}
	cells, err := raw.Read()
	if err != nil {
		return nil, err
	}
	g.names = texts(withoutEmptyEnd(cells))
	g.Columns = table.Columns(g.names...)
	g.first = raw.Place
	g.Header = raw.Place
	if rows := g.Peek(2); o.ExtraRows != "keep" && len(rows) == 2 && isUnits(rows[0].Cells, rows[1].Cells) {
		_, _ = g.Read() // Peek has read it
		return &g.Stream, g.refuse(g.Place, "units")
	}
	return &g.Stream, nil
}

func (g *grid) row() ([]table.Cell, error) {
	for {
		cells, err := g.raw.Read()
		if err != nil {
			return nil, err
		}
		g.Place = g.raw.Place
		filled, width := withoutEmptyEnd(cells), len(g.names)
		hasNames := g.hasOnlyNames(filled)
		switch {
		case len(filled) == 0 && (g.KeepEmpty || g.KeepBlank && len(cells) > 1):
			return make([]table.Cell, width), nil
		case len(filled) == 0, hasNames && slices.EqualFunc(texts(filled), g.names, sameWord):
			continue
		case hasNames && g.ExtraRows != "keep":
			return nil, fmt.Errorf("%s %d looks like the header in another order; give all rows one order, or --extra-rows keep if it is an item", g.Unit, g.Place)
		case len(filled) > width:
			return nil, g.tooWide(len(filled))
		case len(cells) < width && g.Head.Separator != 0: // a worksheet leaves out the empty end of a row
			return nil, fmt.Errorf("line %d: the row that starts %.20q has only %d of the %d cells that line %d has", g.Place, cells[0].Text, len(cells), width, g.first)
		}
		cells = cells[:min(width, len(cells))]
		if g.NoHeader || g.ExtraRows == "keep" || width == 1 || !isTotals(cells) {
			return cells, nil
		}
		cells = slices.Clone(cells)
		if !isSubtotal(cells) && !g.isNearEnd() {
			return cells, nil
		}
		if err := g.refuse(g.Place, "totals"); err != nil {
			return nil, err
		}
	}
}

func (g *grid) tooWide(cells int) error {
	if g.Head.Separator == 0 {
		return fmt.Errorf("row %d has %d cells, but row %d has %d; name each column, or skip a title with --skip", g.Place, cells, g.first, len(g.names))
	}
	return fmt.Errorf("line %d: the row has %d cells, but line %d has %d; quote a cell that holds %q, give another --separator, or skip a title with --skip",
		g.Place, cells, g.first, len(g.names), string(g.Head.Separator))
}

func texts(cells []table.Cell) []string {
	texts := make([]string, len(cells))
	for i, c := range cells {
		texts[i] = c.Text
	}
	return texts
}

func withoutEmptyEnd(cells []table.Cell) []table.Cell {
	for len(cells) > 0 && strings.TrimSpace(cells[len(cells)-1].Text) == "" {
		cells = cells[:len(cells)-1]
	}
	return cells
}

func sameWord(a, b string) bool { return len(a) == len(b) && strings.EqualFold(a, b) }

func hasLetter(cell string) bool { return strings.ContainsFunc(cell, unicode.IsLetter) }

func hasDigit(cell string) bool { return strings.ContainsFunc(cell, unicode.IsDigit) }
