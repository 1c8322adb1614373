package index

import (
	"iter"
	"math"
	"slices"
	"sync/atomic"

	"github.com/nearby-go/nearby/internal/engine"
)

// A state is an index at one moment: some parts and a tail. There is a first
// part, and it has a hierarchy. It never changes once published.
type state[T any] struct {
	parts  []part[T]
	tail   tail[T]
	nextID int

	// Searches need the tail packed, but most states of a busy writer are never searched.
	searched atomic.Pointer[[]part[T]]
}

// The tail is the newest few items, in order of their ids, with no hierarchy.
type tail[T any] struct {
	items     []T
	ids       []int
	witnesses []T // see fieldWitnesses
}

func (r *recipe[T]) packTail(t tail[T]) (part[T], error) {
	p, err := r.pack(t.items, t.ids)
	p.unbuilt = true
	return p, err
}

// searchable returns the parts, and the tail as one more.
func (r *recipe[T]) searchable(st *state[T]) ([]part[T], error) {
	if !r.wasSearched.Load() { // a store each time would have the cores fight over it
		r.wasSearched.Store(true)
	}
	if len(st.tail.ids) == 0 {
		return st.parts, nil
	}
	if parts := st.searched.Load(); parts != nil {
		return *parts, nil
	}
	p, err := r.packTail(st.tail) // searches that race here each pack their own
	if err != nil {
		return nil, err
	}
	parts := append(slices.Clip(st.parts), p)
	st.searched.Store(&parts)
	return parts, nil
}

func (st *state[T]) len() int { return live(st.parts) + len(st.tail.ids) }

func live[T any](parts []part[T]) (n int) {
	for i := range parts {
		n += parts[i].live()
	}
	return n
}

// find returns the part and slot of an id, or the slot -1. The tail is part len(st.parts).
func (st *state[T]) find(id int) (part, slot int) {
	for i := range st.parts {
		if slot := st.parts[i].find(id); slot >= 0 {
			return i, slot
		}
	}
	return len(st.parts), slices.Index(st.tail.ids, id)
}

// slots yields the live slots of some parts in order of their ids.
func slots[T any](parts []part[T]) iter.Seq2[*part[T], int] {
	return func(yield func(*part[T], int) bool) {
		done := make([]int, len(parts))
		for {
			// The part with the lowest id goes on up to the next lowest.
			from := -1
			lowest, next := math.MaxInt, math.MaxInt
			for i := range parts {
				if p := &parts[i]; done[i] < p.Slots() {
					id := p.ID(done[i])
					next = min(next, max(id, lowest))
					if id < lowest {
						from, lowest = i, id
					}
				}
			}
			if from < 0 {
				return
			}
			p, slot := &parts[from], done[from]
			for ; slot < p.Slots() && p.ID(slot) <= next; slot++ {
				if p.alive(slot) && !yield(p, slot) {
					return
				}
			}
			done[from] = slot
		}
	}
}

// merge yields the live items of some parts and a tail in order of their ids.
func merge[T any](parts []part[T], t tail[T]) iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		last := part[T]{Part: engine.Part{Items: len(t.ids), IDs: t.ids}}
		last.store.Item = func(slot int) T { return t.items[slot] }
		for p, slot := range slots(append(slices.Clip(parts), last)) {
			if !yield(p.ID(slot), p.store.Item(slot)) {
				return
			}
		}
	}
}

// gather collects what merge yields.
func gather[T any](parts []part[T], t tail[T]) (items []T, ids []int) {
	n := live(parts) + len(t.ids)
	items, ids = make([]T, 0, n), make([]int, 0, n)
	for id, item := range merge(parts, t) {
		items = append(items, item)
		ids = append(ids, id)
	}
	return items, ids
}
