package index

import (
	"iter"
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/hooks"
)

func init() {
	hooks.Of = func(x any) hooks.Index { return x.(interface{ inside() hooks.Index }).inside() }
	hooks.Goal = func(query any) engine.Goal { return query.(Query).goal }
}

// inside implements [hooks.Index].
type inside[T any] struct{ *Index[T] }

func (x *Index[T]) inside() hooks.Index { return inside[T]{x} }

func (x inside[T]) Slack(total float64) (slack float64) {
	parts := x.state.Load().parts
	for i := range parts {
		slack = max(slack, parts[i].Space.Slack(total))
	}
	return slack
}

func (x inside[T]) SelfJoin(radius float64) (tasks []iter.Seq[bnb.Pair], rest []int) {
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
					if (pair.A == pair.B || p.alive(pair.A) && p.alive(pair.B)) && !yield(bnb.Pair{A: p.ID(pair.A), B: p.ID(pair.B), Distance: pair.Distance}) {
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

func (x inside[T]) SelfGraph(g engine.Goal) []iter.Seq2[int, []bnb.Hit] {
	st := x.state.Load()
	p := &st.parts[0]
	grapher, ok := p.Hierarchy.(bnb.Grapher)
	if !ok || p.dead > 0 || st.len() > p.Space.Len || g.Where != nil || g.Radius != math.Inf(1) || !g.Exact() {
		return nil
	}
	return grapher.Graph(g.K)
}
