package engine

import (
	"slices"

	"github.com/nearby-go/nearby/internal/counting"
)

// Copies lists the slots that hold each item. The hierarchy then meets an item
// once, however often it was given, and the engine reports all of its slots.
type Copies struct {
	Starts []int32 // item i has Slots[Starts[i]:Starts[i+1]]
	Slots  []int32 // each item's ascend, and so do the items' first
	Items  []int32 // each slot's
}

// NewCopies lists the slots of items that count up in order of first appearance.
// It also returns the first slot of each.
func NewCopies(items []int32) (c *Copies, firsts []int32) {
	n := slices.Max(items) + 1
	c = &Copies{Starts: make([]int32, n+1), Slots: make([]int32, len(items)), Items: items}
	for _, item := range items {
		c.Starts[item]++
	}
	counting.Ends(c.Starts, 0)
	firsts = make([]int32, n)
	for slot, item := range slices.Backward(items) {
		c.Starts[item]--
		c.Slots[c.Starts[item]] = int32(slot)
		firsts[item] = int32(slot)
	}
	return c, firsts
}

// Of returns the slots of an item.
func (c *Copies) Of(item int) []int32 { return c.Slots[c.Starts[item]:c.Starts[item+1]] }

// offerCopies offers items one by one. First it reads their slots in a loop where the
// waits for memory overlap, which would else be a third of a search among hashes.
func (s *Search) offerCopies(items []int32, distances []float64) {
	e, c := s.engine, s.part.Copies
	for i, item := range items {
		if distances[i] <= e.results.radius {
			e.fetched += c.Slots[c.Starts[item]]
		}
	}
	for i, item := range items {
		if d := distances[i]; !e.results.beyond(d) && s.Admits(int(item)) && s.finite(int(item), d) {
			s.keepCopies(int(item), d)
		}
	}
}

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

// itemsOf returns the items of a run of slots.
func (s *Search) itemsOf(slots []int32) []int32 {
	if s.part.Copies == nil {
		return slots
	}
	items := s.engine.copied[:len(slots)]
	for i, slot := range slots {
		items[i] = s.part.Copies.Items[slot]
	}
	return items
}

// scanCopies scans a run of admitted slots, and none of their copies.
func (s *Search) scanCopies(slots []int32) {
	e, r := s.engine, &s.engine.results
	items := s.itemsOf(slots)
	inBulk := s.scansInBulk(len(items))
	if inBulk {
		s.measureBulk(items)
		e.Stats.Calls += int64(len(items))
	}
	for i, item := range items {
		var d float64
		if inBulk {
			d = e.distances[i]
		} else {
			d = s.measure(int(item), r.radius)
		}
		if !r.beyond(d) && s.finite(int(item), d) {
			r.add(Hit{d, s.part.ID(int(slots[i])), s.number, slots[i]})
			e.shrink()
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
