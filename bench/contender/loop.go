package main

import (
	"encoding/gob"
	"io"
	"math"
	"slices"

	"github.com/nearby-go/nearby/bench/protocol"
	"github.com/nearby-go/nearby/index"
)

// A loop is what one writes without an index. It is also the oracle.
type loop[T any] struct {
	distance func(a, b T) float64
	items    []T
	dead     []bool
	passages []passage // nil until a search asks about them
}

func newLoop[T any](w *workload[T], g *protocol.Greeting) contender {
	g.Name = "plain loop"
	l := lister[T]{workload: w, writes: map[string]float64{}}
	s := &loop[T]{distance: w.metric.Distance, items: append(make([]T, 0, len(w.base)+1000), w.base...), dead: make([]bool, len(w.base))}
	return func(r protocol.Request) protocol.Reply {
		switch r.Mode {
		case "insert", "update", "delete":
			return l.written(r, s, s.searcher(r))
		case "save", "load":
			save := func(w io.Writer) error { return gob.NewEncoder(w).Encode(s.items) }
			return l.saved(r, save, func(file io.Reader) func(*index.Result[T], T) {
				loaded := loop[T]{distance: s.distance, dead: s.dead}
				check(gob.NewDecoder(file).Decode(&loaded.items))
				return loaded.searcher(r)
			})
		}
		return l.listed(r, s.searcher(r))
	}
}

func (s *loop[T]) searcher(r protocol.Request) func(*index.Result[T], T) {
	k, radius := int(r.Arg), math.Inf(1)
	if r.Kind == "within" {
		k, radius = math.MaxInt, r.Arg
	}
	nearest := r.Kind == "nearest"
	skip := s.skipper(r.Mode)
	first, step := 0, 1
	if r.Mode == "among" {
		first, step = chosen, tenants
	}
	return func(into *index.Result[T], q T) {
		hits := into.Neighbors[:0]
		for id := first; id < len(s.items); id += step {
			if skip != nil {
				id = skip(id, len(s.items))
			}
			if id == len(s.items) || s.dead[id] {
				continue
			}
			d := s.distance(q, s.items[id])
			if d > radius || len(hits) == k && d >= hits[k-1].Distance {
				continue
			}
			hits = hits[:min(len(hits), k-1)]
			at := len(hits)
			for nearest && at > 0 && hits[at-1].Distance > d {
				at--
			}
			hits = slices.Insert(hits, at, index.Neighbor[T]{ID: id, Item: s.items[id], Distance: d})
		}
		if !nearest {
			sortHits(hits)
		}
		into.Neighbors = hits
	}
}

// skipper returns the function that finds the next id that passes a mode's filter, or nil if it has none.
// Each is a loop of its own, so that it is as tight as one written for that filter.
func (s *loop[T]) skipper(mode string) func(id, end int) int {
	switch mode {
	case "filtered":
		return func(id, end int) int {
			for id < end && !passes(id) {
				id++
			}
			return id
		}
	case "where":
		for len(s.passages) < len(s.items) {
			s.passages = append(s.passages, passageOf(len(s.passages)))
		}
		return func(id, end int) int {
			for id < end && !s.passages[id].passes() {
				id++
			}
			return id
		}
	}
	return nil
}

func (s *loop[T]) Insert(item T) (int, error) {
	s.items, s.dead = append(s.items, item), append(s.dead, false)
	return len(s.items) - 1, nil
}

func (s *loop[T]) Update(id int, item T) error { s.items[id] = item; return nil }

func (s *loop[T]) Delete(id int) error { s.dead[id] = true; return nil }
