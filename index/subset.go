package index

import (
	"context"
	"fmt"
	"slices"

	"github.com/nearby-go/nearby/internal/perm"
)

// IDs returns the ids of the items, ascending.
func (x *Index[T]) IDs() []int {
	st := x.state.Load()
	if st.len() == st.nextID { // none is missing
		return perm.Identity[int](st.nextID)
	}
	ids := make([]int, 0, st.len())
	for id := range merge(st.parts, st.tail) {
		ids = append(ids, id)
	}
	return ids
}

// Subset returns a new index of the items that have these ids, which they keep.
// It has the same metric and builder.
func (x *Index[T]) Subset(ids []int) (*Index[T], error) { return x.subset(context.Background(), ids) }

func (x *Index[T]) subset(ctx context.Context, ids []int) (*Index[T], error) {
	x = x.Snapshot()
	ids = slices.Compact(slices.Sorted(slices.Values(ids)))
	items := make([]T, len(ids))
	for i, id := range ids {
		var ok bool
		items[i], ok = x.Item(id)
		if !ok {
			return nil, fmt.Errorf("id %d: %w", id, ErrNotFound)
		}
	}
	st := x.state.Load()
	r := &recipe[T]{metric: x.metric, traits: x.traits, builder: x.builder}
	p, err := r.buildContext(ctx, items, ids, st.parts[0].Space)
	if err != nil {
		return nil, err
	}
	return newIndex(r, &state[T]{parts: []part[T]{p}, nextID: st.nextID}), nil
}
