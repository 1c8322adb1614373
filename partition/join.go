package partition

import (
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/index/join"
	"github.com/nearby-go/nearby/trees"
)

// A Pair is the ids of two rows, and the distance from the left to the right.
type Pair[K ID] struct {
	Left, Right K
	Distance    float64
}

// Join emits the pairs of some cells. It takes all the blocks of one cell, in the order
// of their kinds, and then those of the next. It does not keep a block's data.
//
// No pair comes twice, from one cell or from two. For the k nearest, each cell that a left
// row visits gives up to k pairs, and the first k of them all are the answer.
func (p *Plan[K, T]) Join(ctx context.Context, blocks iter.Seq2[Block, error], emit func(Pair[K]) error) error {
	q := p.Question
	eachPairOnce := q.Self && q.K == 0
	return p.eachCell(blocks, func(c *cell[K, T], from records[K, T], as role) error {
		if as == resident || len(from.ids) == 0 {
			return nil
		}
		if as == both && q.mutual() { // on a triangle's diagonal, where all residents visit
			return c.pairs(ctx, emit)
		}
		return c.neighbours(ctx, from, func(i, _ int, pair Pair[K]) error {
			backwards := eachPairOnce && pair.Left > pair.Right
			if backwards && !q.mutual() || p.NeedsReach() && pair.Distance > from.reaches[i] {
				return nil
			}
			if backwards {
				pair.Left, pair.Right = pair.Right, pair.Left
			}
			return emit(pair)
		})
	})
}

// Reach is the first pass of a plan that [Plan.NeedsReach]. It takes blocks as [Plan.Join]
// does, and emits new ones for that. A row's k-th nearest in its own cell is no
// nearer than its k-th nearest of all, so it need not visit a region beyond that distance.
func (p *Plan[K, T]) Reach(ctx context.Context, blocks iter.Seq2[Block, error], emit func(Block) error) error {
	if !p.NeedsReach() {
		return errors.New("the plan needs no first pass")
	}
	r := p.newRouter(emit)
	err := p.eachCell(blocks, func(c *cell[K, T], from records[K, T], as role) error {
		reaches := slices.Repeat([]float64{p.Question.Radius}, len(from.ids))
		if as != resident {
			err := c.neighbours(ctx, from, func(i, rank int, pair Pair[K]) error {
				if int64(rank) == p.Question.K {
					reaches[i] = pair.Distance
				}
				return nil
			})
			if err != nil {
				return err
			}
		}
		for i, id := range from.ids {
			if err := r.route(record[K, T]{id, from.items[i], reaches[i]}, as, false); err != nil {
				return err
			}
		}
		return ctx.Err()
	})
	if err != nil {
		return err
	}
	return r.flush()
}

// pairs emits the pairs among the residents.
func (c *cell[K, T]) pairs(ctx context.Context, emit func(Pair[K]) error) error {
	for pair, err := range join.Pairs(ctx, c.index, c.plan.Question.Radius) {
		if err != nil {
			return err
		}
		if err := emit(Pair[K]{c.ids[pair.Left], c.ids[pair.Right], pair.Distance}); err != nil {
			return err
		}
	}
	return nil
}

// neighbours visits the residents that each record finds, other than itself.
// It gives the record's place in the list, and the neighbour's rank from 1.
func (c *cell[K, T]) neighbours(ctx context.Context, from records[K, T], visit func(i, rank int, pair Pair[K]) error) error {
	q := c.plan.Question
	query := index.Within(q.Radius)
	if q.K > 0 && q.Self {
		query = query.Nearest(int(q.K) + 1)
	} else if q.K > 0 {
		query = query.Nearest(int(q.K))
	}
	batches := from.footprint()/(visitorRoom(c.plan.Memory)+1) + 1
	batch := len(from.ids)/int(batches) + 1
	for first := 0; first < len(from.ids); first += batch {
		end := min(first+batch, len(from.ids))
		searchers, err := index.New(from.items[first:end], c.plan.metric, trees.Linear{})
		if err != nil {
			return blame(err, from.ids[first:])
		}
		last, rank := -1, 0
		for found, err := range join.Between(ctx, searchers, c.index, query) {
			if err != nil {
				return err
			}
			i := first + found.Left
			pair := Pair[K]{from.ids[i], c.ids[found.Right], found.Distance}
			if i != last {
				last = i
				rank = 0
			}
			if q.Self && pair.Left == pair.Right || q.K > 0 && int64(rank) == q.K {
				continue
			}
			rank++
			if err := visit(i, rank, pair); err != nil {
				return err
			}
		}
	}
	return nil
}
