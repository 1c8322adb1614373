package index

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/metric"
)

// A part is some items, in slots ordered by id, with their hierarchy.
// Only its marks on dead slots ever change.
type part[T any] struct {
	engine.Part
	Space     *bnb.Space
	Hierarchy bnb.Hierarchy // nil scans every item
	store     metric.Store[T]
	graves    *graves
	dead      int32
}

// pack validates and stores items, but builds no hierarchy.
func (r *recipe[T]) pack(items []T, ids []int) (part[T], error) {
	if len(items) > math.MaxInt32 {
		return part[T]{}, fmt.Errorf("%d items are more than the limit of %d", len(items), math.MaxInt32)
	}
	store, err := r.traits.Pack(items)
	if err != nil {
		return part[T]{}, blame(err, ids)
	}
	return r.newPart(store, len(items), ids), nil
}

func (r *recipe[T]) newPart(store metric.Store[T], n int, ids []int) part[T] {
	t, probes := &r.traits, new(sync.Pool)
	space := &bnb.Space{
		Len: n, Data: store.Data,
		Integer: t.Integer, FourPoint: t.FourPoint, NoTriangle: t.NoTriangle, Proven: t.Proven,
		From: func(item int, use func(bnb.Probe)) {
			p, _ := probes.Get().(*probe[T])
			if p == nil {
				p = new(probe[T])
				p.Probe, p.aim = store.Probe()
			}
			if aimer, ok := p.Probe.(engine.ItemProbe); ok {
				aimer.AimAt(item)
			} else {
				_ = p.aim(store.Item(item)) // Pack has accepted the item
			}
			use(p.Probe)
			probes.Put(p)
		},
	}
	p := part[T]{Part: drive.Part(space, nil), Space: space, store: store}
	p.IDs = ids
	return p
}

func (p *part[T]) setHierarchy(h bnb.Hierarchy) {
	driven := drive.Part(p.Space, h)
	p.Hierarchy = h
	p.Expand = driven.Expand
	p.Sweeper = driven.Sweeper
}

// A probe measures from a query to the items of one space.
type probe[T any] struct {
	bnb.Probe
	aim   func(T) error
	space *bnb.Space
}

// build makes a part of items with ascending ids. Nil ids count from 0.
// The larger space, which may be nil, is for [bnb.Space.Check].
func (r *recipe[T]) build(items []T, ids []int, larger *bnb.Space) (part[T], error) {
	if len(ids) == 0 || ids[len(ids)-1] == len(ids)-1 {
		ids = nil
	}
	p, err := r.pack(items, ids)
	if err != nil {
		return p, err
	}
	err = r.organize(&p, larger)
	return p, err
}

// organize gives a packed part its hierarchy.
func (r *recipe[T]) organize(p *part[T], larger *bnb.Space) (err error) {
	if err = p.Space.Check(larger); err == nil {
		var h bnb.Hierarchy
		h, err = r.builder.Build(p.Space)
		p.setHierarchy(h)
	}
	return blame(err, p.IDs)
}

// blame turns the item numbers in an error into ids.
func blame(err error, ids []int) error {
	if e, ok := errors.AsType[*bnb.ItemError](err); ok && ids != nil {
		named := make([]int, len(e.Items))
		for i, item := range e.Items {
			named[i] = ids[item]
		}
		return &bnb.ItemError{Items: named, Err: e.Err}
	}
	return err
}

func (p *part[T]) live() int { return p.Space.Len - int(p.dead) }

func (p *part[T]) alive(slot int) bool { return p.Dead == nil || !p.Dead(slot) }

// find returns the live slot that has an id, or -1.
func (p *part[T]) find(id int) int {
	slot, ok := id, 0 <= id && id < p.Space.Len
	if p.IDs != nil {
		slot, ok = slices.BinarySearch(p.IDs, id)
	}
	if !ok || !p.alive(slot) {
		return -1
	}
	return slot
}

// kill marks a slot as dead in this copy of the part. The returned function
// takes the mark back, for a write that fails.
func (p *part[T]) kill(slot int) (undo func()) {
	if p.graves == nil {
		p.graves = &graves{order: make([]atomic.Int32, p.Space.Len), bits: make([]atomic.Uint64, (p.Space.Len+63)/64)}
	}
	p.dead++
	g, dead := p.graves, p.dead
	version := g.set(slot, dead)
	p.Dead = func(slot int) bool {
		if bit := g.bits[slot>>6].Load() >> (slot & 63) & 1; g.version.Load() == version {
			return bit != 0
		}
		return uint32(g.order[slot].Load()-1) < uint32(dead)
	}
	return func() { g.set(slot, 0) }
}

// The graves of a part are shared by all states. Each state ignores the deaths
// after those that it knows of, so a delete copies nothing.
type graves struct {
	order   []atomic.Int32  // n for the n-th slot to die, or 0
	bits    []atomic.Uint64 // where order is not 0, for the latest state; small enough to stay cached
	version atomic.Int64    // rises before each change
}

func (g *graves) set(slot int, order int32) (version int64) {
	version = g.version.Add(1)
	g.order[slot].Store(order)
	word := &g.bits[slot>>6]
	word.Store(word.Load() ^ 1<<(slot&63))
	return version
}
