package dds

import (
	"math"
	"slices"

	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/kernel"
)

// The times, in nanoseconds, that decide between the scan and a loop over a filter.
// BenchmarkFilters shows where the two cross.
const (
	askTime        = 1.1      // a call of a simple filter
	measureTime    = 4        // a distance, besides its coordinates
	coordinateTime = 1.0 / 7  // of a row that comes from memory
	codeTime       = 1.0 / 75 // a byte of the scan's work
	// A filter widens the radius, and the items that it turns down still fail their predictions.
	// The scan takes about √(slowShare/share) times as long, for the share of items that pass.
	slowShare = 0.25
	// cellsSpeedup is how much faster than the exact scan a filtered search of the cells is.
	cellsSpeedup = 3
	// Below leastShare of the items, hardly any prediction succeeds.
	leastShare = 1.0 / 200
)

// loops measures each item that the search's filter passes, if that is faster than the scan. It reports whether it did.
func (c *coded) loops(s *engine.Search) bool {
	scan := codeTime * float64(c.dims) // for each item
	if len(c.flips) > 0 {
		scan = codeTime * c.promise.Work
	}
	if _, ok := c.ruleFor(s); ok {
		scan /= cellsSpeedup
	}
	measure := measureTime + coordinateTime*float64(len(c.origin))
	if among := s.Among(); among != nil && float64(among.Len())*measure < scan*float64(c.n) {
		s.ScanEvery()
		return true
	}
	share := leastShare
	for s.Among() == nil && share < slowShare && askTime+share*measure < scan*math.Sqrt(slowShare/share) {
		share *= math.Sqrt2
	}
	return s.ScanIfSparse(share * float64(c.n) / float64(s.K()))
}

// A mask has a bit for each slot whose id a query lists. The other slots
// fail no prediction, so the scan reads about as much as it would without the list.
type mask struct {
	of   *engine.IDSet // nil until the bits are complete
	bits []uint64      // a word for each block
}

// maskFor returns the query's mask, which it keeps for the next search among the same ids.
func (q *query) maskFor() *mask {
	m := &q.mask
	among := q.search.Among()
	if among == nil || among.Len() > q.n/2 { // the others then fail too few predictions to pay for it
		return nil
	}
	if m.of == among {
		return m
	}
	m.of = nil
	m.bits = slices.Grow(m.bits[:0], q.slots()/kernel.Block)[:q.slots()/kernel.Block]
	clear(m.bits)
	slots := q.slotOf()
	listed := q.search.EachAmong(func(items []int32) {
		for _, item := range items {
			slot := uint(slots[item])
			m.bits[slot/kernel.Block] |= 1 << (slot % kernel.Block)
		}
	})
	if !listed {
		return nil
	}
	m.of = among
	return m
}

// findSlots returns each item's slot.
func (c *coded) findSlots() []int32 {
	slots := make([]int32, c.n)
	for slot, item := range c.items {
		slots[item] = int32(slot)
	}
	return slots
}

// keep returns those of some survivors, from a slot on, that have a listed item. A nil mask lists all.
func (m *mask) keep(survivors []kernel.Survivors, from int) []kernel.Survivors {
	if m == nil {
		return survivors
	}
	n := 0
	for i := range survivors {
		s := &survivors[i]
		slot := uint(from) + uint(s.First)
		s.Mask &= uint32(m.bits[slot/kernel.Block] >> (slot % kernel.Block))
		if s.Mask != 0 {
			survivors[n] = *s
			n++
		}
	}
	return survivors[:n]
}
