package index

import (
	"context"
	"fmt"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
)

// A Result is the answer to a query, with the work that it took.
type Result[T any] struct {
	Neighbors []Neighbor[T]
	Exact     bool // false if the query's recall, epsilon or budget may have cost a neighbour
	bnb.Stats
}

// Nearest returns the k items nearest to q.
func (x *Index[T]) Nearest(q T, k int) ([]Neighbor[T], error) { return x.Search(q, Nearest(k)) }

// Within returns the items at a distance of at most radius from q.
func (x *Index[T]) Within(q T, radius float64) ([]Neighbor[T], error) {
	return x.Search(q, Within(radius))
}

// Search returns the neighbours of q that the query asks for.
func (x *Index[T]) Search(q T, query Query) ([]Neighbor[T], error) {
	var r Result[T]
	_, err := x.search(context.Background(), &r, q, &query)
	return r.Neighbors, err
}

// SearchContext is Search that stops, with the context's error, once the context
// ends. That takes about 20 ms at most, or one call of a metric that is slower.
func (x *Index[T]) SearchContext(ctx context.Context, q T, query Query) ([]Neighbor[T], error) {
	var r Result[T]
	_, err := x.search(ctx, &r, q, &query)
	return r.Neighbors, err
}

// SearchInto is Search with the counters. It reuses the memory of r.Neighbors,
// so that a warm search allocates nothing.
func (x *Index[T]) SearchInto(r *Result[T], q T, query Query) error {
	_, err := x.search(context.Background(), r, q, &query)
	return err
}

// Count returns the number of neighbours that Search would return, without listing them.
func (x *Index[T]) Count(q T, query Query) (int, error) {
	query.goal.Count = true
	return x.search(context.Background(), new(Result[T]), q, &query)
}

func (x *Index[T]) search(ctx context.Context, r *Result[T], q T, query *Query) (count int, err error) {
	r.Neighbors = r.Neighbors[:0]
	r.Exact = false
	r.Stats = bnb.Stats{}
	parts, err := x.prepare(query)
	if err != nil {
		return 0, err
	}
	if err := x.calibrate(ctx, parts, query); err != nil {
		return 0, err
	}
	s := x.searcher()
	if err := s.start(ctx, parts, q, query); err != nil {
		return 0, fmt.Errorf("query: %w", err)
	}
	if s.Run() {
		engine.Sweep(&s.Engine)
	}
	hits, count, err := s.Finish()
	if !query.goal.Count {
		r.Neighbors = appendNeighbors(r.Neighbors, parts, hits)
		r.Exact = s.Exact && err == nil
		r.Stats = bnb.Stats(s.Stats)
	}
	x.searchers.Put(s)
	return count, err
}

// prepare checks a query and returns the parts that it is to search.
func (x *Index[T]) prepare(query *Query) ([]part[T], error) {
	if err := query.check(x.traits.NoTriangle); err != nil {
		return nil, err
	}
	return x.searchable(x.state.Load())
}

// A searcher is the pooled memory of one search.
type searcher[T any] struct {
	engine.Engine
	probes []probe[T] // one for each part
}

func (r *recipe[T]) searcher() *searcher[T] {
	if s, ok := r.searchers.Get().(*searcher[T]); ok {
		return s
	}
	return new(searcher[T])
}

func (s *searcher[T]) start(ctx context.Context, parts []part[T], q T, query *Query) error {
	s.Start(ctx, &query.goal)
	if len(s.probes) != len(parts) {
		probes := make([]probe[T], len(parts)) // so that none keeps a part alive that has gone
		copy(probes, s.probes)
		s.probes = probes
	}
	for i := range parts {
		part, probe := &parts[i], &s.probes[i]
		if probe.space != part.Space {
			probe.Probe, probe.aim = part.newProbe()
			probe.space = part.Space
		}
		if err := probe.aim(q); err != nil {
			return err
		}
		s.Add(&part.Part, probe.Probe)
	}
	return nil
}

func appendNeighbors[T any](dst []Neighbor[T], parts []part[T], hits []bnb.Hit) []Neighbor[T] {
	dst = slices.Grow(dst, len(hits))
	added := dst[len(dst):][:len(hits)]
	for i := range hits {
		h, n := &hits[i], &added[i] // field by field: a composite would take a slow way through the stack
		n.ID = h.ID
		n.Distance = h.Distance
		n.Item = parts[h.Part].store.Item(int(h.Item))
	}
	return dst[:len(dst)+len(hits)]
}
