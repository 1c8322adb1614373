package join

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"sync"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/progress"
	"github.com/nearby-go/nearby/metric"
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

func closest[T any](ctx context.Context, left, right *index.Index[T], n int, self bool, meter progress.Meter) iter.Seq2[Pair, error] {
	return sequence(func(yield func(Pair, error) bool) error {
		if n < 0 {
			return fmt.Errorf("the number of pairs is %d, but must not be negative", n)
		}
		c := contest[T]{left: left, right: right, self: self, traits: metric.TraitsOf(right.Metric())}
		for spare, stage := float64(limits.spare), meter.Span(0, 0.9); n > 0; spare, stage = 32*spare, nil {
			if err := c.run(ctx, n, spare, stage); err != nil {
				return err
			}
			if len(c.pairs) == n || c.last == noLimit {
				break
			}
		}
		meter.Report(1)
		return yieldAll(ctx, slices.Values(c.pairs), yield)
	})
}

// A contest is a search for the closest pairs.
type contest[T any] struct {
	left, right *index.Index[T]
	self        bool // they are one index
	traits      metric.Traits[T]
	podium
}

// run searches from each item, as far as the last pair on the podium. The items
// come in rounds, of ever larger random samples, so that radius is never far too long.
//
// A share s of the items has a part in about 2s of the n best pairs, so the podium
// holds only 3s·n and some spare. If a sample is misleading, it ends up short of
// n pairs, but those that it has are still the best.
func (c *contest[T]) run(ctx context.Context, n int, spare float64, meter progress.Meter) error {
	c.pairs, c.last = c.pairs[:0], noLimit
	done, total := 0, float64(max(c.left.Len(), 1))
	for _, round := range rounds(c.left.IDs()) {
		c.size = n
		if size := 3*float64(done+len(round))/total*float64(n) + spare; size < float64(n) {
			c.size = int(size)
		}
		k, stage := c.neighbors(), meter.Span(float64(done)/total, float64(done+len(round))/total)
		err := blocks(round, 16*blockSize(), func(ctx context.Context, ids []int, _ func(Pair) bool) error {
			// An item after the last pair's loses a tie, and so need not look at its many copies.
			last := c.limit()
			after, _ := slices.BinarySearch(ids, last.Left+1)
			if err := c.enter(ctx, ids[:after], k, last.Distance); err != nil {
				return err
			}
			return c.enter(ctx, ids[after:], k, math.Nextafter(last.Distance, math.Inf(-1)))
		}).run(ctx, stage, nil)
		if err != nil {
			return err
		}
		done += len(round)
		c.trim()
	}
	return nil
}

// neighbors returns how many an item needs, to fill the podium by itself.
func (c *contest[T]) neighbors() int {
	switch {
	case !c.self:
		return c.size
	case c.traits.Symmetric && c.size < math.MaxInt:
		return c.size + 1 // for the item itself
	}
	return math.MaxInt // nearer neighbours with lower ids say nothing of the pairs
}

// enter offers the podium the k nearest that some items of left find within a radius.
func (c *contest[T]) enter(ctx context.Context, ids idList, k int, radius float64) error {
	if len(ids) == 0 || radius < 0 && !c.traits.NoTriangle {
		return nil
	}
	done := slices.Repeat([]bool{true}, len(ids))
	err := search[T]{c.left, c.right, index.Nearest(k).Within(radius)}.unordered(ctx, ids, func(i int, hits []bnb.Hit) {
		found := make([]Pair, 0, 16)
		for _, hit := range hits {
			if id := ids[i]; !c.self || id < hit.ID {
				found = append(found, Pair{id, hit.ID, hit.Distance})
			} else if id > hit.ID && k < math.MaxInt {
				// This pair is the other item's to find, but shrinks the radius now. If it
				// rounds to more that way, it may have taken the place of a closer pair.
				a, _ := c.left.Item(hit.ID)
				b, _ := c.left.Item(id)
				d := c.right.Metric().Distance(a, b)
				found, done[i] = append(found, Pair{hit.ID, id, d}), done[i] && (d <= hit.Distance || len(hits) < k)
			}
		}
		if len(found) > 0 {
			c.offer(found)
		}
	})
	if err != nil {
		return err
	}
	return c.enter(ctx, ids.without(done), math.MaxInt, min(radius, c.limit().Distance))
}

// rounds deals the ids at random, but repeatably, into ascending lists. Each is
// about four times as long as the one before, from a few ids up.
func rounds(ids []int) [][]int {
	lists, random := make([][]int, max(bits.Len(uint(len(ids)))/2, 1)), rand.NewPCG(1, 2)
	for i := range lists {
		lists[i] = make([]int, 0, (len(ids)-len(ids)/5)>>(2*i))
	}
	for _, id := range ids {
		i := min(bits.TrailingZeros64(random.Uint64())/2, len(lists)-1)
		lists[i] = append(lists[i], id)
	}
	slices.Reverse(lists)
	return lists
}

// A podium keeps the best pairs, and between trims at most as many again.
type podium struct {
	mutex sync.Mutex
	size  int
	pairs []Pair
	last  Pair // no pair after this is wanted
}

// noLimit comes after every pair.
var noLimit = Pair{math.MaxInt - 1, math.MaxInt, math.Inf(1)}

func (b *podium) limit() Pair {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	return b.last
}

// offer takes some pairs, which it may have already, from any goroutine.
func (b *podium) offer(pairs []Pair) {
	b.mutex.Lock()
	defer b.mutex.Unlock()
	for _, p := range pairs {
		if closer(p, b.last) < 0 {
			b.pairs = append(b.pairs, p)
		}
	}
	if len(b.pairs)/2 >= b.size {
		b.trim()
	}
}

func (b *podium) trim() {
	slices.SortFunc(b.pairs, closer)
	if b.pairs = slices.Compact(b.pairs); len(b.pairs) >= b.size {
		b.pairs, b.last = b.pairs[:b.size], b.pairs[b.size-1]
	}
}

func closer(a, b Pair) int {
	switch {
	case a.Distance < b.Distance:
		return -1
	case a.Distance != b.Distance:
		return 1
	}
	return cmp.Or(cmp.Compare(a.Left, b.Left), cmp.Compare(a.Right, b.Right))
}
