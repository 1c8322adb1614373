package bnb

import "math"

// ScanEvery scans every item, as fast as a loop of the user's own would. To that
// end its inner loops are functions that keep few values across their calls.
func (s *Search) ScanEvery() {
	e, n := s.engine, s.part.Space.Len
	switch where := e.goal.Where; {
	case !s.filtered && s.bulk != nil:
		for from := 0; from < n && e.err == nil && e.Stats.Calls <= e.budget; from += len(e.run) {
			run := e.run[:min(len(e.run), n-from)]
			for i := range run {
				run[i] = int32(from + i)
			}
			s.ScanAll(run)
		}
	case !s.filtered && int64(n) <= s.Budget():
		e.Stats.Calls += int64(n)
		for item := 0; item < n && e.err == nil; item++ {
			var d float64
			if item, d = nextWithin(s.probe, e.results.radius, item, n); item == n {
				break
			}
			if !s.part.Space.valid(d) {
				s.reject(item, d)
			} else {
				s.keep(item, d)
			}
		}
	case where != nil && s.part.IDs == nil && s.part.Dead == nil:
		for item := nextPassing(where, 0, n); item < n; item = nextPassing(where, item+1, n) {
			s.scan(item)
		}
	default:
		for item := range n {
			s.Scan(item)
		}
	}
}

// nextWithin returns the next item whose distance is within the radius, or is not finite.
//
//go:noinline
func nextWithin(probe Probe, radius float64, item, end int) (int, float64) {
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
