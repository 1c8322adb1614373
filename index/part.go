package index

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/bound"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/interrupt"
	"github.com/nearby-go/nearby/internal/recall"
	"github.com/nearby-go/nearby/metric"
)

// A part is some items, in slots ordered by id, with their hierarchy.
// Only its marks on dead slots ever change.
type part[T any] struct {
	engine.Part
	store      metric.Store[T] // of the slots
	Space      *bnb.Space      // of the hierarchy's items; see copies.go
	Hierarchy  bnb.Hierarchy   // nil scans every item
	unbuilt    bool            // it was a tail, and is scanned
	newProbe   func() (bnb.Probe, func(T) error)
	recalls    *recall.Table
	tombstones *tombstones
	died       []int32 // the dead slots, in the order of their deaths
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
	p := r.newPart(store, len(items), ids)
	p.setHierarchy(bound.Unindexed(p.Space))
	return p, nil
}

func (r *recipe[T]) newPart(store metric.Store[T], n int, ids []int) part[T] {
	space := r.traits.Space(store, n)
	p := part[T]{Part: drive.Part(space, nil), store: store, Space: space, newProbe: store.Probe, recalls: recall.NewTable()}
	p.IDs = ids
	return p
}

func (p *part[T]) setHierarchy(h bnb.Hierarchy) {
	driven := drive.Part(p.Space, h)
	p.Hierarchy = h
	p.Expand = driven.Expand
	p.Sweeper = driven.Sweeper
	p.Costly = driven.Costly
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
	return r.buildContext(context.Background(), items, ids, larger)
}

// buildContext is build that returns as soon as the items are packed and the context has ended.
// The builder then winds down in the background.
func (r *recipe[T]) buildContext(ctx context.Context, items []T, ids []int, larger *bnb.Space) (part[T], error) {
	if len(ids) == 0 || ids[len(ids)-1] == len(ids)-1 {
		ids = nil
	}
	p, err := r.pack(items, ids)
	if err != nil {
		return p, err
	}
	return interrupt.Call(ctx, func() (part[T], error) { return r.organize(ctx, p, larger) })
}

// boundPairs is how many pairs a build tries a lower bound on. Each is a call of the costly distance.
const boundPairs = 16

// organize returns a packed part with its hierarchy.
func (r *recipe[T]) organize(ctx context.Context, p part[T], larger *bnb.Space) (part[T], error) {
	if p.Copies == nil {
		if items := r.findCopies(&p); items != nil {
			if err := r.collapse(&p, items); err != nil {
				return p, err
			}
		}
	}
	defer interruptCalls(ctx, p.Space)()
	if err := cmp.Or(checkProbe(&p), bound.Check(p.Space, larger, boundPairs)); err != nil {
		return p, drive.Renumber(err, p.FirstID)
	}
	h, err := bound.Through(r.builder, p.Space).Build(p.Space)
	p.setHierarchy(h)
	return p, drive.Renumber(err, p.FirstID)
}

// checkProbe reports a probe that lacks what its store's data calls for.
func checkProbe[T any](p *part[T]) error {
	_, hasPoints := p.Space.Data.(bnb.Points)
	_, hasTerms := p.Space.Data.(bnb.Terms)
	if !hasPoints && !hasTerms {
		return nil
	}
	probe, _ := p.newProbe()
	if _, ok := probe.(bnb.PointProbe); hasPoints && !ok {
		return fmt.Errorf("the store has bnb.Points, but its probe, a %T, is no bnb.PointProbe: it needs the methods Point, Reach, Bound and Blur", probe)
	}
	if _, ok := probe.(bnb.TermProbe); hasTerms && !ok {
		return fmt.Errorf("the store has bnb.Terms, but its probe, a %T, is no bnb.TermProbe: it needs the method Partial", probe)
	}
	return nil
}

// blame turns the slots in an error into ids. Nil ids count from 0.
func blame(err error, ids []int) error {
	if ids == nil {
		return err
	}
	return drive.Renumber(err, func(slot int) int { return ids[slot] })
}

func (p *part[T]) live() int { return p.Slots() - len(p.died) }

func (p *part[T]) alive(slot int) bool { return p.Dead == nil || !p.Dead(slot) }

// find returns the live slot that has an id, or -1.
func (p *part[T]) find(id int) int {
	slot, ok := id, 0 <= id && id < p.Slots()
	if p.IDs != nil {
		slot, ok = slices.BinarySearch(p.IDs, id)
	}
	if !ok || !p.alive(slot) {
		return -1
	}
	return slot
}
