package records

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"
)

// Numbers reads the numbers of one file, which must agree on their decimal mark.
type Numbers struct {
	// Comma says that a comma is a decimal mark. Without it, a comma is one
	// only among semicolons, since 1,250 may be a whole number.
	Comma bool

	point, comma string // a number seen with each mark
}

const (
	pointMark = 1 << iota
	commaMark
	goMark // of a syntax that only Go takes for a number, as in 1_000 and 0x1p4
)

var marks = [256]uint8{'.': pointMark, ',': commaMark, '_': goMark, 'x': goMark, 'X': goMark}

// Parse reads a finite number from a cell of a table with the separator.
func (n *Numbers) Parse(cell string, separator rune) (float64, error) {
	text := cell
	if strings.HasPrefix(text, "−") {
		text = "-" + text[len("−"):]
	}
	var seen uint8
	for i := range len(text) {
		seen |= marks[text[i]]
	}
	hasPoint, hasComma := seen&pointMark != 0, seen&commaMark != 0
	if hasComma {
		text = strings.Replace(text, ",", ".", 1)
	}
	x, err := strconv.ParseFloat(text, 64)
	switch {
	case cell == "":
		return 0, errors.New("a number is missing")
	case math.IsNaN(x) || math.IsInf(x, 0):
		return 0, fmt.Errorf("%.40q is not a finite number", cell)
	case err != nil, seen&goMark != 0:
		return 0, fmt.Errorf("%.40q is not a number in the form -1250.5", cell)
	case hasComma && !n.Comma && separator != ';':
		return 0, fmt.Errorf("%.40q has a comma; if that is a decimal mark, give --decimal-comma", cell)
	case hasComma:
		n.comma = cell
	case hasPoint:
		n.point = cell
	}
	if n.point != "" && n.comma != "" {
		return 0, fmt.Errorf("%.40q and %.40q have different marks; use one decimal mark, and none between thousands", n.point, n.comma)
	}
	return x, nil
}

// AppendList appends the numbers of a list such as "1, 2", "[1 2]" or "1,5; 2,5".
func (n *Numbers) AppendList(dst []float64, list string) ([]float64, error) {
	if end := len(list) - 1; end > 0 && (list[0] == '[' && list[end] == ']' || list[0] == '(' && list[end] == ')') {
		list = list[1:end]
	}
	separator, cells := ' ', strings.FieldsSeq(list)
	if strings.Contains(list, ";") {
		separator, cells = ';', strings.SplitSeq(list, ";")
	} else if n.Comma && strings.Contains(list, ", ") {
		cells = strings.SplitSeq(list, ", ")
	} else if strings.Contains(list, ",") && (!n.Comma || !strings.ContainsAny(list, " \t")) {
		separator, cells = ',', strings.SplitSeq(list, ",")
	}
	for cell := range cells {
		cell = strings.TrimSpace(cell)
		if len(cell) > 2 && cell[0] == '"' && cell[len(cell)-1] == '"' { // JSON with numbers as text
			cell = cell[1 : len(cell)-1]
		}
		x, err := n.Parse(cell, separator)
		if err != nil && !n.Comma && separator == ',' && hasDecimalCommas(list) {
			return nil, fmt.Errorf("%.40q has commas and spaces; if the commas are decimal marks, give --decimal-comma", list)
		} else if err != nil {
			return nil, err
		}
		dst = append(dst, x)
	}
	return dst, nil
}

func hasDecimalCommas(list string) bool {
	_, err := (&Numbers{Comma: true}).AppendList(nil, list)
	return err == nil
}
