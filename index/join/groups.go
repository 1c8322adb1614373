package join

import (
	"cmp"
	"context"
	"iter"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/progress"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/trees"
)

// Groups yields the groups of near-duplicates: the connected components, of two
// items or more, of the pairs within the radius. A group's ids ascend, and groups
// are ordered by their first ids. Under an asymmetric function, either direction
// links two items.
//
// It does not visit all the pairs in a crowd, such as many copies of one item.
func Groups[T any](ctx context.Context, x *index.Index[T], radius float64, options ...Option) iter.Seq2[[]int, error] {
	x = x.Snapshot()
	return sequence(func(yield func([]int, error) bool) error {
		g := grouper[T]{ctx: ctx, radius: radius, all: x, forest: newForest(x.IDs()), gone: make([]bool, x.Len())}
		if err := g.link(meterOf(options)); err != nil {
			return err
		}
		return yieldAll(ctx, g.groups(), yield)
	})
}

// A grouper takes the crowds out, and joins what is left.
type grouper[T any] struct {
	forest
	ctx       context.Context
	radius    float64
	all, rest *index.Index[T] // rest holds at least the items that are not gone
	gone      []bool          // by place: the item's links are known, or soon will be
	patience  int             // the neighbours that the sample may yet find before crowds matter
	waste     int             // how often rest has found an item that is gone
}

func (g *grouper[T]) link(meter progress.Meter) (err error) {
	if err := check(g.ctx, g.all, index.Within(g.radius)); err != nil {
		return err
	}
	if m := g.all.Metric(); !symmetric(g.all) {
		either := metric.NonMetric(func(a, b T) float64 { return min(m.Distance(a, b), m.Distance(b, a)) })
		if g.all, err = g.all.WithMetric(either, trees.Linear{}); err != nil {
			return err
		}
	}
	g.rest = g.all

	// The larger a crowd, the sooner it is met, and so the smaller the batch that meets it.
	random, sample := rand.New(rand.NewPCG(1, 2)), len(g.ids)/limits.sampling
	g.patience = sample * limits.crowd
	for drawn := 0; drawn < sample; {
		ids := make([]int, min(3*drawn+1, sample-drawn, blockSize()))
		for i := range ids {
			ids[i] = g.ids[random.IntN(len(g.ids))]
		}
		if err := g.explore(slices.DeleteFunc(ids, g.isGone)); err != nil {
			return err
		}
		drawn += len(ids)
		meter.Span(0, 0.1).Report(float64(drawn) / float64(sample))
		// Crowds that matter hold over 11√n of n items, so 2√n draws are enough to rule them out.
		if drawn/4 > len(g.ids)/drawn && g.patience > (sample-drawn/2)*limits.crowd {
			break
		}
	}
	if err := g.shrink(); err != nil {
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

// explore takes out the crowds that some items are in. Joining is faster than
// that, unless the sample shows that the average item is in a crowd.
func (g *grouper[T]) explore(ids []int) error {
	var crowded []int
	err := g.search(ids, func(id int, hits []bnb.Hit) {
		if g.patience -= min(len(hits), g.patience); g.patience == 0 && len(hits) > limits.crowd {
			crowded = append(crowded, id)
		}
	})
	for _, id := range crowded {
		if err == nil && !g.isGone(id) {
			err = cmp.Or(g.flood(id), g.ctx.Err())
		}
	}
	return err
}

// flood takes out the crowd around an item. All that it takes are in one group,
// so only their links to the rest matter.
func (g *grouper[T]) flood(seed int) error {
	waiting, err := g.takeBall(seed)
	for size := 1; len(waiting) > 0 && err == nil; {
		// The latest finds lie farthest out, and reach the most that is new.
		from := max(len(waiting)-size, 0)
		ids, found := slices.Clone(waiting[from:]), 0
		waiting = waiting[:from]
		err = g.search(ids, func(_ int, hits []bnb.Hit) {
			found += len(hits)
			for i := range hits {
				if id := hits[i].ID; !g.isGone(id) {
					if g.union(seed, id); len(hits) > limits.crowd {
						g.gone[g.ids.place(id)], waiting = true, append(waiting, id)
					}
				}
			}
		})
		size = max(min(2*len(ids), blockSize(), len(ids)*blockSize()*8/(found+1)), 1)
	}
	return err
}

// takeBall takes out the seed's neighbours, and returns those that may have other links.
func (g *grouper[T]) takeBall(seed int) (open []int, err error) {
	item, _ := g.all.Item(seed)
	ball, err := g.rest.Within(item, g.radius)
	if err != nil || len(ball) == 0 {
		return nil, err
	}
	// If nothing outside the ball is nearer to the seed than gap, an item at d
	// from the seed is at least gap - d from it all.
	gap, triangle := math.Inf(-1), !metric.TraitsOf(g.all.Metric()).NoTriangle
	if triangle {
		gap = widen(g.all, widen(g.all, g.radius+ball[len(ball)-1].Distance))
		beyond, err := g.rest.Within(item, gap)
		if err != nil {
			return nil, err
		}
		if len(beyond) > len(ball) {
			gap = beyond[len(ball)].Distance
		}
	}
	for _, hit := range ball {
		if !g.isGone(hit.ID) {
			g.union(seed, hit.ID)
			g.gone[g.ids.place(hit.ID)] = true
			// A copy has the seed's own links, however narrow the gap.
			if widen(g.all, g.radius+hit.Distance) >= gap && (!triangle || hit.Distance > 0 || !reflect.DeepEqual(hit.Item, item)) {
				open = append(open, hit.ID)
			}
		}
	}
	return open, nil
}

// search visits the neighbours of some items in rest. It first rebuilds that,
// once the items that are gone have cost as much as a build.
func (g *grouper[T]) search(ids []int, visit func(id int, hits []bnb.Hit)) error {
	if g.waste/limits.buildPrice > g.rest.Len() {
		if err := g.shrink(); err != nil {
			return err
		}
	}
	return search[T]{g.all, g.rest, index.Within(g.radius)}.each(g.ctx, ids, func(id int, hits []bnb.Hit) {
		for i := range hits {
			if g.isGone(hits[i].ID) {
				g.waste++
			}
		}
		visit(id, hits)
	})
}

func (g *grouper[T]) shrink() (err error) {
	if !slices.Contains(g.gone, true) {
		return nil
	}
	if left := g.ids.without(g.gone); len(left) < g.rest.Len() {
		g.rest, err = g.all.Subset(left)
	}
	g.waste = 0
	return err
}

func (g *grouper[T]) isGone(id int) bool { return g.gone[g.ids.place(id)] }
