package trees

import (
	"slices"

	"github.com/nearby-go/nearby/internal/engine"
)

// A backlog holds the candidates of a long search, to be measured in the order
// of their numbers. That is how the caller's items lie in memory: in the tree's
// order, each call would wait several times as long for its item as a loop does.
type backlog struct {
	eager   int      // how many candidates are measured at once, before any is postponed
	waiting int      // the postponed ones
	marks   []uint64 // a bit for each item
	held    []int16  // the gap of each marked item
	batch   [64]int32

	measured []int32 // the items so far, while the search may yet end in a scan
	finished bool    // by scanRest
}

// A search postpones nothing until that pays for a pass over the marks, and until
// it has measured enough for a good radius. BenchmarkLongSearch shows both.
const (
	minEager          = 128
	itemsPerEager     = 1024
	eagerPerNeighbour = 8
)

// reset starts a search for k of n items.
func (b *backlog) reset(n, k int) {
	if b.waiting > 0 { // the last search was cut short
		clear(b.marks)
	}
	b.waiting = 0
	b.measured = b.measured[:0]
	b.finished = false
	b.eager = minEager + n/itemsPerEager
	if k < n {
		b.eager += eagerPerNeighbour * min(k, n/eagerPerNeighbour)
	}
}

// postpone adds candidates to the backlog, which the engine comes back to at the end.
func (f *filter) postpone(s *engine.Search, found []candidate) {
	if f.marks == nil {
		f.marks = make([]uint64, f.sp.Len/64+1)
		f.held = make([]int16, f.sp.Len)
	}
	marks, held := f.marks, f.held
	for _, c := range found {
		marks[c.item>>6] |= 1 << (c.item & 63)
		held[c.item] = c.gap
	}
	f.waiting += len(found)
	s.Defer(0)
}

// flush measures the candidates that the radius has not ruled out since.
func (f *filter) flush(s *engine.Search) {
	batch := f.batch[:0]
	near := code(max(s.Radius(), 0), f.scale) // no smaller gap rules an item out
	for item := range ones(f.marks) {
		gap := f.held[item]
		if gap >= near && !s.Wants(item, max(f.bound(gap), 0)) || f.overlaps() && s.Seen(item) {
			continue
		}
		batch = append(batch, int32(item))
		if len(batch) < cap(batch) {
			continue
		}
		s.ScanAll(batch)
		batch = batch[:0]
		near = code(max(s.Radius(), 0), f.scale)
		if s.Stopped() {
			break
		}
	}
	s.ScanAll(batch)
	clear(f.marks)
	f.waiting = 0
}

// scanRest measures all the items that the search has not, at the speed of a loop.
func (f *filter) scanRest(s *engine.Search) {
	slices.Sort(f.measured)
	from := 0
	for _, item := range slices.Compact(f.measured) {
		s.ScanRange(from, int(item))
		from = int(item) + 1
	}
	s.ScanRange(from, f.sp.Len)
	f.finished = true
}
