package join

import (
	"context"
	"iter"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/hooks"
	"github.com/nearby-go/nearby/internal/interrupt"
)

// Pairs yields each pair of items within the radius once, with the lower id on
// the left. The order depends on the index's structure, but not on the number of cores.
func Pairs[T any](ctx context.Context, x *index.Index[T], radius float64, options ...Option) iter.Seq2[Pair, error] {
	x = x.Snapshot()
	return sequence(func(yield func(Pair, error) bool) error {
		if err := check(ctx, x, index.Within(radius)); err != nil {
			return err
		}
		own, err := interrupt.Call(ctx, func() (own selfJoin, _ error) {
			own.tasks, own.rest = hooks.Of(x).SelfJoin(radius)
			return own, nil
		})
		if err != nil {
			return err
		}
		meter := meterOf(options)
		share := 1 - float64(len(own.rest))/float64(max(x.Len(), 1))
		if err := own.job().run(ctx, meter.Span(0, share), yield); err != nil {
			return err
		}
		return pairsOf(x, own.rest, radius).run(ctx, meter.Span(share, 1), yield)
	})
}

// A selfJoin is the tasks of a structure's own join, and the ids that they know nothing of.
type selfJoin struct {
	tasks []iter.Seq[bnb.Pair]
	rest  []int
}

func (s selfJoin) job() job {
	return shortTasks(len(s.tasks), func(ctx context.Context, i int, put func(Pair) bool) error {
		s.tasks[i](func(p bnb.Pair) bool {
			if p.A == p.B { // no pair, but a chance to stop
				return ctx.Err() == nil
			}
			return put(Pair{p.A, p.B, p.Distance})
		})
		return nil
	})
}

// A block measures its own pairs both ways, so pairsOf keeps its blocks small.
const (
	minBlocks    = 8   // then at most an eighth of the pairs are measured twice
	minBlock     = 128 // smaller batches cost a structure more than they save
	minScanBlock = 16  // a scan measures every pair, and saves more
)

// pairsOf is the job of finding the pairs that hold any of some items. Where both
// of a pair search, it is for the one with the lower id to report.
func pairsOf[T any](x *index.Index[T], searchers []int, radius float64) job {
	all := len(searchers) == x.Len()
	searches := func(id int) bool {
		_, found := slices.BinarySearch(searchers, id)
		return found
	}
	least := minScanBlock
	if hasTriangles(x) {
		least = minBlock
	}
	size := min(max(len(searchers)/minBlocks, least), blockSize())
	return blocks(searchers, size, func(ctx context.Context, ids []int, put func(Pair) bool) error {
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
