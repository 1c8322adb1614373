package collection

import (
	"cmp"
	"context"
	"errors"
	"slices"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/hooks"
)

// A Hit is one result of a search. Its item and its value are copies.
type Hit[T, V any] struct {
	Key      string
	Item     T
	Value    V
	Distance float64
}

// Search returns the neighbours of q that the query asks for, nearest first. Among those at
// one distance, the earlier put comes first. A collection shows no ids, so to filter, call
// [Collection.Where] or [Collection.Tagged] instead of the query's methods.
func (c *Collection[T, V]) Search(ctx context.Context, q T, query index.Query) ([]Hit[T, V], error) {
	return View[T, V]{c: c}.Search(ctx, q, query)
}

// A View is the entries of a collection that pass some filters. It follows later writes.
type View[T, V any] struct {
	c       *Collection[T, V]
	tags    []string
	filters []func(string, V) bool
}

// Where returns the view of the entries that pass a filter, which must not change the value.
func (c *Collection[T, V]) Where(filter func(key string, value V) bool) View[T, V] {
	return View[T, V]{c: c}.Where(filter)
}

// Tagged returns the view of the entries that have a tag; see [Tags]. Unlike a
// filter, it takes no call for each entry, so a rare tag is quick to search.
func (c *Collection[T, V]) Tagged(tag string) View[T, V] { return View[T, V]{c: c}.Tagged(tag) }

// Where narrows the view as [Collection.Where] does.
func (v View[T, V]) Where(filter func(key string, value V) bool) View[T, V] {
	if filter != nil {
		v.filters = append(slices.Clip(v.filters), filter)
	}
	return v
}

// Tagged narrows the view as [Collection.Tagged] does.
func (v View[T, V]) Tagged(tag string) View[T, V] {
	v.tags = append(slices.Clip(v.tags), tag)
	return v
}

// Search is [Collection.Search] among the entries of the view, so k results still come back.
func (v View[T, V]) Search(ctx context.Context, q T, query index.Query) ([]Hit[T, V], error) {
	if hooks.Goal(&query).Where != nil {
		return nil, errors.New("the query filters by id, but a collection has keys; use the collection's Where or Tagged")
	}
	x, records, query, err := v.start(query)
	if err != nil {
		return nil, err
	}
	var undecodable error
	for _, filter := range v.filters {
		query = query.Where(byID(records, filter, &undecodable))
	}
	neighbors, err := x.SearchContext(ctx, q, query)
	if err := cmp.Or(err, undecodable); err != nil {
		return nil, blame(err, records)
	}
	hits := make([]Hit[T, V], len(neighbors))
	for i, n := range neighbors {
		e, err := v.c.entry(records.find(n.ID), n.Item)
		if err != nil {
			return nil, err
		}
		hits[i] = Hit[T, V]{e.Key, e.Item, e.Value, n.Distance}
	}
	return hits, nil
}

// byID returns a filter for the ids of a table's records. A value that cannot be decoded sets failure.
func byID[V any](t table[V], filter func(string, V) bool, failure *error) func(id int) bool {
	gaps := 0 // before the last id, which in a scan is near the next
	return func(id int) bool {
		place := id - gaps
		if uint(place) >= uint(len(t.ids)) || t.ids[place] != id {
			var found bool
			place, found = t.search(id)
			if !found {
				return false
			}
			gaps = id - place
		}
		r := t.records[place]
		if value := r.shared.Load(); value != nil { // which spares nearly every id a call
			return filter(r.key, *value)
		}
		value, err := r.decodeOnce()
		if err != nil {
			*failure = err
			return false
		}
		return filter(r.key, *value)
	}
}

// start returns the index and the records as they are now, and the query limited to the view's tags.
func (v View[T, V]) start(query index.Query) (*index.Index[T], table[V], index.Query, error) {
	c := v.c
	if len(v.tags) > 0 && c.tagsOf == nil {
		return nil, table[V]{}, query, errors.New("the collection has no tags; open it with collection.Tags")
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	x, err := c.visible()
	if len(c.stale) > 0 {
		stale := engine.NewIDSet(c.stale)
		query = query.Where(func(id int) bool { return !stale.Has(id) })
	}
	sets := make([]*engine.IDSet, len(v.tags))
	for i, tag := range v.tags {
		sets[i] = c.catalog.tagged(tag)
	}
	// The last set is the one that a search may scan.
	slices.SortFunc(sets, func(a, b *engine.IDSet) int { return b.Len() - a.Len() })
	for _, set := range sets {
		hooks.Goal(&query).AddAmong(set)
	}
	return x, c.catalog.table, query, err
}
