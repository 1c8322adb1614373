package bnb

import "math"

// ScanEvery scans every item.
func (s *Search) ScanEvery() { s.ScanRange(0, s.part.Space.Len) }

// ScanRange scans the items from one up to another, as fast as a loop of the user's own
// would. To that end its inner loops are functions that keep few values across their calls.
func (s *Search) ScanRange(from, to int) {
	e := s.engine
	_, loops := s.probe.(LoopProbe)
	switch where := e.goal.Where; {
	case where == nil && (loops || s.bulk == nil) && int64(to-from) <= s.Budget():
		e.Stats.Calls += int64(to - from)
		for item := from; item < to && e.err == nil; item++ {
			var d float64
			switch item, d = nextWithin(s.probe, e.results.radius, item, to); {
			case item == to || !s.Admits(item):
			case !s.part.Space.valid(d):
				s.reject(item, d)
			default:
				s.keep(item, d)
			}
		}
	case where == nil && s.bulk != nil:
		for ; from < to && e.err == nil && e.Stats.Calls <= e.budget; from += len(e.run) {
			run := e.run[:min(len(e.run), to-from)]
			for i := range run {
				run[i] = int32(from + i)
			}
			s.ScanAll(run)
		}
	case where != nil && s.part.IDs == nil && s.part.Dead == nil:
		for item := nextPassing(where, from, to); item < to; item = nextPassing(where, item+1, to) {
			s.scan(item)
		}
	default:
		for item := from; item < to; item++ {
			s.Scan(item)
		}
	}
}

// nextWithin returns the next item whose distance is within the radius, or is not finite.
//
//go:noinline
func nextWithin(probe Probe, radius float64, item, end int) (int, float64) {
	if loop, ok := probe.(LoopProbe); ok {
		return loop.NextWithin(radius, item, end)
	}
	for ; item < end; item++ {
		if d := probe.Distance(item, radius); !(d > radius) || d > math.MaxFloat64 {
			return item, d
		}
	}
	return end, 0
}

// nextPassing returns the next id that passes a filter.
//
//go:noinline
func nextPassing(where func(int) bool, id, end int) int {
	for ; id+4 <= end; id += 4 {
		switch {
		case where(id):
			return id
		case where(id + 1):
			return id + 1
		case where(id + 2):
			return id + 2
		case where(id + 3):
			return id + 3
		}
	}
	for id < end && !where(id) {
		id++
	}
	return id
}
