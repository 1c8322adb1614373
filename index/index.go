// Package index holds items under a metric and answers questions about their
// neighbours, exactly as a loop over the metric's Distance would.
//
// An item's id is its position in the slice given to [New]; inserts count on
// from there, and no id is used twice. Results are ordered by distance, then by
// id. A radius is inclusive.
package index

import (
	"errors"
	"iter"
	"sync"
	"sync/atomic"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/metric"
)

// An Index is a searchable set of items.
//
// Any number of goroutines may search and write at once. A search sees the
// state before or after each write, and never waits for one. Writes take turns.
// A call that fails, or in which the metric panics, leaves the index as it was.
//
// After writes, an index rebuilds its structure on goroutines of its own, which end
// when that is done. If one of them fails, the next write says so; see [ErrRebuild].
type Index[T any] struct {
	*recipe[T]
	state    atomic.Pointer[state[T]]
	upkeep   *upkeep[T] // a snapshot has that of its index
	readOnly bool
	note     []byte // for Save
}

// A recipe is what an index shares with its snapshots.
type recipe[T any] struct {
	metric      metric.Metric[T]
	traits      metric.Traits[T]
	builder     bnb.Builder
	searchers   sync.Pool
	wasSearched atomic.Bool // since the last write that planned a rebuild
}

func newRecipe[T any](m metric.Metric[T], b bnb.Builder) (*recipe[T], error) {
	if m == nil || b == nil {
		return nil, errors.New("an index needs a metric and a builder, but one is nil")
	}
	return &recipe[T]{metric: m, traits: metric.TraitsOf(m), builder: b}, nil
}

// A Neighbor is one result. Its Item may share memory with the index, and must
// not be changed.
type Neighbor[T any] struct {
	ID       int
	Item     T
	Distance float64
}

// New indexes the items with the structure that b builds. It neither changes
// nor keeps the slice. An error that blames some items is a [*bnb.ItemError].
func New[T any](items []T, m metric.Metric[T], b bnb.Builder) (*Index[T], error) {
	return create(items, nil, len(items), m, b)
}

// create is New for items with the given ascending ids, all below nextID.
func create[T any](items []T, ids []int, nextID int, m metric.Metric[T], b bnb.Builder) (*Index[T], error) {
	r, err := newRecipe(m, b)
	if err != nil {
		return nil, err
	}
	p, err := r.build(items, ids, nil)
	if err != nil {
		return nil, err
	}
	return newIndex(r, &state[T]{parts: []part[T]{p}, nextID: nextID}), nil
}

// WithMetric returns a new index of the same items and ids under another metric.
func (x *Index[T]) WithMetric(m metric.Metric[T], b bnb.Builder) (*Index[T], error) {
	st := x.state.Load()
	items, ids := gather(st.parts, st.tail)
	return create(items, ids, st.nextID, m, b)
}

// Snapshot returns, in constant time, a read-only index that later writes do not change.
func (x *Index[T]) Snapshot() *Index[T] {
	frozen := &Index[T]{recipe: x.recipe, upkeep: x.upkeep, readOnly: true}
	frozen.state.Store(x.state.Load())
	return frozen
}

// Metric returns the index's metric.
func (x *Index[T]) Metric() metric.Metric[T] { return x.metric }

// Len returns the number of items.
func (x *Index[T]) Len() int { return x.state.Load().len() }

// Item returns the item with an id, which must not be changed, if there is one.
func (x *Index[T]) Item(id int) (item T, ok bool) {
	st := x.state.Load()
	switch p, slot := st.find(id); {
	case slot < 0:
		return item, false
	case p == len(st.parts):
		return st.tail.items[slot], true
	default:
		return st.parts[p].store.Item(slot), true
	}
}

// All yields the items that the index holds now, in order of their ids.
func (x *Index[T]) All() iter.Seq2[int, T] {
	st := x.state.Load()
	return merge(st.parts, st.tail)
}

// Structure describes the structure that holds most of the items.
func (x *Index[T]) Structure() string {
	return drive.Describe(x.state.Load().parts[0].Hierarchy)
}
