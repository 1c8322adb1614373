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
	hooks.Goal = func(query any) *engine.Goal { return &query.(*Query).goal }
}

// inside implements [hooks.Index].
type inside[T any] struct{ *Index[T] }

func (x *Index[T]) inside() hooks.Index { return inside[T]{x} }

func (x inside[T]) RebuildInline() {
	x.upkeep.Lock()
	defer x.upkeep.Unlock()
	x.upkeep.inline = true
}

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
	// A pair of slots may run the other way than the pair of their items.
	if joiner, ok := p.Hierarchy.(bnb.Joiner); ok && (p.Copies == nil || x.traits.Symmetric) {
		tasks = joiner.Join(radius)
	}
	if tasks == nil {
		return nil, x.IDs()
	}
	if p.Copies != nil {
		tasks = pairsOfSlots(p.Space, p.Copies, tasks, radius)
	}
	if p.IDs != nil || p.Dead != nil {
		tasks = slices.Clone(tasks)
		for i, task := range tasks {
			tasks[i] = p.pairsOfIDs(task)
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
	if !ok || len(p.died) > 0 || st.len() > p.Slots() || g.Where != nil || g.Radius != math.Inf(1) || !g.Exact() {
		return nil
	}
	if p.Copies == nil {
		return grapher.Graph(g.K)
	}
	if g.K >= p.Items {
		return nil
	}
	tasks := slices.Clone(grapher.Graph(g.K))
	for i, task := range tasks {
		tasks[i] = graphOfSlots(p.Space, p.Copies, task, g.K)
	}
	return tasks
}

// pairsOfIDs turns a task that pairs slots into one that pairs the live ids.
func (p *part[T]) pairsOfIDs(task iter.Seq[bnb.Pair]) iter.Seq[bnb.Pair] {
	return func(yield func(bnb.Pair) bool) {
		task(func(pair bnb.Pair) bool {
			if !p.alive(pair.A) || !p.alive(pair.B) {
				return yield(bnb.Pair{})
			}
			return yield(bnb.Pair{A: p.ID(pair.A), B: p.ID(pair.B), Distance: pair.Distance})
		})
	}
}

func (x inside[T]) Copies() iter.Seq[[]int] {
	parts := x.state.Load().parts
	return func(yield func([]int) bool) {
		var ids []int
		for i := range parts {
			p := &parts[i]
			if p.Copies == nil {
				continue
			}
			for item := range p.Items {
				ids = ids[:0]
				for _, slot := range p.Copies.Of(item) {
					if p.alive(int(slot)) {
						ids = append(ids, p.ID(int(slot)))
					}
				}
				if len(ids) > 1 && !yield(ids) {
					return
				}
			}
		}
	}
}
