package join

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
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

// closest searches from each item, as far as the n-th best pair so far. In a
// shuffled order that radius soon nears its final value.
func closest[T any](ctx context.Context, left, right *index.Index[T], n int, self bool, progress meter) iter.Seq2[Pair, error] {
	k := n
	switch {
	case self && !symmetric(right):
		k = math.MaxInt // nearer neighbours with lower ids say nothing of the pairs
	case self && n < math.MaxInt:
		k++
	}
	negative := metric.TraitsOf(right.Metric()).NoTriangle
	return sequence(func(yield func(Pair, error) bool) error {
		switch {
		case n < 0:
			return fmt.Errorf("the number of pairs is %d, but must not be negative", n)
		case n == 0:
			return nil
		}
		best := podium{n: n, last: Pair{math.MaxInt - 1, math.MaxInt, math.Inf(1)}}
		from := func(ids []int, radius float64) error {
			if len(ids) == 0 || radius < 0 && !negative {
				return nil
			}
			return search(ctx, right, ids, left, index.Nearest(k).Within(radius), func(id int, hits []bnb.Hit) {
				for i := range hits {
					if hit := &hits[i]; !self || id < hit.ID {
						best.add(Pair{id, hit.ID, hit.Distance})
					} else if hit.ID < id && best.wants(Pair{hit.ID, id, hit.Distance}) {
						// This pair is the other item's to find, but shrinks the radius now.
						item, _ := left.Item(id)
						other, _ := left.Item(hit.ID)
						best.add(Pair{hit.ID, id, right.Metric().Distance(other, item)})
					}
				}
			})
		}
		for ids := range growingBlocks(shuffled(left), progress) {
			// An item after the last pair's loses a tie, and so need not look at its many copies.
			last := best.last
			slices.Sort(ids)
			after, _ := slices.BinarySearch(ids, last.Left+1)
			if err := from(ids[:after], last.Distance); err != nil {
				return err
			}
			if err := from(ids[after:], math.Nextafter(last.Distance, math.Inf(-1))); err != nil {
				return err
			}
		}
		best.trim()
		for _, p := range best.pairs {
			if !yield(p, nil) {
				break
			}
		}
		return nil
	})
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
