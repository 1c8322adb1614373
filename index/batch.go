package index

import (
	"context"
	"fmt"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/parallel"
)

// tileSize is the most queries that share one sweep.
const tileSize = 256

// A QueryError blames one query of a batch.
type QueryError struct {
	Query int // its position in the batch
	Err   error
}

func (e *QueryError) Error() string { return fmt.Sprintf("query %d: %v", e.Query, e.Err) }

func (e *QueryError) Unwrap() error { return e.Err }

// Batch returns what Search would for each of the queries, all on one state of
// the index. It uses all cores, and stops when ctx ends.
func (x *Index[T]) Batch(ctx context.Context, queries []T, query Query) ([][]Neighbor[T], error) {
	parts, err := x.prepare(&query)
	if err != nil {
		return nil, err
	}
	b := batch[T]{x.recipe, parts, queries, &query, make([][]Neighbor[T], len(queries))}
	workers := parallel.Workers()
	// Equal tiles, and the same number for each worker.
	tiles := (len(queries) + workers*tileSize - 1) / (workers * tileSize) * workers
	err = parallel.For(ctx, workers, tiles, func(_, i int) error {
		size := (len(queries) + tiles - 1) / tiles
		return b.answer(ctx, i*size, min((i+1)*size, len(queries)))
	})
	if err != nil {
		return nil, err
	}
	return b.answers, nil
}

type batch[T any] struct {
	*recipe[T]
	parts   []part[T]
	queries []T
	query   *Query
	answers [][]Neighbor[T]
}

// answer runs a tile of queries. Those that end in a sweep wait for each other.
func (b *batch[T]) answer(ctx context.Context, from, to int) error {
	var (
		waiting []*searcher[T]
		engines []*bnb.Engine
		numbers []int
		room    []Neighbor[T] // short answers share an allocation
	)
	finish := func(s *searcher[T], i int) error {
		hits, _, err := s.Finish()
		if err != nil {
			return &QueryError{i, err}
		}
		if cap(room) < len(hits) {
			room = make([]Neighbor[T], 0, max(len(hits), min(len(hits)*(to-i), 1024)))
		}
		if len(hits) > 0 {
			room = appendNeighbors(room, b.parts, hits)
			b.answers[i], room = slices.Clip(room), room[len(room):]
		}
		return nil
	}
	s := b.searcher()
	for i := from; i < to; i++ {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.start(b.parts, b.queries[i], b.query); err != nil {
			return &QueryError{i, err}
		}
		if s.Run() {
			waiting, engines, numbers = append(waiting, s), append(engines, &s.Engine), append(numbers, i)
			s = b.searcher()
		} else if err := finish(s, i); err != nil {
			return err
		}
	}
	if len(waiting) > 0 {
		s.tile = bnb.Sweep(engines, s.tile)
	}
	for i, s := range waiting {
		if err := finish(s, numbers[i]); err != nil {
			return err
		}
		b.searchers.Put(s)
	}
	b.searchers.Put(s)
	return nil
}
