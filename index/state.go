package index

import (
	"iter"
	"slices"
	"sync"
)

// A state is an index at one moment: parts that shrink geometrically, of which
// there is at least one, and a tail. It never changes once published.
type state[T any] struct {
	parts  []part[T]
	tail   tail[T]
	nextID int

	// Searches need the tail packed, but most states of a busy writer are never searched.
	packing  sync.Once
	searched []part[T]
	err      error
}

// The tail is the newest few items, in order of their ids, with no hierarchy.
type tail[T any] struct {
	items []T
	ids   []int
}

// searchable returns the parts, and the tail as one more.
func (r *recipe[T]) searchable(st *state[T]) ([]part[T], error) {
	if len(st.tail.ids) == 0 {
		return st.parts, nil
	}
	st.packing.Do(func() {
		var p part[T]
		p, st.err = r.pack(st.tail.items, st.tail.ids)
		st.searched = append(slices.Clip(st.parts), p)
	})
	return st.searched, st.err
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

// merge yields the live items of some parts and a tail in order of their ids.
func merge[T any](parts []part[T], t tail[T]) iter.Seq2[int, T] {
	return func(yield func(int, T) bool) {
		slots, next := make([]int, len(parts)), 0
		for {
			from, id := -1, -1
			if next < len(t.ids) {
				id = t.ids[next]
			}
			for i := range parts {
				p := &parts[i]
				for slots[i] < p.Space.Len && !p.alive(slots[i]) {
					slots[i]++
				}
				if slots[i] < p.Space.Len && (id < 0 || p.id(slots[i]) < id) {
					from, id = i, p.id(slots[i])
				}
			}
			var item T
			switch {
			case id < 0:
				return
			case from < 0:
				item = t.items[next]
				next++
			default:
				item = parts[from].store.Item(slots[from])
				slots[from]++
			}
			if !yield(id, item) {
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
		items, ids = append(items, item), append(ids, id)
	}
	return items, ids
}
