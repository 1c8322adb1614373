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
	"github.com/nearby-go/nearby/internal/parallel"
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
		if k := hooks.Goal(query).K; 0 < k && k < x.Len() && x.Len() <= maxEdges/k {
			if own := hooks.Of(x).SelfGraph(hooks.Goal(query)); own != nil {
				return tabulate(ctx, x, k, own, meterOf(options), yield)
			}
		}
		return others(x, x.IDs(), query).run(ctx, meterOf(options), yield)
	})
}

// others is the job of finding the neighbours of some items, other than themselves.
func others[T any](x *index.Index[T], ids []int, query index.Query) job {
	k := hooks.Goal(query).K
	if 0 < k && k < math.MaxInt {
		query = query.Nearest(k + 1)
	}
	return search[T]{x, x, query}.pairs(ids, func(id int, hits []bnb.Hit) []bnb.Hit {
		hits = slices.DeleteFunc(hits, func(hit bnb.Hit) bool { return hit.ID == id })
		return hits[:min(k, len(hits))]
	})
}

// maxEdges is the size of the largest graph to keep in memory.
const maxEdges = 1 << 24

// tabulate puts what a structure's own tasks find in order, and searches for what they leave out.
func tabulate[T any](ctx context.Context, x *index.Index[T], k int, own []iter.Seq2[int, []bnb.Hit], meter progress.Meter, yield func(Pair, error) bool) error {
	type edge struct {
		right    int
		distance float64
	}
	ids, edges, found := idList(x.IDs()), huge.Make[edge](x.Len()*k), make([]bool, x.Len())
	renumber := ids[len(ids)-1] >= len(ids)
	err := job{len(own), 4 * parallel.Workers(), func(_ context.Context, i int, _ func(Pair) bool) error {
		for item, hits := range own[i] {
			for j, hit := range hits {
				if renumber {
					hit.ID = ids[hit.ID]
				}
				edges[item*k+j] = edge{hit.ID, hit.Distance}
			}
			found[item] = true
		}
		return nil
	}}.run(ctx, meter.Span(0, 0.5), nil)
	if err != nil {
		return err
	}
	rest, n := ids.without(found), 0
	err = others(x, rest, index.Nearest(k)).run(ctx, meter.Span(0.5, 1), func(p Pair, _ error) bool {
		edges[ids.place(p.Left)*k+n%k] = edge{p.Right, p.Distance}
		n++
		return true
	})
	for item := 0; item < len(ids) && err == nil; item++ {
		for _, e := range edges[item*k:][:k] {
			if !yield(Pair{ids[item], e.right, e.distance}, nil) {
				return nil
			}
		}
		err = ctx.Err()
	}
	return err
}
