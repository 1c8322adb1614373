package engine

import (
	"math/bits"
	"slices"
	"sync"
)

// An IDSet is the ids that a query is limited to. It never changes.
type IDSet struct {
	n      int
	first  int          // the id of the first bit
	bits   []uint64     // if the ids are dense
	sorted func() []int // made once it is needed, which a large set seldom is
}

// bitsPerID is the most that a bitmap may take for each id. A sparser set is
// nearly always scanned, and seldom asked about an id.
const bitsPerID = 1024

// NewIDSet returns the set of some ids, in any order and with any repeats.
func NewIDSet(ids []int) *IDSet {
	if len(ids) == 0 {
		return sortedSet(nil)
	}
	low, high := ids[0], ids[0]
	for _, id := range ids {
		low = min(low, id)
		high = max(high, id)
	}
	if low < 0 || (high-low)/bitsPerID > len(ids) {
		return sortedSet(slices.Compact(slices.Sorted(slices.Values(ids))))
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
	set.sorted = sync.OnceValue(set.list)
	return set
}

func sortedSet(ids []int) *IDSet { return &IDSet{n: len(ids), sorted: func() []int { return ids }} }

// list returns the ids of the bits.
func (s *IDSet) list() []int {
	ids := make([]int, 0, s.n)
	for at, word := range s.bits {
		for ; word != 0; word &= word - 1 {
			ids = append(ids, s.first+64*at+bits.TrailingZeros64(word))
		}
	}
	return ids
}

// Len returns the number of ids.
func (s *IDSet) Len() int { return s.n }

// Has reports whether an id is in the set.
func (s *IDSet) Has(id int) bool {
	if s.bits == nil {
		_, found := slices.BinarySearch(s.sorted(), id)
		return found
	}
	place := uint(id - s.first)
	return place/64 < uint(len(s.bits)) && s.bits[place/64]>>(place%64)&1 != 0
}

// between returns the ids from low to high, both included, ascending.
func (s *IDSet) between(low, high int) []int {
	ids := s.sorted()
	if len(ids) == 0 || low <= ids[0] && ids[len(ids)-1] <= high {
		return ids
	}
	from, _ := slices.BinarySearch(ids, low)
	to, found := slices.BinarySearch(ids, high)
	if found {
		to++
	}
	return ids[from:to]
}

// fewIDs are scanned whatever the structure, as none is faster.
const fewIDs = 32

// Among returns the ids that the query lists, or nil.
func (s *Search) Among() *IDSet { return s.engine.goal.Among }

// eachListed visits runs of the slots whose ids the query lists, admitted or not, until it has stopped.
func (s *Search) eachListed(visit func(slots []int32)) {
	e, p := s.engine, s.part
	if p.Slots() == 0 {
		return
	}
	ids := e.goal.Among.between(p.ID(0), p.ID(p.Slots()-1))
	slot := 0
	for len(ids) > 0 && !e.stopped() {
		some := ids[:min(len(ids), len(e.run))]
		ids = ids[len(some):]
		n := 0
		for _, id := range some {
			slot = p.seek(slot, id)
			e.run[n] = int32(slot)
			if p.ID(slot) == id {
				n++
			}
		}
		visit(e.run[:n])
	}
}

// scanListed scans the slots whose ids the query lists.
func (s *Search) scanListed() {
	g, p := &s.engine.goal, s.part
	where := g.Where
	if g.AmongAlone {
		where = nil
	}
	s.eachListed(func(slots []int32) {
		if where != nil || p.Dead != nil {
			slots = slices.DeleteFunc(slots, func(slot int32) bool { return !p.passes(where, int(slot)) })
		}
		s.scanSlots(slots)
	})
}

// EachAmong visits runs of the items that have an id which the query lists, admitted or not.
// An item may come more than once. It reports false if the query has stopped.
func (s *Search) EachAmong(visit func(items []int32)) bool {
	s.eachListed(func(slots []int32) { visit(s.itemsOf(slots)) })
	return !s.Stopped()
}

// seek returns the first slot, from one on, whose id is at least id. There is one.
func (p *Part) seek(from, id int) int {
	if p.IDs == nil {
		return id
	}
	return p.seekID(from, id)
}

func (p *Part) seekID(from, id int) int {
	// Ids rise by at least 1 a slot, and by little more in most parts.
	to := from + min(id-p.IDs[from], len(p.IDs)-1-from)
	if to <= from || p.IDs[to] == id {
		return max(to, from)
	}
	place, _ := slices.BinarySearch(p.IDs[from:to], id)
	return from + place
}
