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
	rows := t.Peek(2)
	if len(rows) < 2 || len(t.Columns) == 1 || t.extra == Keep {
		return nil
	}
	for i, cell := range rows[0] {
		bracketed := strings.HasPrefix(cell, "(") && strings.HasSuffix(cell, ")") || strings.HasPrefix(cell, "[") && strings.HasSuffix(cell, "]")
		aboveNumber := !strings.ContainsFunc(rows[1][i], unicode.IsLetter) && strings.ContainsFunc(rows[1][i], unicode.IsDigit)
		unit := (bracketed || aboveNumber) && (!strings.ContainsFunc(cell, unicode.IsDigit) || aboveNumber && isPower(cell))
		if cell != "" && cell != "-" && !unit {
			return nil
		}
	}
	line := t.ahead[0].line
	t.ahead = t.ahead[1:]
	return t.extra.check(line, "units")
}

// isPower reports a unit such as m2 or kg/m3.
func isPower(cell string) bool {
	base := strings.TrimRight(cell, "23)]")
	return strings.HasSuffix(base, "m") && !strings.ContainsFunc(base, unicode.IsDigit)
}

var (
	subtotals = []string{"subtotal", "grand total"}
	totals    = []string{"total", "totals", "sum", "average", "mean", "summe", "gesamt", "totale", "totaal"}
)

// isTotals reports a row with nothing but such a label and numbers. A label that
// is also a common word counts only among the last rows.
func (t *table) isTotals(cells []string) (bool, error) {
	first := slices.IndexFunc(cells, func(cell string) bool { return cell != "" })
	label := strings.TrimSuffix(cells[first], ":")
	is := func(word string) bool { return len(word) == len(label) && strings.EqualFold(word, label) }
	hasLetter := func(cell string) bool { return strings.ContainsFunc(cell, unicode.IsLetter) }
	anywhere := slices.ContainsFunc(subtotals, is)
	if !anywhere && !slices.ContainsFunc(totals, is) || len(cells) == 1 || slices.ContainsFunc(cells[first+1:], hasLetter) {
		return false, nil
	} else if anywhere {
		return true, nil
	}
	var seen []string
	defer func() { t.lines.unread(seen...) }()
	for filled := 0; filled <= 2; {
		line, err := t.lines.next()
		if errors.Is(err, io.EOF) {
			return true, nil
		} else if err != nil {
			return false, err
		}
		if seen = append(seen, line); strings.Trim(line, ` "`+t.separator) != "" {
			filled++
		}
	}
	return false, nil
}
