package records

import (
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/tidwall/gjson"
)

// MaxKeys is the most different keys that the JSON objects of a file may have.
const MaxKeys = 4096

// startJSON takes the columns from the keys of the first objects. A key that is new
// becomes a column, unless it differs only in letter case from one that its object lacks.
func (r *Reader) startJSON() error {
	var cells []string
	places := map[string]int{}
	r.Read = func() ([]string, error) {
		object, err := r.object()
		clear(cells)
		for key, value := range object.ForEach {
			i, ok := places[key.Str]
			if !ok {
				i = slices.IndexFunc(r.Columns, func(name string) bool {
					return strings.EqualFold(name, key.Str) && !object.Get(gjson.Escape(name)).Exists()
				})
			}
			if i < 0 {
				if i = len(cells); i == MaxKeys {
					return nil, fmt.Errorf("line %d: the objects have more different keys than the limit of %d", r.Line, MaxKeys)
				}
				places[key.Str], r.Columns, cells = i, append(r.Columns, key.Str), append(cells, "")
			}
			if cells[i] = value.Raw; value.Type == gjson.String || value.Type == gjson.Null {
				cells[i] = strings.TrimSpace(value.Str)
			} else if strings.Contains(value.Raw, `\u`) {
				cells[i] = escapes.ReplaceAllStringFunc(value.Raw, unescape)
			}
		}
		return cells, err
	}
	if rows, lines := r.peek(sampleRows); rows == nil {
		_, err := r.Read()
		return err
	} else if r.Columns == nil {
		return fmt.Errorf("line %d: the first objects have no keys to name the columns", lines[0])
	}
	return nil
}

var escapes = regexp.MustCompile(`(\\u\w{4})+|\\.`)

// unescape spells out the escapes within a list or an object that JSON does not
// need, so that ["caf\u00e9"] is compared as ["café"].
func unescape(escaped string) string {
	text := gjson.Parse(`"` + escaped + `"`).Str
	if strings.ContainsFunc(text, func(r rune) bool { return r < ' ' || r == '"' || r == '\\' }) {
		return escaped
	}
	return text
}

// object returns the next line. One that is not an object gets the key "value".
func (r *Reader) object() (none gjson.Result, err error) {
	line, err := r.at.nextFilled()
	if err != nil {
		return none, err
	}
	r.Line = r.at.number
	if inner, ok := strings.CutPrefix(line, "["); ok && (inner == "" || strings.HasPrefix(strings.TrimSpace(inner), "{")) {
		return none, fmt.Errorf("line %d: this is one JSON array, not one value on each line; jq -c '.[]' converts it", r.Line)
	}
	if !json.Valid([]byte(line)) { // gjson.Valid overflows the stack on deep nesting
		e, _ := errors.AsType[*json.SyntaxError](json.Unmarshal([]byte(line), new(any)))
		return none, fmt.Errorf("line %d, character %d: the line is not one JSON value: %w",
			r.Line, utf8.RuneCountInString(line[:min(int(e.Offset), len(line))]), e)
	} else if line[0] != '{' {
		line = `{"value":` + line + "}"
	}
	return gjson.Parse(line), nil
}
