package join

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/metric"
)

type tuning struct {
	block, hits int // the most queries and results of a batch, for each core
	crowd       int // an item with more neighbours than this is in a crowd
	sampling    int // one item in 2^sampling looks for crowds
	buildPrice  int // indexing an item costs about as much as finding so many
}

// limits is a variable so that tests can cross them with small inputs.
var limits = tuning{block: 1024, hits: 1 << 19, crowd: 128, sampling: 5, buildPrice: 16}

func block() int { return limits.block * parallel.Workers() }

// blocks is the job with a task for each block of the ids. Even with no ids
// there is one, so that a search checks its query.
func blocks(ids []int, task func(ctx context.Context, ids []int, out *outlet) error) job {
	size := block()
	// A batch uses all cores, so it is enough to run one while another is read.
	return job{max((len(ids)+size-1)/size, 1), 2, func(ctx context.Context, i int, out *outlet) error {
		return task(ctx, ids[i*size:min((i+1)*size, len(ids))], out)
	}}
}

// search visits, in order, the neighbours in x of a block of items of source.
func search[T any](ctx context.Context, x *index.Index[T], ids []int, source *index.Index[T], query index.Query, visit func(id int, hits []bnb.Hit)) error {
	s := searcher[T]{ctx: ctx, x: x, source: source, query: query}
	for id, hits := range s.answers(ids, limits.hits/limits.block) {
		visit(id, hits)
	}
	return s.err
}

type searcher[T any] struct {
	ctx       context.Context
	x, source *index.Index[T]
	query     index.Query
	err       error
}

// answers bounds its memory by asking for at most limit neighbours of each item.
// The items that have more are asked again, fewer at a time.
func (s *searcher[T]) answers(ids []int, limit int) iter.Seq2[int, []bnb.Hit] {
	return func(yield func(int, []bnb.Hit) bool) {
		query := s.query
		if limit < min(query.K(), s.x.Len()) {
			query = query.Nearest(limit)
		}
		cut := func(hits []bnb.Hit) bool { return len(hits) == query.K() && len(hits) < s.query.K() }
		answers := s.batch(ids, query)
		var crowded []int
		for i, hits := range answers {
			if cut(hits) {
				crowded = append(crowded, ids[i])
			}
		}
		var again func() (int, []bnb.Hit, bool)
		if crowded != nil {
			var stop func()
			again, stop = iter.Pull2(s.longAnswers(crowded, min(32*min(limit, s.x.Len()/32+1), s.query.K())))
			defer stop()
		}
		for i, hits := range answers {
			if cut(hits) {
				_, hits, _ = again()
			}
			if s.err != nil || !yield(ids[i], hits) {
				return
			}
		}
	}
}

func (s *searcher[T]) longAnswers(ids []int, limit int) iter.Seq2[int, []bnb.Hit] {
	return func(yield func(int, []bnb.Hit) bool) {
		for some := range slices.Chunk(ids, max(limits.hits/limit, 1)*parallel.Workers()) {
			for id, hits := range s.answers(some, limit) {
				if !yield(id, hits) {
					return
				}
			}
			if s.err != nil {
				return
			}
		}
	}
}

func (s *searcher[T]) batch(ids []int, query index.Query) (answers [][]bnb.Hit) {
	items := make([]T, len(ids))
	for i, id := range ids {
		items[i], _ = s.source.Item(id)
	}
	answers = make([][]bnb.Hit, len(ids))
	s.err = s.x.Each(s.ctx, items, query, func(i int, hits []bnb.Hit) { answers[i] = slices.Clone(hits) })
	if e, ok := errors.AsType[*index.QueryError](s.err); ok {
		s.err = fmt.Errorf("searching from item %d: %w", ids[e.Query], e.Err)
	}
	return answers
}

// check returns the error of a bad query.
func check[T any](ctx context.Context, x *index.Index[T], query index.Query) error {
	_, err := x.Batch(ctx, nil, query)
	return errors.Join(err, ctx.Err())
}

// rounds deals the ids at random, but repeatably, into ascending lists. The last
// has about half of them, the one before a quarter, and so on down to one or none.
func rounds(ids []int) [][]int {
	lists, random := make([][]int, 64), rand.NewPCG(1, 2)
	for i := range lists {
		lists[i] = make([]int, 0, (len(ids)+len(ids)/16)>>(64-i))
	}
	for _, id := range ids {
		i := 63 - bits.TrailingZeros64(random.Uint64()|1<<63)
		lists[i] = append(lists[i], id)
	}
	return lists
}

func symmetric[T any](x *index.Index[T]) bool { return metric.TraitsOf(x.Metric()).Symmetric }

// widen adds to a distance, or to the sum of two, what rounding may take from it.
func widen[T any](x *index.Index[T], d float64) float64 {
	return d + x.Slack(4*math.Abs(d))
}
