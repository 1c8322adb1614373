package table

import (
	"iter"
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

// A Path leads to a value within a cell that is an object. The empty one leads to the cell itself.
type Path string

// PathOf returns the path along some keys.
func PathOf(keys []string) Path {
	escaped := make([]string, len(keys))
	for i, key := range keys {
		escaped[i] = gjson.Escape(key)
	}
	return Path(strings.Join(escaped, "."))
}

// In returns the value at the path, which is null if the cell has none.
func (p Path) In(c Cell) (_ Cell, found bool) {
	if p == "" {
		return c, true
	}
	value := gjson.Get(c.Text, string(p))
	return FromJSON(value), value.Exists()
}

// Nestings yields the ways in which a name such as address.city may be a column and keys within it, the longest column first.
func Nestings(name string) iter.Seq2[string, []string] {
	return func(yield func(string, []string) bool) {
		keys := strings.Split(name, ".")
		for n := len(keys) - 1; n > 0; n-- {
			if !yield(strings.Join(keys[:n], "."), keys[n:]) {
				return
			}
		}
	}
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
