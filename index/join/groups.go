package join

import (
	"context"
	"iter"
	"slices"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/hooks"
	"github.com/nearby-go/nearby/internal/interrupt"
	"github.com/nearby-go/nearby/internal/progress"
)

// Groups yields the groups of near-duplicates: the connected components, of two
// items or more, of the pairs within the radius. A group's ids ascend, and groups
// are ordered by their first ids. Under an asymmetric function, either direction
// links two items.
//
// It does not visit all the pairs among copies, or in a crowd of near-duplicates.
func Groups[T any](ctx context.Context, x *index.Index[T], radius float64, options ...Option) iter.Seq2[[]int, error] {
	x = x.Snapshot()
	return sequence(func(yield func([]int, error) bool) error {
		if err := check(ctx, x, index.Within(radius)); err != nil {
			return err
		}
		g, err := interrupt.Call(ctx, func() (*grouper[T], error) {
			return &grouper[T]{forest: newForest(x.IDs()), ctx: ctx, radius: radius, all: x, removed: make([]bool, x.Len())}, nil
		})
		if err != nil {
			return err
		}
		if err := g.link(meterOf(options)); err != nil {
			return err
		}
		groups, err := interrupt.Call(ctx, func() (iter.Seq[[]int], error) { return g.groups(), nil })
		if err != nil {
			return err
		}
		return yieldAll(ctx, groups, yield)
	})
}

// A grouper takes the copies and the crowds out, and joins what is left.
type grouper[T any] struct {
	forest
	ctx       context.Context
	radius    float64
	all, rest *index.Index[T] // rest holds at least the items that are not removed
	removed   []bool          // by place: the item's links are known, or soon will be
	waste     int             // how often rest has found an item that is removed
}

func (g *grouper[T]) link(meter progress.Meter) (err error) {
	if err := g.removeCopies(); err != nil {
		return err
	}
	if m := g.all.Metric(); !symmetric(g.all) {
		g.all, err = scanUnder(g.ctx, g.all, func(a, b T) float64 { return min(m.Distance(a, b), m.Distance(b, a)) })
		if err != nil {
			return err
		}
	}
	g.rest = g.all
	if err := g.rebuild(); err != nil {
		return err
	}
	if err := g.removeCrowds(meter.Span(0, 0.1)); err != nil {
		return err
	}
	if err := g.rebuild(); err != nil {
		return err
	}
	for p, err := range Pairs(g.ctx, g.rest, g.radius, Progress(meter.Span(0.1, 1))) {
		if err != nil {
			return err
		}
		g.union(p.Left, p.Right)
	}
	return nil
}

// removeCopies leaves the first of each item's copies to find the links of them all.
func (g *grouper[T]) removeCopies() error {
	for ids := range hooks.Of(g.all).Copies() {
		if err := g.ctx.Err(); err != nil {
			return err
		}
		item, _ := g.all.Item(ids[0])
		if g.all.Metric().Distance(item, item) <= g.radius { // which only a metric promises
			for _, id := range ids[1:] {
				g.remove(id, ids[0])
			}
		}
	}
	return nil
}

// remove takes out an item that is in the group of another.
func (g *grouper[T]) remove(id, other int) {
	g.union(id, other)
	g.removed[g.ids.place(id)] = true
}

func (g *grouper[T]) isRemoved(id int) bool { return g.removed[g.ids.place(id)] }

// rebuild drops the removed items from rest.
func (g *grouper[T]) rebuild() (err error) {
	if !slices.Contains(g.removed, true) {
		return nil
	}
	g.waste = 0
	if left := g.ids.without(g.removed); len(left) < g.rest.Len() {
		g.rest, err = subset(g.ctx, g.all, left)
	}
	return err
}
