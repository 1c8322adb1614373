package engine

import (
	"math/bits"
	"slices"
)

// An IDSet is the ids that a query is limited to. It never changes.
type IDSet struct {
	n      int
	first  int      // the id of the first bit
	bits   []uint64 // if the ids are dense
	sorted []int    // if they are not
}

// bitsPerID is the most that a bitmap may take for each id. A sparser set is
// nearly always scanned, and seldom asked about an id.
const bitsPerID = 1024

// NewIDSet returns the set of some ids, in any order and with any repeats.
func NewIDSet(ids []int) *IDSet {
	if len(ids) == 0 {
		return &IDSet{}
	}
	low, high := ids[0], ids[0]
	for _, id := range ids {
		low = min(low, id)
		high = max(high, id)
	}
	if low < 0 || (high-low)/bitsPerID > len(ids) {
		sorted := slices.Clone(ids)
		slices.Sort(sorted)
		sorted = slices.Compact(sorted)
		return &IDSet{n: len(sorted), sorted: sorted}
	}
	words := make([]uint64, (high-low)/64+1)
	at, word := uint(0), uint64(0) // ascending ids fill a word in a register
	for _, id := range ids {
		place := uint(id - low)
		if place/64 != at {
			words[at] |= word
			at, word = place/64, 0
		}
		word |= 1 << (place % 64)
	}
	words[at] |= word
	set := &IDSet{first: low, bits: words}
	for _, word := range words {
		set.n += bits.OnesCount64(word)
	}
	return set
}

// Len returns the number of ids.
func (s *IDSet) Len() int { return s.n }

// Has reports whether an id is in the set.
func (s *IDSet) Has(id int) bool {
	if s.bits == nil {
		_, found := slices.BinarySearch(s.sorted, id)
		return found
	}
	place := uint(id - s.first)
	return place/64 < uint(len(s.bits)) && s.bits[place/64]>>(place%64)&1 != 0
}

// between yields the ids from low to high, both included, ascending.
func (s *IDSet) between(low, high int, yield func(id int) bool) {
	from, _ := slices.BinarySearch(s.sorted, low)
	for _, id := range s.sorted[from:] {
		if id > high || !yield(id) {
			return
		}
	}
	for at := max(low-s.first, 0) / 64; at < len(s.bits); at++ {
		for word := s.bits[at]; word != 0; word &= word - 1 {
			id := s.first + 64*at + bits.TrailingZeros64(word)
			if id > high || id >= low && !yield(id) {
				return
			}
		}
	}
}

// fewIDs are scanned whatever the structure, as none is faster.
const fewIDs = 32

// scanAmong scans the slots whose ids are in the query's set.
func (s *Search) scanAmong() {
	e, p := s.engine, s.part
	if p.Slots() == 0 {
		return
	}
	run := e.run[:0]
	slot := 0
	e.goal.Among.between(p.ID(0), p.ID(p.Slots()-1), func(id int) bool {
		slot = p.seek(slot, id)
		if p.ID(slot) != id || !p.passes(e.goal.Where, slot) {
			return true
		}
		if p.Copies != nil {
			s.scanCopy(slot)
			return !e.stopped()
		}
		run = append(run, int32(slot))
		if len(run) < cap(run) {
			return true
		}
		s.scanAdmitted(run)
		run = run[:0]
		return !e.stopped()
	})
	s.scanAdmitted(run)
}

// Among returns the ids that the query lists, or nil.
func (s *Search) Among() *IDSet { return s.engine.goal.Among }

// EachAmong visits the items whose ids the query lists, admitted or not. It reports
// false if it cannot, as the part has copies, or if the query has stopped.
func (s *Search) EachAmong(visit func(item int)) bool {
	p := s.part
	if p.Copies != nil || p.Items == 0 {
		return false
	}
	slot, seen := 0, 0
	s.Among().between(p.ID(0), p.ID(p.Items-1), func(id int) bool {
		slot = p.seek(slot, id)
		if p.ID(slot) == id {
			visit(slot)
		}
		seen++
		return seen%maxStride != 0 || !s.Stopped()
	})
	return !s.Stopped()
}

// seek returns the first slot, from one on, whose id is at least id. There is one.
func (p *Part) seek(from, id int) int {
	if p.IDs == nil {
		return id
	}
	// Ids rise by at least 1 a slot, and by little more in most parts.
	to := from + min(id-p.IDs[from], len(p.IDs)-1-from)
	if to <= from || p.IDs[to] == id {
		return max(to, from)
	}
	place, _ := slices.BinarySearch(p.IDs[from:to], id)
	return from + place
}
