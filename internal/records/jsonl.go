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

// startJSON takes the columns from the keys of the first object, in alphabetical
// order. Lines that are not objects have the one column "value".
func (r *Reader) startJSON() error {
	first, err := r.object()
	if err != nil {
		return err
	}
	if first == nil {
		return fmt.Errorf("line %d: the first object has no keys to name the columns", r.Line)
	}
	r.Columns = slices.Sorted(maps.Keys(first))
	cells := make([]string, len(r.Columns))
	r.peeked = r.cells(cells, first)
	r.row = func() ([]string, error) {
		object, err := r.object()
		return r.cells(cells, object), err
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
	if len(object) == 0 {
		return nil, err
	}
	return object, err
}

// cells gives a string's text, nothing for null or a missing key, and other values as they are written.
func (r *Reader) cells(cells []string, object map[string]json.RawMessage) []string {
	for i, name := range r.Columns {
		cells[i] = ""
		if value := object[name]; value != nil && (value[0] == '[' || json.Unmarshal(value, &cells[i]) != nil) {
			cells[i] = string(value)
		}
		cells[i] = strings.TrimSpace(cells[i])
	}
	return cells
}
