package index

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/nearby-go/nearby/internal/bound"
)

// Writes follow the logarithmic method of Bentley and Saxe, so that no structure
// needs code to insert or delete.
const (
	tailSize = 32 // a tail of this many items becomes a part
	growth   = 2  // a part is rebuilt unless it is this many times larger than all that follow it
	decay    = 12 // or when more than one in so many of its slots are dead
)

// ErrNotFound is wrapped by the error for an id that the index does not hold.
var ErrNotFound = errors.New("no such item")

// Insert adds an item and returns its id.
func (x *Index[T]) Insert(item T) (id int, err error) {
	return x.InsertAll([]T{item})
}

// InsertAll adds all the items, or none. Their ids count up from first.
func (x *Index[T]) InsertAll(items []T) (first int, err error) {
	err = x.write(func(w *draft[T]) error {
		if first = w.nextID; first > math.MaxInt-len(items) {
			return errors.New("the index has used up its ids")
		}
		w.nextID += len(items)
		return w.add(items, first)
	})
	if err != nil {
		return 0, err
	}
	return first, nil
}

// Update replaces the item that has an id.
func (x *Index[T]) Update(id int, item T) error {
	return x.write(func(w *draft[T]) error {
		if err := w.remove(id); err != nil {
			return err
		}
		return w.add([]T{item}, id)
	})
}

// Delete removes the item that has an id.
func (x *Index[T]) Delete(id int) error {
	return x.write(func(w *draft[T]) error { return w.remove(id) })
}

// Compact rebuilds an index that has been written to, so that it is as fast and
// as small as a new one. Writes keep it near that by themselves.
func (x *Index[T]) Compact() error {
	return x.write(func(w *draft[T]) (err error) {
		if len(w.parts) > 1 || w.parts[0].dead > 0 || len(w.tail.ids) > 0 {
			w.parts, err = w.rebuild(w.state, 0)
			w.tail = tail[T]{}
		}
		return err
	})
}

// A draft is the next state, while a write makes it.
type draft[T any] struct {
	*recipe[T]
	*state[T]
	undo func()
}

func (x *Index[T]) write(change func(*draft[T]) error) error {
	if x.readOnly {
		return errors.New("a snapshot is read-only")
	}
	x.writing.Lock()
	defer x.writing.Unlock()
	old := x.state.Load()
	w := draft[T]{recipe: x.recipe, state: &state[T]{parts: old.parts, tail: old.tail, nextID: old.nextID}}
	defer func() {
		if w.undo != nil {
			w.undo()
		}
	}()
	if err := change(&w); err != nil {
		return err
	}
	if err := w.tidy(); err != nil {
		return err
	}
	w.undo = nil
	x.state.Store(w.state)
	return nil
}

func (w *draft[T]) remove(id int) error {
	switch p, slot := w.find(id); {
	case slot < 0:
		return fmt.Errorf("id %d: %w", id, ErrNotFound)
	case p == len(w.parts):
		t := w.tail
		w.tail = tail[T]{slices.Concat(t.items[:slot], t.items[slot+1:]), slices.Concat(t.ids[:slot], t.ids[slot+1:])}
	default:
		w.parts = slices.Clone(w.parts)
		w.undo = w.parts[p].kill(slot)
	}
	return nil
}

// add puts items with consecutive ids in the tail. They are packed beside one
// that is already there, which checks that they go together, and copies them.
func (w *draft[T]) add(items []T, first int) error {
	all, ids := make([]T, 0, len(items)+1), make([]int, 0, len(items)+1)
	if id, item, ok := w.witness(); ok {
		all, ids = append(all, item), append(ids, id)
	}
	known := len(all)
	for i, item := range items {
		all, ids = append(all, item), append(ids, first+i)
	}
	store, err := w.traits.Pack(all)
	if err == nil && !w.traits.Proven {
		err = bound.Check(w.traits.Space(store, len(all)), w.parts[0].Space, 0)
	}
	if err != nil {
		return blame(err, ids)
	}
	for i := known; i < len(all); i++ {
		all[i] = store.Item(i)
	}
	// Older states see none of the tail beyond their own length, so appending is safe.
	at, _ := slices.BinarySearch(w.tail.ids, first)
	if at < len(w.tail.ids) {
		w.tail = tail[T]{slices.Clip(w.tail.items), slices.Clip(w.tail.ids)}
	}
	w.tail = tail[T]{slices.Insert(w.tail.items, at, all[known:]...), slices.Insert(w.tail.ids, at, ids[known:]...)}
	return nil
}

// witness returns some live item. Its steps, of a prime above any length, reach
// every slot, but leap over a run of dead ones that each write would else walk again.
func (w *draft[T]) witness() (id int, item T, ok bool) {
	if len(w.tail.ids) > 0 {
		return w.tail.ids[0], w.tail.items[0], true
	}
	for i := range w.parts {
		p := &w.parts[len(w.parts)-1-i]
		for step := range uint64(p.Slots()) {
			if slot := int(step * 2654435761 % uint64(p.Slots())); p.alive(slot) {
				return p.ID(slot), p.store.Item(slot), true
			}
		}
	}
	return 0, item, false
}

// tidy rebuilds parts if the write has filled the tail, or left one with too many dead.
func (w *draft[T]) tidy() (err error) {
	from := slices.IndexFunc(w.parts, func(p part[T]) bool { return int(p.dead) > p.Slots()/decay+min(p.live(), tailSize) })
	if from >= 0 || len(w.tail.ids) >= tailSize {
		w.parts, err = w.rebuild(w.state, from)
		w.tail = tail[T]{}
	}
	return err
}

// rebuild returns a state's parts with its tail merged into them. That takes in
// the parts from one on, unless from is negative, and any that would be too small.
func (r *recipe[T]) rebuild(st *state[T], from int) ([]part[T], error) {
	if from < 0 {
		from = len(st.parts)
	}
	for from > 0 && st.parts[from-1].live()/growth <= live(st.parts[from:])+len(st.tail.ids) {
		from--
	}
	parts := slices.Clone(st.parts[:from]) // so that the others can be freed
	items, ids := gather(st.parts[from:], st.tail)
	if len(items) == 0 && from > 0 {
		return parts, nil
	}
	p, err := r.build(items, ids, st.parts[0].Space)
	return append(parts, p), err
}
