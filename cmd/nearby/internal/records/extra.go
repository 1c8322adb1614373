package records

import (
	"fmt"
	"slices"
	"strings"

	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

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
