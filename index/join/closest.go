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

// closest searches from each item, as far as the n-th best pair so far. The items
// come in rounds, of ever larger random samples, so that radius is never far too long.
func closest[T any](ctx context.Context, left, right *index.Index[T], n int, self bool, meter progress.Meter) iter.Seq2[Pair, error] {
	k, m := n, right.Metric()
	traits := metric.TraitsOf(m)
	switch {
	case self && !traits.Symmetric:
		k = math.MaxInt // nearer neighbours with lower ids say nothing of the pairs
	case self && n < math.MaxInt:
		k++
	}
	return sequence(func(yield func(Pair, error) bool) error {
		switch {
		case n < 0:
			return fmt.Errorf("the number of pairs is %d, but must not be negative", n)
		case n == 0:
			return nil
		}
		best := podium{n: n, last: Pair{math.MaxInt - 1, math.MaxInt, math.Inf(1)}}
		keep := func(p Pair, _ error) bool {
			if !self || p.Left < p.Right {
				best.add(p)
			} else if p.Left > p.Right && traits.Symmetric && best.wants(Pair{p.Right, p.Left, p.Distance}) {
				// This pair is the other item's to find, but shrinks the radius now.
				a, _ := left.Item(p.Right)
				b, _ := left.Item(p.Left)
				best.add(Pair{p.Right, p.Left, m.Distance(a, b)})
			}
			return true
		}
		done := 0
		from := func(ids []int, radius float64) error {
			stage := meter.Span(float64(done)/float64(left.Len()), float64(done+len(ids))/float64(left.Len()))
			if done += len(ids); len(ids) == 0 || radius < 0 && !traits.NoTriangle {
				return nil
			}
			return across(left, ids, right, index.Nearest(k).Within(radius)).run(ctx, stage, keep)
		}
		for _, ids := range rounds(left.IDs()) {
			// An item after the last pair's loses a tie, and so need not look at its many copies.
			last := best.last
			after, _ := slices.BinarySearch(ids, last.Left+1)
			if err := from(ids[:after], last.Distance); err != nil {
				return err
			}
			if err := from(ids[after:], math.Nextafter(last.Distance, math.Inf(-1))); err != nil {
				return err
			}
			best.trim()
		}
		meter.Report(1)
		for _, p := range best.pairs {
			if !yield(p, nil) {
				break
			}
		}
		return nil
	})
}

// rounds deals the ids at random, but repeatably, into ascending lists. The last
// has about half of them, the one before a quarter, and so on down to one or none.
func rounds(ids []int) [][]int {
	lists, random := make([][]int, bits.Len(uint(len(ids)))), rand.NewPCG(1, 2)
	for i := range lists {
		lists[i] = make([]int, 0, (len(ids)+len(ids)/16)>>i/2)
	}
	for _, id := range ids {
		i := min(bits.TrailingZeros64(random.Uint64()), len(lists)-1)
		lists[i] = append(lists[i], id)
	}
	slices.Reverse(lists)
	return lists
}

// A podium keeps the n best pairs, and at most as many again.
type podium struct {
	n     int
	pairs []Pair
	kept  int  // by the last trim
	last  Pair // no pair after this is among the best
}

func (b *podium) wants(p Pair) bool { return p.Distance <= b.last.Distance && closer(p, b.last) < 0 }

// add takes a pair, which it may have already.
func (b *podium) add(p Pair) {
	if b.wants(p) {
		if b.pairs = append(b.pairs, p); len(b.pairs) >= max(b.n, 2*b.kept) {
			b.trim()
		}
	}
}

func (b *podium) trim() {
	slices.SortFunc(b.pairs, closer)
	if b.pairs = slices.Compact(b.pairs); len(b.pairs) >= b.n {
		b.pairs, b.last = b.pairs[:b.n], b.pairs[b.n-1]
	}
	b.kept = len(b.pairs)
}

func closer(a, b Pair) int {
	if a.Distance != b.Distance {
		return cmp.Compare(a.Distance, b.Distance)
	}
	return cmp.Or(cmp.Compare(a.Left, b.Left), cmp.Compare(a.Right, b.Right))
}
