// Package engine is the one branch-and-bound loop behind every index. It owns
// the order of the visits, the shrinking radius, ties, copies, filters, deleted
// items, budgets, cancellation and counters.
//
// Package bnb shows a hierarchy's author a few methods of [Search]. The built-in
// structures convert a *bnb.Search to a *Search, for free, and get the rest.
package engine

import (
	"context"
	"math"
)

// An Engine runs one query at a time over some parts, which share one frontier
// and one radius. It keeps its memory between queries. Its driver calls
// Start, Add for each part, Run, [Sweep] and Finish.
type Engine struct {
	Stats Stats
	Exact bool // false if the goal's Epsilon or Budget may have cost a result

	goal     Goal
	ctx      context.Context // nil unless it can end
	isInner  bool            // its probes stop with the outer search, which outlasts it
	searches []*Search       // beyond its length lie those of earlier queries
	frontier frontier
	results  results
	radius   float64 // for pruning; below results.radius in an approximate search
	bound    float64 // of the node that is being expanded
	budget   int64
	err      error

	tile      []*Search  // for Sweep
	distances []float64  // for ScanAll
	run       [128]int32 // items on their way to a bulk probe
	copied    [128]int32 // the items of a run of slots
	fetched   int32      // keeps the compiler from dropping the first reads of offerCopies
}

// Start begins a query, which fails with the context's error once that ends.
func (e *Engine) Start(ctx context.Context, goal *Goal) {
	e.goal = *goal
	e.ctx = nil
	if ctx.Done() != nil {
		e.ctx = ctx
	}
	e.budget = goal.Budget
	e.err = nil
	e.Stats = Stats{}
	e.Exact = goal.Epsilon == 0
	e.searches = e.searches[:0]
	e.frontier.reset(goal)
	e.results.reset(goal)
	e.shrink()
}

// Add includes a part in the query. Earlier parts are searched first.
func (e *Engine) Add(part *Part, probe Probe) {
	n := len(e.searches)
	if n == cap(e.searches) {
		e.searches = append(e.searches, nil)
	}
	e.searches = e.searches[:n+1]
	s := e.searches[n]
	if s == nil || s.owner != part.Owner {
		s = &Search{engine: e, number: int32(n), owner: part.Owner}
		e.searches[n] = s
	}
	s.seen.reset()
	s.part = part
	s.probe = probe
	s.bulk, _ = probe.(BulkProbe)
	if e.ctx != nil && !e.isInner {
		s.lendStopped()
	}
	s.deferred = math.NaN()
	s.filtered = part.Dead != nil || e.goal.Where != nil
}

// Search returns the search of the part that was added in a place.
func (e *Engine) Search(part int) *Search { return e.searches[part] }

// Run expands nodes until none is left within the radius, and reports whether
// work is left for [Sweep].
func (e *Engine) Run() (deferred bool) {
	if e.goal.K == 0 {
		return false
	}
	for _, s := range e.searches {
		if among := e.goal.Among; among != nil && among.n <= fewIDs && !s.part.Costly {
			s.scanListed()
		} else {
			e.expand(s, Root, math.Inf(-1))
		}
	}
	for {
		next, ok := e.frontier.pop(e.radius)
		if !ok {
			break
		}
		e.expand(e.searches[next.search], next.node, next.bound)
	}
	for _, s := range e.searches {
		switch bound := s.deferred; {
		case !(bound <= e.radius):
		case s.part.Sweeper != nil:
			deferred = true
		default:
			s.deferred = math.NaN()
			e.expand(s, Rest, bound)
		}
	}
	return deferred
}

func (e *Engine) expand(s *Search, n Node, bound float64) {
	if e.stopped() {
		return
	}
	e.bound = bound
	e.Stats.Nodes++
	s.part.Expand(s, n)
}

// Sweep does the work that some engines, which have all run over the same
// parts, left to their [Sweeper]s.
func Sweep(engines ...*Engine) {
	first := engines[0]
	for part := range first.searches {
		tile := first.tile[:0]
		for _, e := range engines {
			if s := e.searches[part]; s.deferred <= e.radius && !e.stopped() {
				tile = append(tile, s)
			}
		}
		if len(tile) > 0 {
			tile[0].part.Sweeper.Sweep(tile)
		}
		first.tile = tile
	}
}

// Finish returns the results in order, valid until the next Start, and their
// number. Under [Goal.Count] there may be only the number.
func (e *Engine) Finish() (hits []Hit, count int, err error) {
	if e.ctx != nil {
		e.poll()
		e.ctx = nil // a pooled engine must not keep it alive
	}
	if e.err != nil {
		return nil, 0, e.err
	}
	hits = e.results.sorted()
	return hits, min(len(hits)+e.results.counted, e.goal.K), nil
}

// shrink brings the pruning radius up to date with the results.
func (e *Engine) shrink() { e.radius = e.relax(e.results.radius) }

func (e *Engine) relax(radius float64) float64 {
	if epsilon := e.goal.Epsilon; epsilon > 0 && e.isUsual() {
		return min(radius/(1+epsilon), radius*(1+epsilon)) // a similarity's radius is negative
	}
	return radius
}

// stopped reports whether the query has failed, run out of budget or been cancelled.
func (e *Engine) stopped() bool {
	if e.ctx != nil {
		e.poll()
	}
	return e.radius < -math.MaxFloat64
}

func (e *Engine) poll() {
	if err := e.ctx.Err(); err != nil {
		e.fail(err)
	}
}

func (e *Engine) fail(err error) {
	if e.err == nil {
		e.err = err
	}
	e.stop()
}

// stop makes every bound and distance too large, so that the hierarchies wind down.
func (e *Engine) stop() {
	e.budget = 0
	e.results.radius = math.Inf(-1)
	e.radius = math.Inf(-1)
}
