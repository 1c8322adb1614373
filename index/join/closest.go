package join

import (
	"context"
	"fmt"
	"iter"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/interrupt"
	"github.com/nearby-go/nearby/internal/progress"
)

// Closest yields the n closest pairs of an item of left and one of right, under
// right's metric. They are ordered by Distance, Left and Right, and so are held
// in memory until all are found.
func Closest[T any](ctx context.Context, left, right *index.Index[T], n int, options ...Option) iter.Seq2[Pair, error] {
	return closest(ctx, left.Snapshot(), right.Snapshot(), n, false, meterOf(options))
}

// ClosestPairs is [Closest] within one index. A pair comes once, with the lower id on the left.
func ClosestPairs[T any](ctx context.Context, x *index.Index[T], n int, options ...Option) iter.Seq2[Pair, error] {
	x = x.Snapshot()
	return closest(ctx, x, x, n, true, meterOf(options))
}

const (
	// A share s of the items has a part in about 2s of the best pairs. Keeping
	// sampleMargin·s of them leaves room for chance.
	sampleMargin = 3
	// spareStep multiplies the spare pairs after a sample has misled.
	spareStep = 32
	// closestBlocks is how many blocks make a batch. Their hits are not held, so it can be large.
	closestBlocks = 16
)

func closest[T any](ctx context.Context, left, right *index.Index[T], n int, self bool, meter progress.Meter) iter.Seq2[Pair, error] {
	return sequence(func(yield func(Pair, error) bool) error {
		if n < 0 {
			return fmt.Errorf("the number of pairs is %d, but must not be negative", n)
		}
		c := closestJoin[T]{left: left, right: right, self: self}
		stage := meter.Span(0, 0.9)
		for spare := float64(limits.spare); n > 0; spare *= spareStep {
			if err := c.run(ctx, n, spare, stage); err != nil {
				return err
			}
			if len(c.top.pairs) == n || c.top.last == afterAll {
				break
			}
			stage = nil // progress never falls
		}
		meter.Report(1)
		return yieldAll(ctx, slices.Values(c.top.pairs), yield)
	})
}

// A closestJoin is a search for the closest pairs.
type closestJoin[T any] struct {
	left, right *index.Index[T]
	self        bool // they are one index
	top         topPairs
}

// run searches from each item, as far as the last of the top pairs. The items
// come in rounds, of ever larger random samples, so that radius is never far too long.
//
// The top holds only the samples' likely share of the n best pairs, and some spare.
// If a sample is misleading, it ends up short of n pairs, but those that it has are still the best.
func (c *closestJoin[T]) run(ctx context.Context, n int, spare float64, meter progress.Meter) error {
	samples, err := interrupt.Call(ctx, func() ([][]int, error) { return rounds(c.left.IDs()), nil })
	if err != nil {
		return err
	}
	c.top.reset()
	total := float64(max(c.left.Len(), 1))
	done := 0
	for _, ids := range samples {
		before := float64(done) / total
		done += len(ids)
		share := float64(done) / total
		c.top.size = n
		if size := sampleMargin*share*float64(n) + spare; size < float64(n) {
			c.top.size = int(size)
		}
		if err := blocks(ids, closestBlocks*blockSize(), c.block).run(ctx, meter.Span(before, share), nil); err != nil {
			return err
		}
		if err := c.top.trim(ctx); err != nil {
			return err
		}
	}
	return nil
}

// block searches from some items of left. One that comes after the last pair's
// loses a tie with it, and so need not look at the many items that may tie.
func (c *closestJoin[T]) block(ctx context.Context, ids []int, _ func(Pair) bool) error {
	k, last := c.neighbors(), c.top.limit()
	after, _ := slices.BinarySearch(ids, last.Left+1)
	if err := c.search(ctx, ids[:after], k, last.Distance); err != nil {
		return err
	}
	return c.search(ctx, ids[after:], k, math.Nextafter(last.Distance, math.Inf(-1)))
}

// neighbors returns how many an item needs, to fill the top by itself.
func (c *closestJoin[T]) neighbors() int {
	switch {
	case !c.self:
		return c.top.size
	case symmetric(c.right) && c.top.size < math.MaxInt:
		return c.top.size + 1 // for the item itself
	}
	return math.MaxInt // nearer neighbours with lower ids say nothing of the pairs
}

// search offers the top the k nearest that some items of left find within a radius.
func (c *closestJoin[T]) search(ctx context.Context, ids idList, k int, radius float64) error {
	if len(ids) == 0 || radius < 0 && hasTriangles(c.right) {
		return nil
	}
	settled := make([]bool, len(ids))
	query := index.Nearest(k).Within(radius)
	err := search[T]{c.left, c.right, query}.unordered(ctx, ids, func(i int, hits []bnb.Hit) {
		settled[i] = c.offer(ctx, ids[i], hits, k)
	})
	if err != nil {
		return err
	}
	return c.search(ctx, ids.without(settled), math.MaxInt, min(radius, c.top.limit().Distance))
}

// offer gives the top the pairs of an item and its k nearest, and reports whether those were enough.
func (c *closestJoin[T]) offer(ctx context.Context, id int, hits []bnb.Hit, k int) (enough bool) {
	enough = true
	pairs := make([]Pair, 0, 16) // on the stack
	for _, hit := range hits {
		switch {
		case !c.self || id < hit.ID:
			pairs = append(pairs, Pair{id, hit.ID, hit.Distance})
		case id > hit.ID && k < math.MaxInt && ctx.Err() == nil:
			// This pair is the other item's to find, but shrinks the radius now. If it
			// rounds to more that way, it may have taken the place of a closer pair.
			a, _ := c.left.Item(hit.ID)
			b, _ := c.left.Item(id)
			distance := c.right.Metric().Distance(a, b)
			pairs = append(pairs, Pair{hit.ID, id, distance})
			if distance > hit.Distance && len(hits) == k {
				enough = false
			}
		}
	}
	if len(pairs) > 0 {
		c.top.offer(ctx, pairs)
	}
	return enough
}

// rounds deals the ids at random, but repeatably, into ascending lists. Each is
// about four times as long as the one before, from a few ids up.
func rounds(ids []int) [][]int {
	lists := make([][]int, max(bits.Len(uint(len(ids)))/2, 1))
	longest := len(ids) - len(ids)/5 // three quarters, and room for chance
	for i := range lists {
		lists[i] = make([]int, 0, longest>>(2*i))
	}
	random := rand.NewPCG(1, 2)
	for _, id := range ids {
		i := min(bits.TrailingZeros64(random.Uint64())/2, len(lists)-1)
		lists[i] = append(lists[i], id)
	}
	slices.Reverse(lists)
	return lists
}
