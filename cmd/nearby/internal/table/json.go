package table

import (
	"strconv"
	"strings"

	"github.com/tidwall/gjson"

	"github.com/nearby-go/nearby/cmd/nearby/internal/escape"
)

// FromJSON returns the cell of a JSON value.
func FromJSON(value gjson.Result) Cell {
	switch value.Type {
	case gjson.Null:
		return Cell{Kind: Null}
	case gjson.String:
		return Cell{Text: value.Str}
	case gjson.True, gjson.False:
		return Cell{value.Raw, Bool}
	case gjson.Number:
		if strings.ContainsAny(value.Raw, ".eE") {
			return Cell{value.Raw, Float}
		}
		if _, err := strconv.ParseInt(value.Raw, 10, 64); err == nil {
			return Cell{value.Raw, Int}
		}
	}
	return Cell{value.Raw, JSON}
}

// isLiteral reports whether a cell's text is JSON as it stands.
func (c Cell) isLiteral() bool {
	if c.Kind == Float {
		return !strings.HasSuffix(c.Text, "NaN") && !strings.HasSuffix(c.Text, "Inf")
	}
	return c.Kind == JSON
}

// AppendJSON appends a cell as a JSON value. What JSON has no value for, such as a date or NaN, is a string.
func AppendJSON(dst []byte, c Cell) []byte {
	switch {
	case c.Kind == Null:
		return append(dst, "null"...)
	case c.Kind == Int || c.Kind == Bool:
		return append(dst, c.Text...)
	case c.isLiteral():
		return inLiteral.Append(dst, c.Text)
	}
	return append(inString.Append(append(dst, '"'), c.Text), '"')
}

var (
	inString  = escape.New(map[rune]string{'\t': `\t`, '\n': `\n`, '\r': `\r`, '\\': `\\`, '"': `\"`})
	inLiteral = escape.New(map[rune]string{'\t': " ", '\n': " ", '\r': " "})
)
