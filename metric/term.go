package metric

import (
	"errors"
	"fmt"
	"reflect"
	"strings"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/bound"
	"github.com/nearby-go/nearby/internal/drive"
)

// A term is a store, as one of the parts that Sum and its like are made of.
type term[T any] struct {
	*bound.Formula
	item  func(i int) T
	probe func() (*bound.Probe, func(query T) error)
	keys  []func() any // of the structures that it rests on; see [Store.Keys]
	scale float64
}

// termOf returns a store's own formula, so that nested ones become one, or else a formula of one field.
func termOf[T any](t *Traits[T], store Store[T], n int) term[T] {
	formula, ok := store.Data.(*bound.Formula)
	if !ok {
		return fieldOf(t, store, n)
	}
	newProbe := store.Probe
	probe := func() (*bound.Probe, func(T) error) {
		p, aim := newProbe()
		return p.(*bound.Probe), aim
	}
	return term[T]{Formula: formula, item: store.Item, probe: probe, keys: keysOf(store, n), scale: store.Scale}
}

// fieldOf returns the formula that is just a store's distance.
func fieldOf[T any](t *Traits[T], store Store[T], n int) term[T] {
	field := bound.Field{Space: t.Space(store, n), Builder: t.Builder}
	if !t.NonNegative {
		field.Floor = bound.NoFloor
	}
	probe := func() (*bound.Probe, func(T) error) {
		own, aim := store.Probe()
		fields := func(dst []bnb.Probe) []bnb.Probe { return append(dst, own) }
		return &bound.Probe{Probe: own, Fields: fields, Parts: []bnb.Probe{own}}, aim
	}
	formula := &bound.Formula{
		Fields:    []bound.Field{field},
		Value:     func(distances []float64) float64 { return distances[0] },
		Reach:     func(radius float64) float64 { return radius },
		Witnesses: bound.Witnesses(store.Data),
	}
	// The field's metric may have changed where the whole distance does not show it, and the whole may have no name.
	keys := append(keysOf(store, n), func() any { return []string{t.Name} })
	if !t.Proven || store.Data == nil {
		keys = append(keys, func() any { return someDistances(field.Space, keyPairs) })
	}
	return term[T]{Formula: formula, item: store.Item, probe: probe, keys: keys, scale: store.Scale}
}

// keyPairs is how many distances stand for a field's function in a saved file.
const keyPairs = 256

func someDistances(sp *bnb.Space, pairs int) (distances []float64) {
	for a, b := range somePairs(sp.Len, pairs) {
		distances = append(distances, drive.Between(sp, a, b))
	}
	return distances
}

// keysOf returns what a structure on the store may hold a copy of, if anything.
func keysOf[T any](store Store[T], n int) []func() any {
	switch {
	case store.Keys != nil:
		return []func() any{store.Keys}
	case store.Data == nil:
		return nil
	}
	item := store.Item
	return []func() any{func() any {
		items := make([]T, n)
		for i := range items {
			items[i] = item(i)
		}
		return items
	}}
}

func (t term[T]) store() Store[T] {
	newProbe, keys := t.probe, t.keys
	return Store[T]{
		Item: t.item, Data: t.Formula, Scale: t.scale,
		Probe: func() (bnb.Probe, func(T) error) { return newProbe() },
		Keys:  func() any { return keys },
	}
}

// derive returns the traits of a metric whose store is made from that of one other.
func derive[T any](owner Metric[T], inner Traits[T], wrap func(term[T]) term[T]) Traits[T] {
	t := inherit(owner, inner)
	t.Pack = func(items []T) (Store[T], error) {
		store, err := inner.Pack(items)
		if err != nil {
			return store, err
		}
		return wrap(termOf(&inner, store, len(items))).store(), nil
	}
	if inner.Adopt == nil {
		return t
	}
	t.Adopt = func(items Joined[T]) (Store[T], error) {
		store, err := inner.Adopt(items)
		if err != nil {
			return store, err
		}
		n := len(items.Starts) - 1
		if items.Width > 0 {
			n = reflect.ValueOf(items.All).Len() / items.Width
		}
		return wrap(termOf(&inner, store, n)).store(), nil
	}
	return t
}

// nameOf returns a name such as "capped(5,levenshtein)", or none if a part has none.
func nameOf(function string, arguments ...any) string {
	words := make([]string, len(arguments))
	for i, argument := range arguments {
		words[i] = fmt.Sprint(argument)
		if words[i] == "" {
			return ""
		}
	}
	return function + "(" + strings.Join(words, ",") + ")"
}

var errNilPart = errors.New("a metric is made of one that is nil")

// partTraits is TraitsOf for a part, which its user may have left nil.
func partTraits[T any](m Metric[T]) Traits[T] {
	if m == nil {
		return Traits[T]{Pack: refuse[T](errNilPart)}
	}
	return TraitsOf(m)
}

// refusing returns the traits of a metric that was put together wrongly.
func refusing[T any](owner Metric[T], format string, args ...any) Traits[T] {
	return Traits[T]{Owner: owner, Pack: refuse[T](fmt.Errorf(format, args...))}
}
