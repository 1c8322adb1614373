package records

import (
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// maxTitle is the most rows that are searched for a header.
const maxTitle = 50

// A header is a row that may name the columns.
type header struct {
	title   int // the last line with text above it
	names   int
	matches int // wanted columns that it has
}

func judge(cells []table.Cell, o table.Options) (h header) {
	names := slices.DeleteFunc(texts(cells), func(name string) bool { return name == "" })
	h.names = len(names)
	find := table.Finder(names)
	for _, spellings := range o.Wanted {
		h.matches += min(len(find(spellings...)), 1)
	}
	return h
}

// settles reports whether the search for a header ends here.
func (h header) settles(o table.Options) bool { return o.NoHeader || h.matches == len(o.Wanted) }

// rank prefers the most wanted columns, and then several names to a title.
func (h header) rank() int { return 2*h.matches + min(h.names, 2) }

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
		case len(filled) == 0 && g.KeepEmpty:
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

// refuse asks about a row that may be an item after all, such as a shop named Total.
func (g *grid) refuse(place int, what string) error {
	if g.ExtraRows != "" {
		return nil
	}
	return fmt.Errorf("%s %d looks like a row of %s; give --extra-rows skip, or --extra-rows keep if it is an item", g.Unit, place, what)
}

// isUnits reports a row with nothing but dashes, notes in brackets and words above numbers.
func isUnits(row, below []table.Cell) bool {
	for i, cell := range texts(row) {
		bracketed := strings.HasPrefix(cell, "(") && strings.HasSuffix(cell, ")") || strings.HasPrefix(cell, "[") && strings.HasSuffix(cell, "]")
		number := table.At(below, i).Text
		aboveNumber := hasDigit(number) && !hasLetter(number) && !slices.Contains(table.MissingMarks, cell)
		isUnit := (bracketed || aboveNumber) && (!hasDigit(cell) || aboveNumber && isPower(cell))
		if cell != "" && cell != "-" && !isUnit {
			return false
		}
	}
	return len(row) > 1 && len(withoutEmptyEnd(row)) > 0
}

// isPower reports a unit such as m2 or kg/m3.
func isPower(cell string) bool {
	base := strings.TrimRight(cell, "23)]")
	return strings.HasSuffix(base, "m") && !hasDigit(base)
}

// The labels of totals. Those that are also common words count only among the last rows.
var (
	subtotals = []string{"subtotal", "grand total"}
	totals    = append([]string{"total", "totals", "sum", "average", "mean", "summe", "gesamt", "totale", "totaal"}, subtotals...)
)

func isTotals(row []table.Cell) bool   { return hasLabel(row, totals) }
func isSubtotal(row []table.Cell) bool { return hasLabel(row, subtotals) }

// hasLabel reports a row with nothing but one of some labels, and numbers.
func hasLabel(row []table.Cell, labels []string) bool {
	first := slices.IndexFunc(row, func(c table.Cell) bool { return c.Text != "" })
	label := strings.TrimSuffix(row[first].Text, ":")
	return slices.ContainsFunc(labels, func(word string) bool { return sameWord(word, label) }) &&
		!slices.ContainsFunc(texts(row[first+1:]), hasLetter)
}

// isNearEnd reports whether fewer than three rows follow.
func (g *grid) isNearEnd() bool {
	filled := 0
	for _, row := range g.raw.Peek(maxTitle) {
		filled += min(len(withoutEmptyEnd(row.Cells)), 1)
	}
	return filled < 3
}

// hasOnlyNames reports a row with each of the header's names, as where files were put
// together. One word, or a row of numbers, may well be an item.
func (g *grid) hasOnlyNames(cells []table.Cell) bool {
	if len(cells) != len(g.names) || len(cells) == 1 {
		return false
	}
	for _, name := range g.names {
		if !slices.ContainsFunc(cells, func(c table.Cell) bool { return sameWord(c.Text, name) }) {
			return false
		}
	}
	return slices.ContainsFunc(g.names, hasLetter)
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
