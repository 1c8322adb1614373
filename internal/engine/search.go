package engine

import (
	"cmp"
	"fmt"
	"math"
)

// A Search is one query's way through one hierarchy. The methods that bnb.Search
// repeats have their full contracts there.
type Search struct {
	engine   *Engine
	number   int32 // among the engine's searches
	owner    any   // of the scratch memory
	part     *Part
	probe    Probe
	bulk     BulkProbe // the probe, if it is one
	filtered bool
	deferred float64 // the bound given to Defer, or NaN
	scratch  any
	seen     marks
	lent     *loan
	stopped  func() bool // Stopped, allocated once
}

// Radius returns the distance beyond which nothing is wanted any more.
func (s *Search) Radius() float64 { return s.engine.radius }

// Limit returns the distance up to which an item that is offered still counts. It
// exceeds Radius only in an approximate search.
func (s *Search) Limit() float64 { return s.engine.results.radius }

// Relax returns what Radius would be if the k-th result were this far. The two
// differ only in an approximate search.
func (s *Search) Relax(distance float64) float64 { return s.engine.relax(distance) }

// K returns the number of results wanted, which is math.MaxInt for a range query.
func (s *Search) K() int { return s.engine.results.k }

// LowerItemWins reports whether ties go to the lower item, as they do unless an item's
// first copy may not be admitted. If not, a hierarchy that picks the top k by itself
// must offer all that tie with the last.
func (s *Search) LowerItemWins() bool { return !s.filtered || s.part.Copies == nil }

// Bound returns the lower bound of the node that is being expanded.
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
func (s *Search) Wants(item int, bound float64) bool {
	if bound != s.engine.radius {
		return bound < s.engine.radius
	}
	return s.winsTie(item)
}

// winsTie is kept out of Wants, so that that is inlined.
//
//go:noinline
func (s *Search) winsTie(item int) bool {
	return s.engine.results.wants(s.engine.radius, s.part.FirstID(item))
}

// Measure returns the distance to an item without offering it.
func (s *Search) Measure(item int) float64 { return s.measure(item, math.Inf(1)) }

// MeasureWithin is Measure that may stop early, at any distance above [Search.Limit].
func (s *Search) MeasureWithin(item int) float64 { return s.measure(item, s.Limit()) }

// Budget returns the number of distances that the query may still measure. A scan
// that ranks items by their points can keep a small one for the most promising.
func (s *Search) Budget() int64 { return max(s.engine.budget-s.engine.Stats.Calls, 0) }

// Spend counts distances that the hierarchy is about to compute and offer itself.
// If the budget does not cover them, or the context has ended, it ends the query and reports false.
func (s *Search) Spend(calls int) bool {
	e := s.engine
	if e.ctx != nil {
		e.poll()
	}
	if int64(calls) > s.Budget() {
		e.Exact = false
		e.stop()
		return false
	}
	e.Stats.Calls += int64(calls)
	return true
}

// MarkInexact records that the hierarchy has left out items that could have been results.
func (s *Search) MarkInexact() { s.engine.Exact = false }

// Stats returns the query's counters, for a hierarchy to add work of its own.
func (s *Search) Stats() *Stats { return &s.engine.Stats }

// Stopped reports whether the query has failed, run out of budget or been
// cancelled. The engine asks before each node and each distance. A hierarchy that
// can work for a millisecond without either must ask too; that takes a nanosecond or two.
func (s *Search) Stopped() bool { return s.engine.stopped() }

func (s *Search) lendStopped() {
	slow, ok := s.probe.(SlowProbe)
	if !ok {
		return
	}
	if s.stopped == nil {
		s.stopped = s.Stopped
	}
	slow.StopWith(s.stopped)
}

// Fail ends the query with an error.
func (s *Search) Fail(err error) { s.engine.fail(err) }

// Blame ends the query with a bnb.ItemError that names the ids of some items.
func (s *Search) Blame(err error, items ...int) {
	ids := make([]int, len(items))
	for i, item := range items {
		ids[i] = s.part.FirstID(item)
	}
	s.Fail(s.part.Blame(ids, err))
}

// Scratch returns working memory that belongs to this search.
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
	e := s.engine
	if e.ctx == nil && e.Stats.Calls < e.budget { // spares a call of Spend
		e.Stats.Calls++
	} else if !s.Spend(1) {
		return 0
	}
	d := s.probe.Distance(item, limit)
	if !Valid(d, s.part.Signed) {
		s.reject(item, d)
		return 0
	}
	return d
}

func (s *Search) reject(item int, distance float64) {
	err := fmt.Errorf("its distance from the query is %w", Invalid(distance))
	if explainer, ok := s.probe.(Explainer); ok {
		err = cmp.Or(explainer.Explain(item), err)
	}
	s.Blame(err, item)
}
