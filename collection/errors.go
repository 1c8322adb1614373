package collection

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
)

// A KeyError blames the item or the value under one key, or a few items together.
type KeyError struct {
	Keys []string
	Err  error
}

func (e *KeyError) Error() string {
	names := make([]string, len(e.Keys))
	for i, key := range e.Keys {
		names[i] = strconv.Quote(key)
	}
	if len(names) == 1 {
		return fmt.Sprintf("key %s: %v", names[0], e.Err)
	}
	return fmt.Sprintf("keys %s: %v", strings.Join(names, ", "), e.Err)
}

func (e *KeyError) Unwrap() error { return e.Err }

// blame has an error of the index name keys instead of ids. It looks for those in some tables.
func blame[V any](err error, tables ...table[V]) error {
	e, ok := errors.AsType[*bnb.ItemError](err)
	if !ok {
		return err
	}
	named := &KeyError{Err: e.Err}
	for _, id := range e.Items {
		for _, t := range tables {
			if r := t.find(id); r != nil {
				named.Keys = append(named.Keys, r.key)
				break
			}
		}
	}
	if errors.Is(err, index.ErrRebuild) {
		return fmt.Errorf("%w: %w", index.ErrRebuild, named)
	}
	return named
}

func damaged(format string, args ...any) error { return damage(fmt.Sprintf(format, args...)) }

// A damage is ErrDamaged in words that suit a collection.
type damage string

func (d damage) Error() string { return "the collection is damaged: " + string(d) }

func (damage) Unwrap() error { return ErrDamaged }
