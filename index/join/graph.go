package join

import (
	"context"
	"iter"
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/hooks"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/interrupt"
	"github.com/nearby-go/nearby/internal/progress"
)

// Graph pairs each item with the other items that the query finds for it: under
// index.Nearest(k), the k-nearest graph. An item is left out by its id, so its
// copies stay. Pairs are ordered by Left, Distance and Right.
func Graph[T any](ctx context.Context, x *index.Index[T], query index.Query, options ...Option) iter.Seq2[Pair, error] {
	x = x.Snapshot()
	return sequence(func(yield func(Pair, error) bool) error {
		if err := check(ctx, x, query); err != nil {
			return err
		}
		g, err := interrupt.Call(ctx, func() (*selfGraph, error) { return newSelfGraph(x, query), nil })
		if err != nil {
			return err
		}
		if g == nil {
			return others(x, x.IDs(), query).run(ctx, meterOf(options), yield)
		}
		searchFrom := func(ids []int) job { return others(x, ids, query) }
		if err := g.fill(ctx, searchFrom, meterOf(options)); err != nil {
			return err
		}
		return g.yieldEdges(ctx, yield)
	})
}

// others is the job of finding the neighbours of some items, other than themselves.
func others[T any](x *index.Index[T], ids []int, query index.Query) job {
	goal := hooks.Goal(&query)
	k := goal.K
	if 0 < k && k < math.MaxInt {
		goal.K++ // as each item finds itself
		goal.FromItem = true
	}
	return search[T]{x, x, query}.pairs(ids, func(id int, hits []bnb.Hit) []bnb.Hit {
		hits = slices.DeleteFunc(hits, func(hit bnb.Hit) bool { return hit.ID == id })
		return hits[:min(k, len(hits))]
	})
}

// maxEdges is the size of the largest graph to keep in memory: 256 MB.
const maxEdges = 1 << 24

// A selfGraph puts in order what the tasks of a [bnb.Grapher] find.
type selfGraph struct {
	tasks   []iter.Seq2[int, []bnb.Hit]
	ids     idList
	k       int
	edges   []edge // room for k, at each place of the ids
	settled []bool // a task has yielded the item
}

type edge struct {
	right    int
	distance float64
}

// noEdge ends the edges of an item that has fewer than k, since the others are at +Inf.
var noEdge = edge{right: -1}

// room returns the room for the edges of the item at a place.
func (g *selfGraph) room(place int) []edge { return g.edges[place*g.k:][:g.k] }

// newSelfGraph returns nil if the structure has no method of its own for the query.
func newSelfGraph[T any](x *index.Index[T], query index.Query) *selfGraph {
	goal, n := *hooks.Goal(&query), x.Len()
	if goal.K == 0 || goal.K >= n || n > maxEdges/goal.K {
		return nil
	}
	tasks := hooks.Of(x).SelfGraph(goal)
	if tasks == nil {
		return nil
	}
	return &selfGraph{
		tasks:   tasks,
		ids:     x.IDs(),
		k:       goal.K,
		edges:   huge.Make[edge](n * goal.K),
		settled: make([]bool, n),
	}
}

// fill runs the tasks, and then searches from the items that they have left out.
func (g *selfGraph) fill(ctx context.Context, searchFrom func(ids []int) job, meter progress.Meter) error {
	if err := shortTasks(len(g.tasks), g.runTask).run(ctx, meter.Span(0, 0.5), nil); err != nil {
		return err
	}
	rest := g.ids.without(g.settled)
	for _, id := range rest {
		g.room(g.ids.place(id))[0] = noEdge
	}
	left := -1
	var free []edge // of left
	return searchFrom(rest).run(ctx, meter.Span(0.5, 1), func(p Pair, _ error) bool {
		if p.Left != left {
			left = p.Left
			free = g.room(g.ids.place(left))
		}
		free[0] = edge{p.Right, p.Distance}
		free = free[1:]
		if len(free) > 0 {
			free[0] = noEdge
		}
		return true
	})
}

func (g *selfGraph) runTask(ctx context.Context, i int, _ func(Pair) bool) error {
	hasGaps := g.ids[len(g.ids)-1] >= len(g.ids)
	for place, hits := range g.tasks[i] {
		edges := g.room(place)
		for j, hit := range hits {
			if hasGaps {
				hit.ID = g.ids[hit.ID]
			}
			edges[j] = edge{hit.ID, hit.Distance}
		}
		if len(hits) < len(edges) {
			edges[len(hits)] = noEdge
		}
		g.settled[place] = true
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (g *selfGraph) yieldEdges(ctx context.Context, yield func(Pair, error) bool) error {
	for place, id := range g.ids {
		for _, e := range g.room(place) {
			if e.right == noEdge.right {
				break
			}
			if !yield(Pair{id, e.right, e.distance}, nil) {
				return nil
			}
		}
		if err := ctx.Err(); err != nil {
			return err
		}
	}
	return nil
}
