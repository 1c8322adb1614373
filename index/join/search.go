package join

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/hooks"
	"github.com/nearby-go/nearby/internal/interrupt"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/trees"
)

// A search finds the neighbours in one index of items of another, or of the same.
type search[T any] struct {
	from, in *index.Index[T]
	query    index.Query
}

// A visitor takes an item's neighbours, which are valid only during the call.
type visitor func(id int, hits []bnb.Hit)

// pairs is the job of pairing some items with those of their neighbours that keep returns.
func (s search[T]) pairs(ids []int, keep func(id int, hits []bnb.Hit) []bnb.Hit) job {
	return blocks(ids, blockSize(), func(ctx context.Context, ids []int, put func(Pair) bool) error {
		return s.each(ctx, ids, func(id int, hits []bnb.Hit) {
			for _, hit := range keep(id, hits) {
				put(Pair{id, hit.ID, hit.Distance})
			}
		})
	})
}

// most returns the most neighbours that an item can have.
func (s search[T]) most() int { return min(hooks.Goal(&s.query).K, s.in.Len()) }

const (
	headroom  = 4  // a batch's quota is so many times the longest answer of the batch before,
	minQuota  = 16 // but no less than this
	quotaStep = 32 // an item that fills its quota is asked again, with so many times more
	longShare = 8  // if more than one answer in so many is long, asking twice costs more than small batches
)

// each visits, in order, the neighbours of some items.
//
// To bound its memory, a batch asks for at most a quota of neighbours of each
// item. Where answers are short the quota falls, so batches grow to fill many cores.
// Where many are long it rises, to twice the longest.
func (s search[T]) each(ctx context.Context, ids []int, visit visitor) error {
	room := spareAnswers.Get().(*answers)
	defer spareAnswers.Put(room)
	for quota := limits.quota; len(ids) > 0; {
		quota = min(quota, s.most())
		batch := ids[:min(batchSize(quota), len(ids))]
		ids = ids[len(batch):]
		longest, long := 0, 0
		err := s.batch(ctx, batch, quota, room, func(id int, hits []bnb.Hit) {
			longest = max(longest, len(hits))
			if len(hits) >= limits.quota {
				long++
			}
			visit(id, hits)
		})
		if err != nil {
			return err
		}
		quota = min(max(headroom*min(longest, limits.quota), minQuota), limits.quota)
		if long > len(batch)/longShare {
			quota = longest + min(longest, s.most()-longest)
		}
	}
	return nil
}

func batchSize(quota int) int { return max(limits.hits/max(quota, 1), 1) }

// answers holds the neighbours of a batch's items.
type answers struct {
	lists [][]bnb.Hit
	cut   []bool // the item has filled its quota, and may have more
}

var spareAnswers = sync.Pool{New: func() any { return new(answers) }}

// reset makes room for n lists. It keeps their memory, unless that has outgrown a batch.
func (a *answers) reset(n int) {
	held := 0
	for _, list := range a.lists {
		held += cap(list)
	}
	if held > limits.hits {
		clear(a.lists)
	}
	if n > len(a.lists) {
		a.lists = append(a.lists, make([][]bnb.Hit, n-len(a.lists))...)
	}
	a.cut = append(a.cut[:0], make([]bool, n)...)
}

// batch is each for as many items as fit in memory with a quota.
func (s search[T]) batch(ctx context.Context, ids []int, quota int, a *answers, visit visitor) error {
	limited := s
	mayCut := quota < s.most()
	if mayCut {
		limited.query = s.query.Nearest(quota)
	}
	a.reset(len(ids))
	err := limited.unordered(ctx, ids, func(i int, hits []bnb.Hit) {
		if mayCut && len(hits) == quota {
			a.cut[i] = true
		} else {
			a.lists[i] = append(a.lists[i][:0], hits...)
		}
	})
	if err != nil {
		return err
	}
	var again []int
	for i, cut := range a.cut {
		if cut {
			again = append(again, ids[i])
		}
	}

	// The answers that are whole go between those of the items that are asked again.
	next := 0
	visitWhole := func() {
		for ; next < len(ids) && !a.cut[next]; next++ {
			visit(ids[next], a.lists[next])
		}
		next++
	}
	visitWhole()
	if again == nil {
		return nil
	}
	larger := int(min(quotaStep*int64(quota), int64(s.most())))
	room := spareAnswers.Get().(*answers)
	defer spareAnswers.Put(room)
	for ids := range slices.Chunk(again, batchSize(larger)) {
		err := s.batch(ctx, ids, larger, room, func(id int, hits []bnb.Hit) {
			visit(id, hits)
			visitWhole()
		})
		if err != nil {
			return err
		}
	}
	return nil
}

// unordered is [index.Index.Each] for the items with some ids.
func (s search[T]) unordered(ctx context.Context, ids []int, visit func(i int, hits []bnb.Hit)) error {
	items := make([]T, len(ids))
	for i, id := range ids {
		items[i], _ = s.from.Item(id)
	}
	err := s.in.Each(ctx, items, s.query, visit)
	if e, ok := errors.AsType[*index.QueryError](err); ok {
		return fmt.Errorf("searching from item %d: %w", ids[e.Query], e.Err)
	}
	return err
}

// check returns the error of a bad query, which a join of no items would not meet.
func check[T any](ctx context.Context, x *index.Index[T], query index.Query) error {
	return cmp.Or(x.Each(ctx, nil, query, nil), ctx.Err())
}

// subset is [index.Index.Subset] under a context.
func subset[T any](ctx context.Context, x *index.Index[T], ids []int) (*index.Index[T], error) {
	some, err := hooks.Of(x).Subset(ctx, ids)
	return some.(*index.Index[T]), err
}

// scanUnder returns an index of the same items and ids that scans them under any function.
func scanUnder[T any](ctx context.Context, x *index.Index[T], distance func(a, b T) float64) (*index.Index[T], error) {
	return interrupt.Call(ctx, func() (*index.Index[T], error) {
		return x.WithMetric(metric.NonMetric(distance), trees.Linear{})
	})
}

func symmetric[T any](x *index.Index[T]) bool { return metric.TraitsOf(x.Metric()).Symmetric }

func hasTriangles[T any](x *index.Index[T]) bool { return !metric.TraitsOf(x.Metric()).NoTriangle }

// widen adds to a distance, or to the sum of two, what rounding may take from it.
// The distances on both sides of the inequality add up to less than four times as much.
func widen[T any](x *index.Index[T], d float64) float64 {
	return d + hooks.Of(x).Slack(4*math.Abs(d))
}
