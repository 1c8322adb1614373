package engine

import "math"

// Copies lists the slots that hold each item. The hierarchy then meets an item
// once, however often it was given, and the engine reports all of its slots.
type Copies struct {
	Starts []int32 // item i has Slots[Starts[i]:Starts[i+1]]
	Slots  []int32 // each item's ascend, and so do the items' first
	Items  []int32 // each slot's
}

// Of returns the slots of an item.
func (c *Copies) Of(item int) []int32 { return c.Slots[c.Starts[item]:c.Starts[item+1]] }

// admitsCopy reports whether any slot of an item is admitted.
func (s *Search) admitsCopy(item int) bool {
	for i, slot := range s.part.Copies.Of(item) {
		if s.part.passes(s.engine.goal.Where, int(slot)) {
			return true
		}
		if i%maxStride == maxStride-1 && s.Stopped() {
			break
		}
	}
	return false
}

// scanCopy scans one admitted slot, and none of its copies.
func (s *Search) scanCopy(slot int) {
	e := s.engine
	if d := s.measure(int(s.part.Copies.Items[slot]), e.results.radius); d <= min(e.results.radius, math.MaxFloat64) {
		e.results.add(Hit{d, s.part.ID(slot), s.number, int32(slot)})
		e.shrink()
	}
}

// scanPassingCopies scans by slot, which under a sparse filter spares looking up each item's slots.
func (s *Search) scanPassingCopies() {
	p, where := s.part, s.engine.goal.Where
	passes := where
	if p.IDs != nil || p.Dead != nil {
		passes = func(slot int) bool { return p.passes(where, slot) }
	}
	for from := 0; from < p.Slots() && !s.Stopped(); from += maxStride {
		to := min(from+maxStride, p.Slots())
		for slot := nextPassing(passes, from, to); slot < to; slot = nextPassing(passes, slot+1, to) {
			s.scanCopy(slot)
		}
	}
}

// keepCopies keeps an admitted item's slots, up to the first that loses its tie.
func (s *Search) keepCopies(item int, distance float64) {
	r := &s.engine.results
	slots := s.part.Copies.Of(item)
	filtered := s.filtered && len(slots) > 1
	if r.counting && !filtered {
		r.counted += len(slots)
		return
	}
	for i, slot := range slots {
		id := s.part.ID(int(slot))
		if !r.wants(distance, id) || i%maxStride == maxStride-1 && s.Stopped() {
			return
		}
		if !filtered || s.part.passes(s.engine.goal.Where, int(slot)) {
			r.add(Hit{distance, id, s.number, slot})
		}
	}
}
