package collection

import (
	"encoding/json"
	"fmt"
	"reflect"
	"sync/atomic"
	"time"
)

// A record is what memory holds of one put, besides the item, which the index has.
type record[V any] struct {
	key    string
	shared atomic.Pointer[V] // the value, once it is decoded for reads that change nothing
	json   []byte            // nil once the catalog has a plain value that came decoded
	tags   []string          // until the catalog has it
	serial uint64            // in the store; it ascends with the id
	id     int               // in the index
}

func (r *record[V]) decode() (value V, err error) {
	if err := json.Unmarshal(r.json, &value); err != nil {
		return value, &KeyError{[]string{r.key}, fmt.Errorf("its value does not fit the type %T: %w", value, err)}
	}
	return value, nil
}

// decodeOnce returns the shared value.
func (r *record[V]) decodeOnce() (*V, error) {
	if value := r.shared.Load(); value != nil {
		return value, nil
	}
	value, err := r.decode()
	if err != nil {
		return nil, err
	}
	r.shared.Store(&value)
	return &value, nil
}

// valueOf returns a value that its caller may keep and change.
func (c *Collection[T, V]) valueOf(r *record[V]) (value V, err error) {
	if !c.plain {
		return r.decode()
	}
	shared, err := r.decodeOnce()
	if err != nil {
		return value, err
	}
	return *shared, nil
}

// isPlain reports a type whose values share nothing that can be changed, so that an assignment copies them.
func isPlain(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isPlain(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if !isPlain(field.Type) {
				return t == reflect.TypeFor[time.Time]()
			}
		}
		return true
	}
	return t.Kind() <= reflect.Complex128 || t.Kind() == reflect.String
}
