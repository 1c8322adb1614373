package bnb

import "math"

// A Strategy is the order in which nodes are visited. It never changes an exact answer.
type Strategy int

const (
	// BestFirst takes the node with the lowest bound of all, and so visits the fewest.
	BestFirst Strategy = iota
	// DepthFirst finishes one child after another, nearest first, and so needs the least memory.
	DepthFirst
)

// Stats counts the work of a query.
type Stats struct {
	Calls      int64 // distances measured
	Nodes      int64 // nodes expanded
	Dimensions int64 // coordinates read by a scan that reads items in part
}

// A Goal says what a query wants: the K nearest admitted items within Radius.
type Goal struct {
	K        int
	Radius   float64
	Where    func(id int) bool // nil admits all
	Strategy Strategy
	Epsilon  float64 // prune as if the radius were smaller by a factor of 1+Epsilon
	Budget   int64   // the most distances to measure
	Count    bool    // count the results without keeping them
}

// A Part is one of the hierarchies that an index consists of.
type Part struct {
	Space     *Space
	Hierarchy Hierarchy           // nil scans every item
	IDs       []int               // each item's id; nil if that is its number
	Dead      func(item int) bool // nil if all are live
}

// ID returns an item's id.
func (p *Part) ID(item int) int {
	if p.IDs == nil {
		return item
	}
	return p.IDs[item]
}

// An Engine runs one query at a time over some parts, which share one frontier
// and one radius. It keeps its memory between queries. Its driver calls
// Start, Add for each part, Run, [Sweep] and Finish.
type Engine struct {
	Stats Stats
	Exact bool // false if the goal's Epsilon or Budget may have cost a result

	goal     Goal
	searches []*Search // beyond its length lie those of earlier queries
	frontier frontier
	results  results
	radius   float64 // for pruning; below results.radius in an approximate search
	bound    float64
	budget   int64
	err      error

	distances []float64 // for ScanAll
	run       [64]int32 // for ScanRange
}

// Start begins a query.
func (e *Engine) Start(goal *Goal) {
	e.goal, e.budget, e.err = *goal, goal.Budget, nil
	e.Stats, e.Exact = Stats{}, goal.Epsilon == 0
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
	if s == nil || s.part.Space != part.Space {
		s = &Search{engine: e, number: int32(n)}
		e.searches[n] = s
	}
	s.seen.reset()
	s.bulk, _ = probe.(BulkProbe)
	s.part, s.probe, s.deferred = part, probe, math.NaN()
	s.filtered = part.Dead != nil || e.goal.Where != nil
}

// Run expands nodes until none is left within the radius, and reports whether
// work is left for [Sweep].
func (e *Engine) Run() (deferred bool) {
	if e.goal.K == 0 {
		return false
	}
	for _, s := range e.searches {
		if e.radius > math.Inf(-1) { // else the query has stopped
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
		if bound := s.deferred; bound <= e.radius {
			if _, ok := s.part.Hierarchy.(Sweeper); ok {
				deferred = true
			} else {
				s.deferred = math.NaN()
				e.expand(s, Rest, bound)
			}
		}
	}
	return deferred
}

func (e *Engine) expand(s *Search, n Node, bound float64) {
	e.bound = bound
	e.Stats.Nodes++
	if s.part.Hierarchy != nil {
		s.part.Hierarchy.Expand(s, n)
	} else {
		s.ScanEvery()
	}
}

// Sweep does the work that some engines, which have all run over the same
// parts, left to their [Sweeper]s. The tile is a buffer, returned for reuse.
func Sweep(engines []*Engine, tile []*Search) []*Search {
	for part := range engines[0].searches {
		tile = tile[:0]
		for _, e := range engines {
			if s := e.searches[part]; s.deferred <= e.radius {
				tile = append(tile, s)
			}
		}
		if len(tile) > 0 {
			tile[0].part.Hierarchy.(Sweeper).Sweep(tile)
		}
	}
	return tile
}

// Finish returns the results in order, valid until the next Start, and their
// number. Under [Goal.Count] there may be only the number.
func (e *Engine) Finish() (hits []Hit, count int, err error) {
	if e.err != nil {
		return nil, 0, e.err
	}
	hits = e.results.sorted()
	return hits, min(len(hits)+e.results.counted, e.goal.K), nil
}

// shrink brings the pruning radius up to date with the results.
func (e *Engine) shrink() { e.radius = e.relax(e.results.radius) }

func (e *Engine) relax(radius float64) float64 {
	if epsilon := e.goal.Epsilon; epsilon > 0 {
		return min(radius/(1+epsilon), radius*(1+epsilon)) // a similarity's radius is negative
	}
	return radius
}

// stop makes every bound and distance too large, so that the hierarchies wind down.
func (e *Engine) stop() {
	e.budget = 0
	e.results.radius, e.radius = math.Inf(-1), math.Inf(-1)
}
