package sets

import (
	"context"
	"iter"
	"sync"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/engine"
)

// A joinProbe goes through the items in an order of its index's choice.
type joinProbe interface {
	bnb.Probe
	// aimAtTurn aims at the i-th item, which it returns, and limits searches to the earlier ones.
	aimAtTurn(i int) (item int)
}

// A joiner runs the searches of one task at a time.
type joiner struct {
	engine.Engine
	query joinProbe
}

// taskSearches is enough for a task to dwarf the cost of starting it.
const taskSearches = 128

// selfJoin searches from each item among the earlier ones. It leaves a radius
// that takes in disjoint items, and so about all pairs, to the general loop.
func selfJoin(sp *bnb.Space, h bnb.Hierarchy, radius float64, newProbe func() joinProbe) (tasks []iter.Seq[bnb.Pair]) {
	if radius >= 1 {
		return nil
	}
	part := drive.Part(sp, h)
	goal := engine.Everything()
	goal.Radius = radius
	joiners := &sync.Pool{New: func() any { return &joiner{query: newProbe()} }}
	for from := 0; from < sp.Len; from += taskSearches {
		tasks = append(tasks, func(yield func(bnb.Pair) bool) {
			j := joiners.Get().(*joiner)
			defer joiners.Put(j)
			for i := from; i < min(from+taskSearches, sp.Len); i++ {
				if !j.search(&part, &goal, i, yield) {
					return
				}
			}
		})
	}
	return tasks
}

// search yields the pairs of the i-th item, or else the zero pair, and reports whether to go on.
func (j *joiner) search(part *engine.Part, goal *engine.Goal, i int, yield func(bnb.Pair) bool) bool {
	item := j.query.aimAtTurn(i)
	j.Start(context.Background(), goal)
	j.Add(part, j.query)
	j.Run()
	hits, _, _ := j.Finish() // no distance is invalid
	for _, h := range hits {
		if !yield(bnb.Pair{A: min(item, h.ID), B: max(item, h.ID), Distance: h.Distance}) {
			return false
		}
	}
	return len(hits) > 0 || yield(bnb.Pair{})
}

// Join takes the sets by rank, so that each is compared with the smaller ones.
func (x *inverted) Join(radius float64) []iter.Seq[bnb.Pair] {
	if tasks := x.prefixTasks(radius); tasks != nil {
		return tasks
	}
	return selfJoin(x.space, x, radius, func() joinProbe { return x.joinProbe() })
}

func (x *inverted) joinProbe() *probe {
	p := x.family.newProbe()
	p.byRank = x.items
	return p
}

func (p *probe) aimAtTurn(rank int) (item int) {
	item = int(p.byRank[rank])
	set := p.family.set(item)
	p.reset(len(set))
	for _, token := range set {
		p.add(token)
	}
	p.end = rank
	return item
}

// Join takes the vectors in their own order.
func (x *postings) Join(radius float64) []iter.Seq[bnb.Pair] {
	return selfJoin(x.space, x, radius, func() joinProbe { return x.matrix.newProbe() })
}

func (p *cosineProbe) aimAtTurn(item int) int {
	m := p.matrix
	weights := row(m.weights, m.starts, item)
	p.reset(m.squares[item])
	for i, token := range m.set(item) {
		p.add(token, weights[i])
	}
	p.end = item
	return item
}
