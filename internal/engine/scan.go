package engine

import (
	"math"
	"slices"
	"time"
)

// A query that can be cancelled scans in strides, and looks at its context after each.
const (
	maxStride  = 1024                   // items; the look then costs nothing
	strideTime = 250 * time.Microsecond // a stride that took less is doubled
)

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
	if !s.HasWhere() {
		s.scanLive(items)
		return
	}
	e := s.engine
	for some := range slices.Chunk(items, len(e.run)) {
		run := e.run[:0]
		for _, item := range some {
			if s.passes(int(item)) {
				run = append(run, item)
			}
		}
		s.scanAdmitted(run)
		if e.stopped() {
			return
		}
	}
}

// scanLive is ScanAll without a filter. Few items are dead, so in bulk it asks only about the near ones.
func (s *Search) scanLive(items []int32) {
	if !s.scansInBulk(len(items)) {
		for _, item := range items {
			s.Scan(int(item))
		}
		return
	}
	for s.engine.ctx != nil && len(items) > maxStride {
		s.scanLive(items[:maxStride])
		items = items[maxStride:]
	}
	s.scanBulk(items)
}

// scanAdmitted scans a run of items that have passed the filter.
func (s *Search) scanAdmitted(items []int32) {
	if !s.scansInBulk(len(items)) {
		for _, item := range items {
			s.scan(int(item))
		}
		return
	}
	filtered := s.filtered
	s.filtered = filtered && s.part.Copies != nil // only their slots need asking about again
	s.scanBulk(items)
	s.filtered = filtered
}

// scanSlots scans a run of slots that have passed the filter.
func (s *Search) scanSlots(slots []int32) {
	if s.part.Copies != nil {
		s.scanCopies(slots)
	} else {
		s.scanAdmitted(slots)
	}
}

func (s *Search) scanBulk(items []int32) { s.OfferAll(items, s.measureBulk(items)) }

// measureBulk returns the distances to some items, and does not count them.
func (s *Search) measureBulk(items []int32) []float64 {
	e := s.engine
	e.distances = slices.Grow(e.distances[:0], len(items))[:len(items)]
	s.bulk.Distances(items, e.distances)
	return e.distances
}

func (s *Search) scansInBulk(n int) bool {
	e := s.engine
	if s.bulk == nil || n == 0 || int64(n) > s.Budget() {
		return false
	}
	if e.ctx == nil {
		return true
	}
	_, isFunction := s.probe.(LoopProbe) // and so may take any time
	return !isFunction && !e.stopped()
}

// ScanEvery scans every item. Under a filter it goes by slot, which spares looking up each item's slots.
func (s *Search) ScanEvery() {
	switch {
	case s.Among() != nil:
		s.scanListed()
	case s.HasWhere():
		s.inStrides(0, s.part.Slots(), s.scanPassing)
	default:
		s.ScanRange(0, s.part.Items)
	}
}

// ScanRange scans the items from one up to another, as fast as a loop of the user's own would.
func (s *Search) ScanRange(from, to int) { s.inStrides(from, to, s.scanRange) }

// inStrides calls scan for the pieces of a range, and looks at the context between them.
func (s *Search) inStrides(from, to int, scan func(from, to int)) {
	if s.engine.ctx == nil {
		scan(from, to)
		return
	}
	last := time.Now()
	for stride := 1; from < to && !s.Stopped(); {
		end := from + min(stride, to-from)
		scan(from, end)
		from = end
		now := time.Now()
		if now.Sub(last) < strideTime {
			stride = min(2*stride, maxStride)
		} else {
			stride = max(stride/2, 1)
		}
		last = now
	}
}

// scanRange picks the tightest loop. The inner ones are functions that keep few values across their calls.
func (s *Search) scanRange(from, to int) {
	e, p := s.engine, s.part
	_, loops := s.probe.(LoopProbe)
	switch where := e.goal.Where; {
	case where == nil && (loops || s.bulk == nil) && int64(to-from) <= s.Budget():
		s.scanWithin(from, to)
	case where == nil && s.bulk != nil:
		for ; from < to && !e.stopped(); from += len(e.run) {
			run := e.run[:min(len(e.run), to-from)]
			for i := range run {
				run[i] = int32(from + i)
			}
			s.ScanAll(run)
		}
	case where != nil && p.Copies == nil:
		s.scanPassing(from, to)
	default:
		for item := from; item < to; item++ {
			s.Scan(item)
		}
	}
}

// scanPassing gathers the slots that pass the filter, so that their waits for memory overlap.
func (s *Search) scanPassing(from, to int) {
	e, p := s.engine, s.part
	where := e.goal.Where
	passes := where
	if p.IDs != nil || p.Dead != nil {
		passes = func(slot int) bool { return p.passes(where, slot) }
	}
	run := e.run[:0]
	for slot := nextPassing(passes, from, to); slot < to; slot = nextPassing(passes, slot+1, to) {
		run = append(run, int32(slot))
		if len(run) < cap(run) {
			continue
		}
		s.scanSlots(run)
		run = run[:0]
		if e.stopped() {
			return
		}
	}
	s.scanSlots(run)
}

// scanWithin measures all of some items, and only then asks whether the near ones are live.
func (s *Search) scanWithin(from, to int) {
	e := s.engine
	e.Stats.Calls += int64(to - from)
	for item := from; item < to && e.err == nil; item++ {
		var d float64
		item, d = nextWithin(s.probe, e.results.radius, item, to)
		switch {
		case item == to || !s.Admits(item):
		case !Valid(d, s.part.Signed):
			s.reject(item, d)
		default:
			s.keep(item, d)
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
