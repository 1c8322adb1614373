package records

import (
	"encoding/json"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"
)

// MaxKeys is the most columns that JSON objects may have between them, unless the first has more.
const MaxKeys = 4096

// startJSON takes the columns from the keys of the first objects. Lines that are
// not objects have the one key "value".
func (r *Reader) startJSON() error {
	var cells []string
	r.row = func() (_ []string, err error) {
		object, err := r.object()
		if err == nil {
			cells, err = r.cells(cells[:0], object)
		}
		return cells, err
	}
	r.Peek(100)
	for i, next := range r.ahead {
		r.ahead[i].cells = append(next.cells, make([]string, len(r.Columns)-len(next.cells))...)
	}
	if len(r.ahead) > 0 && len(r.Columns) == 0 {
		return fmt.Errorf("line %d: the first objects have no keys to name the columns", r.ahead[0].line)
	} else if len(r.ahead) == 0 {
		return r.err
	}
	return nil
}

func (r *Reader) object() (object map[string]json.RawMessage, err error) {
	line, err := r.lines.nextFilled()
	if err != nil {
		return nil, err
	}
	r.Line = r.lines.number
	if inner, ok := strings.CutPrefix(line, "["); ok && (inner == "" || strings.HasPrefix(strings.TrimSpace(inner), "{")) {
		return nil, fmt.Errorf("line %d: this is one JSON array, not one value on each line; jq -c '.[]' converts it", r.Line)
	}
	if line[0] == '{' {
		err = json.Unmarshal([]byte(line), &object)
	} else {
		var value json.RawMessage
		err = json.Unmarshal([]byte(line), &value)
		object = map[string]json.RawMessage{"value": value}
	}
	if e, ok := errors.AsType[*json.SyntaxError](err); ok {
		return nil, fmt.Errorf("line %d, character %d: the line is not one JSON value: %w",
			r.Line, utf8.RuneCountInString(line[:min(int(e.Offset), len(line))]), err)
	}
	return object, err
}

// cells empties an object into a row. A key that is new becomes a column, unless
// it differs only in letter case from one that the object lacks.
func (r *Reader) cells(cells []string, object map[string]json.RawMessage) ([]string, error) {
	for _, name := range r.Columns {
		cells = append(cells, jsonText(object[name]))
		delete(object, name)
	}
	known := r.Columns
	for _, key := range slices.Sorted(maps.Keys(object)) {
		if i := slices.IndexFunc(known, func(name string) bool { return strings.EqualFold(name, key) }); i >= 0 && cells[i] == "" {
			cells[i] = jsonText(object[key])
		} else if known != nil && len(r.Columns) >= MaxKeys {
			return nil, fmt.Errorf("line %d: the objects have more different keys than the limit of %d", r.Line, MaxKeys)
		} else {
			r.Columns, cells = append(r.Columns, key), append(cells, jsonText(object[key]))
		}
	}
	return cells, nil
}

// jsonText gives a string's text, nothing for null or no value, and other values as they are written.
func jsonText(value json.RawMessage) (text string) {
	if value != nil && (value[0] == '[' || json.Unmarshal(value, &text) != nil) {
		return string(value)
	}
	return strings.TrimSpace(text)
}
