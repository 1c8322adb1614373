package index

import "sync/atomic"

// The tombstones of a part mark its dead slots, and are shared by all states.
// Each state ignores the deaths after those that it knows of, so a delete copies nothing.
type tombstones struct {
	order   []atomic.Int32  // n for the n-th slot to die, or 0
	bits    []atomic.Uint64 // where order is not 0, for the latest state; small enough to stay cached
	version atomic.Int64    // rises before each change
}

// kill marks some slots as dead in this copy of the part, which must be the latest.
// The returned function takes the marks back, for a write that fails.
func (p *part[T]) kill(slots []int32) (undo func()) {
	if p.tombstones == nil {
		p.tombstones = &tombstones{order: make([]atomic.Int32, p.Slots()), bits: make([]atomic.Uint64, (p.Slots()+63)/64)}
	}
	t := p.tombstones
	version := t.version.Add(1)
	for _, slot := range slots {
		p.died = append(p.died, slot)
		t.set(slot, int32(len(p.died)))
	}
	dead := uint32(len(p.died))
	p.Dead = func(slot int) bool {
		bit := t.bits[slot>>6].Load() >> (slot & 63) & 1
		if t.version.Load() == version {
			return bit != 0
		}
		return uint32(t.order[slot].Load()-1) < dead
	}
	return func() {
		t.version.Add(1)
		for _, slot := range slots {
			t.set(slot, 0)
		}
	}
}

func (t *tombstones) set(slot, order int32) {
	t.order[slot].Store(order)
	word := &t.bits[slot>>6]
	word.Store(word.Load() ^ 1<<(slot&63))
}
