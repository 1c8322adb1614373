package records

import (
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode"
)

// Extra says what becomes of a table's row that looks like units or totals. It
// may be an item after all, such as a shop named Total, so by default it is an error.
type Extra string

// The choices besides an error.
const (
	Skip Extra = "skip"
	Keep Extra = "keep"
)

func (e Extra) check(line int, what string) error {
	if e != "" {
		return nil
	}
	return fmt.Errorf("line %d looks like a row of %s; give --extra-rows skip, or --extra-rows keep if it is an item", line, what)
}

// skipUnits looks for a first row with nothing but dashes, notes in brackets
// and words above numbers.
func (t *table) skipUnits() error {
	rows, lines := t.peek(2)
	if len(rows) < 2 || len(t.Columns) == 1 || t.extra == Keep {
		return nil
	}
	for i, cell := range rows[0] {
		bracketed := strings.HasPrefix(cell, "(") && strings.HasSuffix(cell, ")") || strings.HasPrefix(cell, "[") && strings.HasSuffix(cell, "]")
		aboveNumber := hasDigit(rows[1][i]) && !hasLetter(rows[1][i])
		unit := (bracketed || aboveNumber) && (!hasDigit(cell) || aboveNumber && isPower(cell))
		if cell != "" && cell != "-" && !unit {
			return nil
		}
	}
	_, _ = t.Read() // peek has read it once
	return t.extra.check(lines[0], "units")
}

// isPower reports a unit such as m2 or kg/m3.
func isPower(cell string) bool {
	base := strings.TrimRight(cell, "23)]")
	return strings.HasSuffix(base, "m") && !hasDigit(base)
}

var (
	subtotals = []string{"subtotal", "grand total"}
	totals    = []string{"total", "totals", "sum", "average", "mean", "summe", "gesamt", "totale", "totaal"}
)

// isTotals reports a row with nothing but such a label and numbers. A label that
// is also a common word counts only among the last three rows.
func (t *table) isTotals(cells []string) bool {
	first := slices.IndexFunc(cells, func(cell string) bool { return cell != "" })
	label := strings.TrimSuffix(cells[first], ":")
	is := func(word string) bool { return sameWord(word, label) }
	anywhere := slices.ContainsFunc(subtotals, is)
	if !anywhere && !slices.ContainsFunc(totals, is) || len(cells) == 1 || slices.ContainsFunc(cells[first+1:], hasLetter) {
		return false
	}
	for look, filled := t.at, 0; !anywhere && filled < 3; {
		if line, err := look.next(); err != nil {
			return errors.Is(err, io.EOF)
		} else if strings.Trim(line, ` "`+t.separator) != "" {
			filled++
		}
	}
	return anywhere
}

// hasOnlyNames reports a row with each of the header's names, as where files were put
// together. One word, or a row of numbers, may well be an item.
func (t *table) hasOnlyNames(cells []string) bool {
	if len(cells) != len(t.Columns) || len(cells) == 1 {
		return false
	}
	for _, name := range t.Columns {
		if !slices.ContainsFunc(cells, func(cell string) bool { return sameWord(cell, name) }) {
			return false
		}
	}
	return slices.ContainsFunc(cells, hasLetter)
}

func sameWord(a, b string) bool { return len(a) == len(b) && strings.EqualFold(a, b) }

func hasLetter(cell string) bool { return strings.ContainsFunc(cell, unicode.IsLetter) }

func hasDigit(cell string) bool { return strings.ContainsFunc(cell, unicode.IsDigit) }
