// Package join answers questions about many items at once, under any metric and structure:
//
//   - [Pairs] finds the pairs within a radius, and [Groups] the groups that they link.
//   - [Between] and [Graph] find everyone's neighbours, in another index or in their own.
//   - [Closest] and [ClosestPairs] find the closest pairs.
//   - A [Reverse] finds who has an item as a neighbour.
//
// Each join sees its indexes as they were when it was called, runs on all cores
// while it is iterated, and stops when the loop or the context ends. An error is
// the last thing yielded. A panic in the metric continues in the loop's goroutine.
// Results come in a repeatable order. Items at a distance of +Inf are never a pair.
package join

import (
	"context"
	"iter"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/progress"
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
