package bnb

import (
	"fmt"
	"math"
	"slices"
)

// A Search is one query's way through one hierarchy.
type Search struct {
	engine   *Engine
	number   int32 // among the engine's searches
	part     *Part
	probe    Probe
	bulk     BulkProbe // the probe, if it is one
	filtered bool
	deferred float64 // the bound given to Defer, or NaN
	scratch  any
	seen     marks
}

// Radius returns the distance beyond which nothing is wanted any more. It never
// grows, and may be infinite. Prune only on a strictly greater bound: an item at
// exactly this distance may still win a tie.
func (s *Search) Radius() float64 { return s.engine.radius }

// Limit returns the distance up to which an item that is offered still counts. It
// exceeds Radius only in an approximate search.
func (s *Search) Limit() float64 { return s.engine.results.radius }

// Relax returns what Radius would be if the k-th result were this far. The two
// differ only in an approximate search.
func (s *Search) Relax(distance float64) float64 { return s.engine.relax(distance) }

// K returns the number of results wanted, which is math.MaxInt for a range query.
func (s *Search) K() int { return s.engine.results.k }

// Bound returns the lower bound of the node that is being expanded.
// For the root it is -Inf.
func (s *Search) Bound() float64 { return s.engine.bound }

// Probe returns the prepared query.
func (s *Search) Probe() Probe { return s.probe }

// Push schedules a node whose items are all at least bound away.
func (s *Search) Push(n Node, bound float64) {
	if e := s.engine; bound <= e.radius {
		e.frontier.entries = append(e.frontier.entries, entry{bound, n, s.number})
	}
}

// Defer leaves the remaining items, which are all at least bound away, until no
// node is left. Then the engine calls [Sweeper.Sweep] or, failing that, expands [Rest].
func (s *Search) Defer(bound float64) { s.deferred = bound }

// Wants reports whether an item that is at least bound away could be a result.
// It also rules out an item that could at best tie, and would lose on its id.
func (s *Search) Wants(item int, bound float64) bool {
	e := s.engine
	return bound < e.radius || bound == e.radius && e.results.wants(bound, s.part.ID(item))
}

// Scan measures an item, and keeps it if it is a result.
func (s *Search) Scan(item int) {
	if s.Admits(item) {
		s.scan(item)
	}
}

func (s *Search) scan(item int) {
	if d := s.measure(item, s.engine.results.radius); d <= s.engine.results.radius {
		s.keep(item, d)
	}
}

// ScanAll scans some items, in bulk where the probe can. They are kept fastest if given nearest first.
func (s *Search) ScanAll(items []int32) {
	e := s.engine
	if s.bulk == nil || e.goal.Where != nil || int64(len(items)) > s.Budget() {
		for _, item := range items {
			s.Scan(int(item))
		}
		return
	}
	e.distances = slices.Grow(e.distances[:0], len(items))[:len(items)]
	s.bulk.Distances(items, e.distances)
	s.OfferAll(items, e.distances)
}

// Measure returns the distance to an item, such as a pivot, without offering it.
func (s *Search) Measure(item int) float64 { return s.measure(item, math.Inf(1)) }

// Offer keeps an item if it is a result. The distance is the metric's own, to the bit.
func (s *Search) Offer(item int, distance float64) {
	if distance <= s.engine.results.radius && s.Admits(item) {
		s.keep(item, distance)
	}
}

// OfferAll offers items whose distances the hierarchy has just computed, and
// counts those as calls.
func (s *Search) OfferAll(items []int32, distances []float64) {
	e := s.engine
	affordable := int(min(int64(len(items)), s.Budget()))
	r, from := &e.results, len(e.results.hits)
	hits, n := slices.Grow(r.hits, affordable)[:from+affordable], from
	for i, d := range distances[:affordable] {
		switch item := int(items[i]); {
		case d > r.radius && d <= math.MaxFloat64 || !s.Admits(item):
		case !s.part.Space.valid(d):
			s.reject(item, d)
		default:
			h := &hits[n]
			h.Distance, h.ID, h.Part, h.Item = d, s.part.ID(item), s.number, int32(item)
			n++
		}
	}
	if r.hits = hits[:n]; n > from && e.err == nil {
		r.absorb(from)
	}
	e.shrink()
	e.Stats.Calls += int64(affordable)
	s.Spend(len(items) - affordable)
}

// CountAll stands in for offering n admitted items within the radius, if the query wants
// only the number of its results and has the budget. It reports whether it did.
func (s *Search) CountAll(n int) bool {
	r := &s.engine.results
	if !r.counting || int64(n) > s.Budget() {
		return false
	}
	r.counted += n
	return s.Spend(n)
}

// Budget returns the number of distances that the query may still measure. A scan
// that ranks items by their points can keep a small one for the most promising.
func (s *Search) Budget() int64 { return max(s.engine.budget-s.engine.Stats.Calls, 0) }

// Spend counts distances that the hierarchy is about to compute and offer itself.
// If the budget does not cover them, it ends the query and reports false.
func (s *Search) Spend(calls int) bool {
	e := s.engine
	if int64(calls) > s.Budget() {
		e.Exact = false
		e.stop()
		return false
	}
	e.Stats.Calls += int64(calls)
	return true
}

// Forgo records that the hierarchy has left out items for the sake of the budget,
// so that the answer may not be exact.
func (s *Search) Forgo() { s.engine.Exact = false }

// Stats returns the query's counters, for a hierarchy to add work of its own.
func (s *Search) Stats() *Stats { return &s.engine.Stats }

// Fail ends the query with an error.
func (s *Search) Fail(err error) {
	if s.engine.err == nil {
		s.engine.err = err
	}
	s.engine.stop()
}

// Scratch returns working memory that belongs to this search. It starts as the
// zero value and is handed on, as it was left, to later searches of the same hierarchy.
func Scratch[S any](s *Search) *S {
	scratch, ok := s.scratch.(*S)
	if !ok {
		scratch = new(S)
		s.scratch = scratch
	}
	return scratch
}

// measure returns 0 once the query has stopped; the radius is then below any distance.
func (s *Search) measure(item int, limit float64) float64 {
	if !s.Spend(1) {
		return 0
	}
	d := s.probe.Distance(item, limit)
	if !s.part.Space.valid(d) {
		s.reject(item, d)
		return 0
	}
	return d
}

func (s *Search) reject(item int, distance float64) {
	s.Fail(&ItemError{[]int{s.part.ID(item)}, fmt.Errorf("its distance from the query is %w", invalid(distance))})
}

func (s *Search) keep(item int, distance float64) {
	e := s.engine
	e.results.add(Hit{distance, s.part.ID(item), s.number, int32(item)})
	e.shrink()
}
