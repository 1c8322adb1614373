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
	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/hooks"
	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/metric"
)

type tuning struct {
	block, hits int // the most queries and results of a batch, for each core
	crowd       int // an item with more neighbours than this is in a crowd
	sampling    int // one item in so many looks for crowds
	spare       int // the fewest closest pairs that a sample keeps
	buildPrice  int // indexing an item costs about as much as finding so many
}

// limits is a variable so that tests can cross them with small inputs.
var limits = tuning{block: 1024, hits: 1 << 19, crowd: 128, sampling: 32, spare: 256, buildPrice: 16}

func blockSize() int { return limits.block * parallel.Workers() }

// blocks is the job with a task for each block of the ids.
func blocks(ids []int, size int, task func(ctx context.Context, ids []int, put func(Pair) bool) error) job {
	// A batch uses all cores, so it is enough to run one while another is read.
	return job{ceil.Div(len(ids), size), 2, func(ctx context.Context, i int, put func(Pair) bool) error {
		return task(ctx, ids[i*size:min((i+1)*size, len(ids))], put)
	}}
}

// A search finds the neighbours in one index of items of another, or of the same.
type search[T any] struct {
	from, in *index.Index[T]
	query    index.Query
}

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

// each visits, in order, the neighbours of some items.
func (s search[T]) each(ctx context.Context, ids []int, visit func(id int, hits []bnb.Hit)) error {
	return s.limited(ctx, ids, limits.hits/limits.block, visit)
}

// limited bounds its memory by asking for at most limit neighbours of each item.
// The items that have more are asked again, fewer at a time.
func (s search[T]) limited(ctx context.Context, ids []int, limit int, visit func(id int, hits []bnb.Hit)) error {
	batch, most := s, min(hooks.Goal(s.query).K, s.in.Len())
	if limit < most {
		batch.query = s.query.Nearest(limit)
	}
	cut := func(hits []bnb.Hit) bool { return len(hits) == limit && limit < most }
	room := spareAnswers.Get().(*[][]bnb.Hit)
	defer spareAnswers.Put(room)
	for ids := range slices.Chunk(ids, max(limits.hits/limit, 1)*parallel.Workers()) {
		*room = slices.Grow((*room)[:0], len(ids))
		answers := (*room)[:len(ids)]
		err := batch.unordered(ctx, ids, func(i int, hits []bnb.Hit) { answers[i] = append(answers[i][:0], hits...) })
		if err != nil {
			return err
		}
		var crowded []int
		for i, hits := range answers {
			if cut(hits) {
				crowded = append(crowded, ids[i])
			}
		}
		// The answers that are whole go between those that the crowded items get.
		next := -1
		upToCrowded := func() {
			for next++; next < len(ids) && !cut(answers[next]); next++ {
				visit(ids[next], answers[next])
			}
		}
		if upToCrowded(); crowded == nil {
			continue
		}
		err = s.limited(ctx, crowded, int(min(32*int64(limit), int64(most))), func(id int, hits []bnb.Hit) {
			visit(id, hits)
			upToCrowded()
		})
		if err != nil {
			return err
		}
	}
	return nil
}

var spareAnswers = sync.Pool{New: func() any { return new([][]bnb.Hit) }}

// unordered is [index.Index.Each] for the items with some ids.
func (s search[T]) unordered(ctx context.Context, ids []int, visit func(i int, hits []bnb.Hit)) error {
	items := make([]T, len(ids))
	for i, id := range ids {
		items[i], _ = s.from.Item(id)
	}
	err := s.in.Each(ctx, items, s.query, visit)
	if e, ok := errors.AsType[*index.QueryError](err); ok {
		err = fmt.Errorf("searching from item %d: %w", ids[e.Query], e.Err)
	}
	return err
}

// check returns the error of a bad query, which a join of no items would not meet.
func check[T any](ctx context.Context, x *index.Index[T], query index.Query) error {
	return cmp.Or(x.Each(ctx, nil, query, nil), ctx.Err())
}

func symmetric[T any](x *index.Index[T]) bool { return metric.TraitsOf(x.Metric()).Symmetric }

// widen adds to a distance, or to the sum of two, what rounding may take from it.
func widen[T any](x *index.Index[T], d float64) float64 {
	return d + hooks.Of(x).Slack(4*math.Abs(d))
}
