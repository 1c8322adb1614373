package index

import (
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
)

// K returns the most neighbours that the query asks for: math.MaxInt if any number will do.
func (q Query) K() int { return q.goal.K }

// IDs returns the ids of the items, ascending.
func (x *Index[T]) IDs() []int {
	st := x.state.Load()
	ids := make([]int, 0, st.len())
	if cap(ids) == st.nextID { // none is missing
		for id := range st.nextID {
			ids = append(ids, id)
		}
		return ids
	}
	for id := range merge(st.parts, st.tail) {
		ids = append(ids, id)
	}
	return ids
}

// Subset returns a new index of the items that have these ids, which they keep.
// It has the same metric and builder.
func (x *Index[T]) Subset(ids []int) (*Index[T], error) {
	x, ids = x.Snapshot(), slices.Compact(slices.Sorted(slices.Values(ids)))
	items := make([]T, len(ids))
	for i, id := range ids {
		var ok bool
		if items[i], ok = x.Item(id); !ok {
			return nil, fmt.Errorf("id %d: %w", id, ErrNotFound)
		}
	}
	st, subset := x.state.Load(), &Index[T]{recipe: &recipe[T]{metric: x.metric, traits: x.traits, builder: x.builder}}
	p, err := subset.build(items, ids, st.parts[0].Space)
	if err != nil {
		return nil, err
	}
	subset.state.Store(&state[T]{parts: []part[T]{p}, nextID: st.nextID})
	return subset, nil
}

// Slack is [bnb.Space.Slack] for the whole index.
func (x *Index[T]) Slack(total float64) (slack float64) {
	parts := x.state.Load().parts
	for i := range parts {
		slack = max(slack, parts[i].Space.Slack(total))
	}
	return slack
}

// SelfJoin serves package join, which is the way to find pairs. It returns the
// tasks of the [bnb.Joiner] that holds most of the items, if there is one for
// this radius. They yield ids, and know nothing of the items in rest, which ascend.
func (x *Index[T]) SelfJoin(radius float64) (tasks []iter.Seq[bnb.Pair], rest []int) {
	st := x.state.Load()
	p := &st.parts[0]
	if joiner, ok := p.Hierarchy.(bnb.Joiner); ok {
		tasks = joiner.Join(radius)
	}
	if tasks == nil {
		return nil, x.IDs()
	}
	if p.IDs != nil || p.Dead != nil {
		tasks = slices.Clone(tasks)
		for i, task := range tasks {
			tasks[i] = func(yield func(bnb.Pair) bool) {
				for pair := range task {
					if p.alive(pair.A) && p.alive(pair.B) && !yield(bnb.Pair{A: p.ID(pair.A), B: p.ID(pair.B), Distance: pair.Distance}) {
						return
					}
				}
			}
		}
	}
	for id := range merge(st.parts[1:], st.tail) {
		rest = append(rest, id)
	}
	return tasks, rest
}

// SelfGraph serves package join too. It returns the tasks of a [bnb.Grapher] that
// holds exactly the items, if there is one and the query asks for just the k
// nearest. An item's number is its place in [Index.All].
func (x *Index[T]) SelfGraph(query Query) []iter.Seq2[int, []bnb.Hit] {
	st, g := x.state.Load(), &query.goal
	p := &st.parts[0]
	grapher, ok := p.Hierarchy.(bnb.Grapher)
	if !ok || p.dead > 0 || st.len() > p.Space.Len || g.Where != nil || g.Radius != math.Inf(1) || g.Budget != math.MaxInt64 || g.Epsilon != 0 {
		return nil
	}
	return grapher.Graph(g.K)
}
