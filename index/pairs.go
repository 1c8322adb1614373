package index

import (
	"iter"
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
)

// This file has what package join needs to know of an index and a query.

// K returns the most neighbours that the query asks for: math.MaxInt if any number will do.
func (q Query) K() int { return q.goal.K }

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
	if !ok || p.dead > 0 || st.len() > p.Space.Len || g.Where != nil || g.Radius != math.Inf(1) || !query.exact() {
		return nil
	}
	return grapher.Graph(g.K)
}
