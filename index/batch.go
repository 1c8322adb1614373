package index

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/parallel"
)

const (
	// tileSize is the most queries that share one sweep.
	tileSize = 256
	// sharedRoom is the most neighbours in an allocation that answers share, and so that one answer keeps alive.
	sharedRoom = 4096
)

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
	parts = x.narrow(ctx, parts, len(queries), &query)
	answers := make([][]Neighbor[T], len(queries))
	err = x.batch(ctx, parts, queries, &query, func(numbers []int) func(int, []bnb.Hit) {
		for _, i := range numbers {
			answers[i] = nil // fetches them all at once
		}
		var room []Neighbor[T] // short answers share an allocation
		left := len(numbers)
		return func(i int, hits []bnb.Hit) {
			if len(hits) == 0 {
				return
			}
			if cap(room) < len(hits) {
				room = make([]Neighbor[T], 0, max(len(hits), min(len(hits)*left, sharedRoom)))
			}
			room = appendNeighbors(room, parts, hits)
			answers[i] = slices.Clip(room)
			room = room[len(room):]
			left--
		}
	})
	if err != nil {
		return nil, err
	}
	return answers, nil
}

// Each is Batch without the lists. It calls visit with the ids and distances
// for each query, from many goroutines and in any order. The hits are valid only during the call.
func (x *Index[T]) Each(ctx context.Context, queries []T, query Query, visit func(i int, hits []bnb.Hit)) error {
	parts, err := x.prepare(&query)
	if err != nil {
		return err
	}
	return x.batch(ctx, x.narrow(ctx, parts, len(queries), &query), queries, &query, func([]int) func(int, []bnb.Hit) { return visit })
}

// batch cuts the queries into equal tiles, the same number for each core, and
// gives the hits of each tile to a new visitor.
func (r *recipe[T]) batch(ctx context.Context, parts []part[T], queries []T, query *Query, visitor func(numbers []int) func(int, []bnb.Hit)) error {
	if len(queries) > 0 {
		if err := r.calibrate(ctx, parts, query); err != nil {
			return err
		}
	}
	n, workers := len(queries), parallel.Workers()
	order := parts[0].tour(queries)
	tiles := ceil.Div(n, workers*tileSize) * workers
	return parallel.For(ctx, workers, tiles, func(_, i int) error {
		size := ceil.Div(n, tiles)
		from, to := min(i*size, n), min((i+1)*size, n)
		some, numbers := queries[from:to], countFrom(from, to-from)
		if order != nil {
			for j, query := range order[from:to] {
				numbers[j] = int(query)
			}
			some = fetch(queries, numbers)
		}
		return r.tile(ctx, parts, some, numbers, query, visitor(numbers))
	})
}

// tile runs some queries, which have these numbers in their batch. Those that end in a sweep wait for each other.
func (r *recipe[T]) tile(ctx context.Context, parts []part[T], queries []T, numbers []int, query *Query, visit func(int, []bnb.Hit)) error {
	var (
		waiting []*searcher[T]
		engines []*engine.Engine
		delayed []int
	)
	finish := func(s *searcher[T], i int) error {
		hits, _, err := s.Finish()
		if err != nil {
			return cmp.Or[error](ctx.Err(), &QueryError{i, err})
		}
		visit(i, hits)
		return nil
	}
	s := r.searcher()
	for j, i := range numbers {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := s.start(ctx, parts, queries[j], query); err != nil {
			return &QueryError{i, err}
		}
		if s.Run() {
			waiting = append(waiting, s)
			engines = append(engines, &s.Engine)
			delayed = append(delayed, i)
			s = r.searcher()
		} else if err := finish(s, i); err != nil {
			return err
		}
	}
	if len(waiting) > 0 {
		engine.Sweep(engines...)
	}
	for i, s := range waiting {
		if err := finish(s, delayed[i]); err != nil {
			return err
		}
		r.searchers.Put(s)
	}
	r.searchers.Put(s)
	return nil
}
