package index

import (
	"cmp"
	"iter"
	"reflect"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/identity"
	"github.com/nearby-go/nearby/metric"
)

// No bound can tell copies apart, so a structure would have to measure them all.
// A part whose items repeat much therefore shows its structure only the distinct
// ones. The engine turns those back into slots, and so do the joins below.

// findCopies returns the item of each slot, or nil if too few repeat to matter.
func (r *recipe[T]) findCopies(p *part[T]) []int32 {
	item := p.store.Item
	return identity.Number(p.Slots(), func() identity.Func[int] {
		of := identity.Under[T](r.metric)
		return func(dst []byte, slot int) []byte { return of(dst, item(slot)) }
	})
}

// collapse gives a part a space of only its distinct items. The slots' items count up in order of first appearance.
func (r *recipe[T]) collapse(p *part[T], items []int32) error {
	copies, firsts := engine.NewCopies(items)
	distinct, err := r.pick(p.store, firsts)
	if err != nil {
		return err
	}
	collapsed := r.newPart(distinct, len(firsts), p.IDs)
	collapsed.store = p.store
	collapsed.Copies = copies
	collapsed.Space.Spill = p.Space.Spill
	*p = collapsed
	return nil
}

// A picker is a store's Data that can give a store of some of its items without
// copying or reading them, which matters to vectors that lie in a file.
type picker[T any] interface {
	Owner() metric.Metric[T] // another metric, such as a By, may have borrowed the data
	Pick(items []int32) metric.Store[T]
}

// pick returns a store of some of a store's items.
func (r *recipe[T]) pick(store metric.Store[T], slots []int32) (metric.Store[T], error) {
	if data, ok := store.Data.(picker[T]); ok && reflect.TypeOf(data.Owner()) == reflect.TypeOf(r.traits.Owner) {
		return data.Pick(slots), nil
	}
	items := make([]T, len(slots))
	for i, slot := range slots {
		items[i] = store.Item(int(slot))
	}
	return r.traits.Pack(items)
}

// countsUp reports whether each number is at most one above all before it, as collapse needs.
func countsUp(items []int32) bool {
	var next int32
	for _, item := range items {
		if item < 0 || item > next {
			return false
		}
		next = max(next, item+1)
	}
	return true
}

// pairsOfSlots turns a joiner's tasks, which pair items, into tasks that pair their slots.
func pairsOfSlots(sp *bnb.Space, c *engine.Copies, ofItems []iter.Seq[bnb.Pair], radius float64) (tasks []iter.Seq[bnb.Pair]) {
	for _, task := range ofItems {
		tasks = append(tasks, func(yield func(bnb.Pair) bool) {
			task(func(p bnb.Pair) bool {
				if p.A == p.B {
					return yield(p)
				}
				return pairAll(c.Of(p.A), c.Of(p.B), p.Distance, yield)
			})
		})
	}
	const taskSize = 4096 // items, of which most have no copy
	for from := 0; from < sp.Len; from += taskSize {
		tasks = append(tasks, func(yield func(bnb.Pair) bool) {
			for item := from; item < min(from+taskSize, sp.Len); item++ {
				if slots := c.Of(item); len(slots) > 1 && !pairCopies(slots, drive.Between(sp, item, item), radius, yield) {
					return
				}
			}
		})
	}
	return tasks
}

func pairAll(some, others []int32, distance float64, yield func(bnb.Pair) bool) bool {
	for _, a := range some {
		for _, b := range others {
			if !yield(bnb.Pair{A: int(min(a, b)), B: int(max(a, b)), Distance: distance}) {
				return false
			}
		}
	}
	return true
}

func pairCopies(slots []int32, distance, radius float64, yield func(bnb.Pair) bool) bool {
	for i := 0; i < len(slots) && distance <= radius; i++ {
		if !pairAll(slots[i:i+1], slots[i+1:], distance, yield) {
			return false
		}
	}
	return true
}

// graphOfSlots turns a grapher's task, which gives an item its k nearest other
// items, into one for slots. A slot's k nearest are among the copies of those, and its own.
func graphOfSlots(sp *bnb.Space, c *engine.Copies, task iter.Seq2[int, []bnb.Hit], k int) iter.Seq2[int, []bnb.Hit] {
	return func(yield func(int, []bnb.Hit) bool) {
		var nearest, others []bnb.Hit
		add := func(slots []int32, distance float64) {
			for _, slot := range slots[:min(len(slots), k+1)] {
				nearest = append(nearest, bnb.Hit{ID: int(slot), Distance: distance})
			}
		}
		for item, hits := range task {
			own := c.Of(item)
			nearest = nearest[:0]
			if len(own) > 1 {
				add(own, drive.Between(sp, item, item))
			}
			for _, hit := range hits {
				add(c.Of(hit.ID), hit.Distance)
			}
			if len(nearest) > len(hits) {
				slices.SortFunc(nearest, func(a, b bnb.Hit) int { return cmp.Or(cmp.Compare(a.Distance, b.Distance), a.ID-b.ID) })
			}
			for _, slot := range own {
				others = append(others[:0], nearest[:min(len(nearest), k+1)]...)
				others = slices.DeleteFunc(others, func(h bnb.Hit) bool { return h.ID == int(slot) })
				if !yield(int(slot), others[:k]) {
					return
				}
			}
		}
	}
}
