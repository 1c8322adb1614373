package index

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/nearby-go/nearby/internal/bound"
)

// A write marks slots as dead, and adds items to the tail. A full tail becomes a
// part, and parts are rebuilt together (see plan.go), so no structure needs code to
// insert or delete.
const (
	shortTail = 32   // the most items that searches should have to scan
	longTail  = 4096 // the most while nobody searches; it spares each item two or three builds
	tailShare = 16   // but a long tail is at most one in so many of the items
	smallPart = 128  // a part of up to so many slots is built sooner than handed to a goroutine
)

// ErrNotFound is wrapped by the error for an id that the index does not hold.
var ErrNotFound = errors.New("no such item")

var errReadOnly = errors.New("a snapshot is read-only")

// Insert adds an item and returns its id.
func (x *Index[T]) Insert(item T) (id int, err error) {
	return x.InsertAll([]T{item})
}

// InsertAll adds all the items, or none. Their ids count up from first.
// It builds a structure for many items itself, while other writes carry on.
func (x *Index[T]) InsertAll(items []T) (first int, err error) {
	add := func(w *draft[T]) error { return w.add(items, first) }
	if len(items) > smallPart && !x.readOnly {
		p, err := x.buildBeside(x.state.Load(), items)
		if err != nil {
			return 0, err
		}
		add = func(w *draft[T]) error { return w.addPart(p, first) }
	}
	err = x.write(func(w *draft[T]) error {
		first = w.nextID
		if first > math.MaxInt-len(items) {
			return errors.New("the index has used up its ids")
		}
		w.nextID += len(items)
		return add(w)
	})
	if err != nil {
		return 0, err
	}
	return first, nil
}

// Update replaces the item that has an id.
func (x *Index[T]) Update(id int, item T) error {
	return x.write(func(w *draft[T]) error {
		if err := w.remove([]int{id}); err != nil {
			return err
		}
		return w.add([]T{item}, id)
	})
}

// Delete removes the item that has an id.
func (x *Index[T]) Delete(id int) error {
	return x.write(func(w *draft[T]) error { return w.remove([]int{id}) })
}

// DeleteAll removes the items that have these ids, or none if one is unknown.
// An id may be listed more than once.
func (x *Index[T]) DeleteAll(ids []int) error {
	ids = slices.Clone(ids)
	slices.Sort(ids)
	ids = slices.Compact(ids)
	return x.write(func(w *draft[T]) error { return w.remove(ids) })
}

// write makes a change, unless an earlier rebuild has a failure to report.
func (x *Index[T]) write(change func(*draft[T]) error) error {
	if x.readOnly {
		return errReadOnly
	}
	delay, err := x.commit(change)
	if delay > 0 {
		time.Sleep(delay)
	}
	return err
}

func (x *Index[T]) commit(change func(*draft[T]) error) (delay time.Duration, err error) {
	u := x.upkeep
	u.Lock()
	defer u.Unlock()
	if err := u.reportFailure(); err != nil {
		return 0, err
	}
	w := u.begin()
	defer w.discard()
	if err := change(w); err != nil {
		return 0, err
	}
	if err := u.tidy(w); err != nil {
		return 0, err
	}
	u.publish(w)
	return u.delay, nil
}

// A draft is the next state, while a write makes it.
type draft[T any] struct {
	*recipe[T]
	*state[T]
	written int      // the items added and removed
	removed bool     // so the write is more than an insert
	untidy  bool     // some parts may be due for a rebuild
	undo    []func() // takes back the marks on dead slots, which all states share
	scratch [2]T     // for the usual call of packBeside
}

// discard ends a draft, and takes back what it has changed unless it was published.
func (w *draft[T]) discard() {
	for _, undo := range w.undo {
		undo()
	}
	*w = draft[T]{}
}

// remove takes out the items that have some ascending ids.
func (w *draft[T]) remove(ids []int) error {
	slots := make([][]int32, len(w.parts)+1)
	for _, id := range ids {
		p, slot := w.find(id)
		if slot < 0 {
			return fmt.Errorf("id %d: %w", id, ErrNotFound)
		}
		slots[p] = append(slots[p], int32(slot))
	}
	w.written += len(ids)
	w.removed = true
	if len(ids) > 0 && len(ids) == w.len() {
		return w.clear()
	}
	inTail := slots[len(w.parts)]
	if len(inTail) > 0 {
		w.tail.items = without(w.tail.items, inTail)
		w.tail.ids = without(w.tail.ids, inTail)
	}
	if len(inTail) < len(ids) {
		w.parts = slices.Clone(w.parts)
	}
	for i := range w.parts {
		if p := &w.parts[i]; len(slots[i]) > 0 {
			wasDecayed := p.decayed()
			w.undo = append(w.undo, p.kill(slots[i]))
			w.untidy = w.untidy || p.decayed() && !wasDecayed
		}
	}
	return nil
}

// without returns a copy of a list that lacks the elements at some ascending places.
func without[E any](list []E, places []int32) []E {
	rest := make([]E, 0, len(list))
	from := 0
	for _, place := range places {
		rest = append(rest, list[from:place]...)
		from = int(place) + 1
	}
	return append(rest, list[from:]...)
}

// clear leaves no dead items, with which those to come might not go together.
func (w *draft[T]) clear() error {
	empty, err := w.build(nil, nil, w.parts[0].Space)
	w.parts = []part[T]{empty}
	w.tail = tail[T]{}
	return err
}

// add puts items with consecutive ids in the tail.
func (w *draft[T]) add(items []T, first int) error {
	copies, witnesses, err := w.packBeside(w.state, items, first, w.scratch[:0])
	if err != nil {
		return err
	}
	w.written += len(items)
	w.tail.witnesses = witnesses
	t := w.tail
	if n := len(t.ids); n == 0 || t.ids[n-1] < first {
		// Older states see none of the tail beyond their own length, so appending is safe.
		for i, item := range copies {
			w.tail.items = append(w.tail.items, item)
			w.tail.ids = append(w.tail.ids, first+i)
		}
		return nil
	}
	at, _ := slices.BinarySearch(t.ids, first)
	w.tail.items = slices.Concat(t.items[:at], copies, t.items[at:])
	w.tail.ids = slices.Concat(t.ids[:at], countFrom(first, len(copies)), t.ids[at:])
	return nil
}

// addPart takes in a part from buildBeside, and numbers its items.
func (w *draft[T]) addPart(p part[T], first int) error {
	for _, slot := range append(bound.Witnesses(p.store.Data), 0) {
		if _, _, err := w.packBeside(w.state, []T{p.store.Item(slot)}, first+slot, nil); err != nil {
			return err
		}
	}
	if first > 0 {
		p.IDs = countFrom(first, p.Slots())
	}
	w.parts = arrange(append(slices.Clip(w.parts), p))
	w.written += p.Slots()
	w.untidy = true
	return nil
}

// seal makes a part of the tail, which is scanned until a rebuild takes it in.
func (w *draft[T]) seal() error {
	if len(w.tail.ids) == 0 {
		return nil
	}
	p, err := w.packTail(w.tail)
	if err != nil {
		return err
	}
	w.parts = arrange(append(slices.Clip(w.parts), p))
	w.tail = tail[T]{}
	w.untidy = true
	return nil
}

func countFrom(first, n int) []int {
	ids := make([]int, n)
	for i := range ids {
		ids[i] = first + i
	}
	return ids
}
