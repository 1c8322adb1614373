// Package join answers questions about many items at once: the pairs within a
// radius, everyone's nearest neighbours, the closest pairs, groups of
// near-duplicates and reverse neighbours. It works under any metric and structure.
//
// Each join sees its indexes as they were when it was called, runs on all cores
// while it is iterated, and stops when the loop or the context ends. An error is
// the last thing yielded. A panic in the metric continues in the loop's goroutine.
// Results come in a repeatable order.
package join

import (
	"context"
	"iter"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/hooks"
	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/internal/progress"
	"github.com/nearby-go/nearby/metric"
)

// A Pair is the ids of two items, and the distance from the left to the right.
type Pair struct {
	Left, Right int
	Distance    float64
}

// An Option adjusts a join.
type Option struct{ meter progress.Meter }

// Progress has a join report the share of its work that is done, rising to 1.
// The calls come from the caller's goroutine.
func Progress(report func(done float64)) Option { return Option{report} }

func meterOf(options []Option) (meter progress.Meter) {
	for _, option := range options {
		meter = option.meter
	}
	return meter
}

// Between pairs each item of left with the neighbours that the query finds for it
// in right, under right's metric. Pairs are ordered by Left, Distance and Right.
func Between[T any](ctx context.Context, left, right *index.Index[T], query index.Query, options ...Option) iter.Seq2[Pair, error] {
	left, right = left.Snapshot(), right.Snapshot()
	return sequence(func(yield func(Pair, error) bool) error {
		if err := check(ctx, right, query); err != nil {
			return err
		}
		all := func(_ int, hits []bnb.Hit) []bnb.Hit { return hits }
		return search[T]{left, right, query}.pairs(left.IDs(), all).run(ctx, meterOf(options), yield)
	})
}

// Pairs yields each pair of items within the radius once, with the lower id on
// the left. The order depends on the index's structure, but not on the number of cores.
func Pairs[T any](ctx context.Context, x *index.Index[T], radius float64, options ...Option) iter.Seq2[Pair, error] {
	x = x.Snapshot()
	return sequence(func(yield func(Pair, error) bool) error {
		if err := check(ctx, x, index.Within(radius)); err != nil {
			return err
		}
		own, rest := hooks.Of(x).SelfJoin(radius)
		meter, share := meterOf(options), 1-float64(len(rest))/float64(max(x.Len(), 1))
		err := job{len(own), 4 * parallel.Workers(), func(ctx context.Context, i int, put func(Pair) bool) error {
			own[i](func(p bnb.Pair) bool {
				if p.A == p.B { // no pair, but a chance to stop
					return ctx.Err() == nil
				}
				return put(Pair{p.A, p.B, p.Distance})
			})
			return nil
		}}.run(ctx, meter.Span(0, share), yield)
		if err != nil {
			return err
		}
		return pairsOf(x, rest, radius).run(ctx, meter.Span(share, 1), yield)
	})
}

// pairsOf is the job of finding the pairs that hold any of some items. Where both
// of a pair search, it is for the one with the lower id to report.
func pairsOf[T any](x *index.Index[T], searchers []int, radius float64) job {
	all := len(searchers) == x.Len()
	searches := func(id int) bool {
		_, found := slices.BinarySearch(searchers, id)
		return found
	}
	// A block measures its own pairs both ways, which matters most in a scan.
	least := 128
	if metric.TraitsOf(x.Metric()).NoTriangle {
		least = 16
	}
	return blocks(searchers, min(blockSize(), max(len(searchers)/8, least)), func(ctx context.Context, ids []int, put func(Pair) bool) error {
		query := index.Within(radius)
		if first := ids[0]; all && first > searchers[0] { // earlier blocks have found their pairs
			query = query.Where(func(id int) bool { return id > first })
		}
		return search[T]{x, x, query}.each(ctx, ids, func(id int, hits []bnb.Hit) {
			for _, hit := range hits {
				if hit.ID > id || !all && !searches(hit.ID) {
					put(Pair{min(id, hit.ID), max(id, hit.ID), hit.Distance})
				}
			}
		})
	})
}
