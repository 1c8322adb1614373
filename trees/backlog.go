package trees

import (
	"slices"

	"github.com/nearby-go/nearby/internal/engine"
)

// A backlog holds the candidates of a long search, to be measured in the order
// of their numbers. That is how the caller's items lie in memory: in the tree's
// order, each call would wait several times as long for its item as a loop does.
type backlog struct {
	size     int // of the space
	patience int // how many candidates are measured at once, to find a good radius
	waiting  int
	marks    []uint64 // a bit for each item
	held     []int16  // the gap of each marked item
	batch    [64]int32
	measured []int32 // while the search may yet give up
	finished bool    // by giveUp
}

func (b *backlog) reset(size, k int) {
	if b.waiting > 0 { // the last search was cut short
		clear(b.marks)
	}
	b.size, b.patience, b.waiting, b.finished = size, 128+size/1024, 0, false
	if b.measured = b.measured[:0]; k < size {
		b.patience += 8 * min(k, size/8)
	}
}

func (b *backlog) postpone(s *engine.Search, found []candidate) {
	if b.marks == nil {
		b.marks, b.held = make([]uint64, b.size/64+1), make([]int16, b.size)
	}
	marks, held := b.marks, b.held
	for _, c := range found {
		marks[c.item>>6] |= 1 << (c.item & 63)
		held[c.item] = c.gap
	}
	b.waiting += len(found)
	s.Defer(0)
}

// flush measures the candidates that the radius has not ruled out since.
func (f *filter) flush(s *engine.Search) {
	batch, near := f.batch[:0], code(max(s.Radius(), 0), f.scale) // no smaller gap rules an item out
	for item := range ones(f.marks) {
		if gap := f.held[item]; gap >= near && !s.Wants(item, f.bound(gap, 0)) || f.overlaps() && s.Seen(item) {
			continue
		}
		if batch = append(batch, int32(item)); len(batch) == cap(batch) {
			s.ScanAll(batch)
			batch, near = batch[:0], code(max(s.Radius(), 0), f.scale)
		}
	}
	s.ScanAll(batch)
	clear(f.marks)
	f.waiting = 0
}

// giveUp measures all the items that the search has not, at the speed of a loop.
func (f *filter) giveUp(s *engine.Search) {
	slices.Sort(f.measured)
	from := 0
	for _, item := range slices.Compact(f.measured) {
		s.ScanRange(from, int(item))
		from = int(item) + 1
	}
	s.ScanRange(from, f.size)
	f.finished = true
}
