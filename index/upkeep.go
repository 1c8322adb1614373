package index

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/nearby-go/nearby/internal/parallel"
)

const (
	// quietTime is how long an index must go without a write to count as quiet.
	quietTime = 100 * time.Millisecond
	// fewWrites leave a tail that slows even the fastest searches by under a half.
	fewWrites = 7
)

// An upkeep keeps the parts of an index few and their dead slots rare, by rebuilds
// that run beside the writes. It has goroutines only while there is work for them.
type upkeep[T any] struct {
	index *Index[T]

	foreground sync.Mutex // held by the Compact or Save that rebuilds; taken before the other

	sync.Mutex // held for each change of the state, and guards the rest
	draft      draft[T]
	rebuilds   []*rebuild[T]
	ratio      float64       // for the rebuilds that follow the latest write
	burstTail  int           // the length at which a tail is full while nobody searches
	delay      time.Duration // see backpressure
	written    int64         // the items ever added and removed
	settled    int64         // what written was when the index was last quiet
	watching   bool          // a call of settle is due
	inline     bool          // writes make all rebuilds themselves
	failure    func() error  // reports what went wrong in the background
}

// newIndex returns an index that can be written to.
func newIndex[T any](r *recipe[T], st *state[T]) *Index[T] {
	x := &Index[T]{recipe: r}
	x.upkeep = &upkeep[T]{index: x, ratio: steadyRatio}
	x.state.Store(st)
	return x
}

// begin returns the draft of the next state. Its caller holds the lock until it has discarded that.
func (u *upkeep[T]) begin() *draft[T] {
	old := u.index.state.Load()
	u.draft.recipe = u.index.recipe
	u.draft.state = &state[T]{parts: old.parts, tail: old.tail, nextID: old.nextID}
	return &u.draft
}

// tidy seals a full tail, and makes a rebuild that is due if it is small.
func (u *upkeep[T]) tidy(w *draft[T]) error {
	burst := !w.removed && !u.inline && !w.wasSearched.Load()
	// A metric that is not proven is checked by each build, which should not come late.
	mayGrow := burst && w.traits.Proven
	if n := len(w.tail.ids); n >= shortTail && (!mayGrow || n >= u.burstTail) {
		if err := w.seal(); err != nil {
			return err
		}
	}
	if !w.untidy {
		return nil
	}
	w.wasSearched.Store(false)
	u.burstTail = min(longTail, w.len()/tailShare)
	u.ratio = steadyRatio
	if burst {
		u.ratio = burstRatio
	}
	inputs := u.plan(w.parts, u.ratio, 0)
	if inputs == nil || slotCount(inputs) > smallPart && !u.inline {
		return nil
	}
	b := newRebuild(inputs, w.state)
	built, err := b.build(w.recipe)
	if err == nil {
		w.parts = b.replace(w.parts, built)
	}
	return err
}

// publish makes a draft the state of the index, and starts the work that this calls for.
func (u *upkeep[T]) publish(w *draft[T]) {
	w.undo = nil
	u.index.state.Store(w.state)
	u.written += int64(w.written)
	if w.untidy {
		u.startRebuilds()
	}
	if !u.watching {
		u.watch(quietTime)
	}
}

// startRebuilds starts those that are due in the background.
func (u *upkeep[T]) startRebuilds() {
	st := u.index.state.Load()
	for !u.inline {
		inputs := u.plan(st.parts, u.ratio, 0)
		if inputs == nil {
			break
		}
		go u.runInBackground(u.claim(inputs, st))
	}
	u.delay = u.backpressure(st.parts)
}

// busy reports whether a rebuild is running.
func (u *upkeep[T]) busy() bool {
	return slices.ContainsFunc(u.rebuilds, func(b *rebuild[T]) bool { return !b.failed })
}

// unsettled reports whether enough has been written, since the index was last quiet, to slow its searches.
func (u *upkeep[T]) unsettled() bool { return u.written-u.settled > fewWrites && !u.inline }

// watch has settle called after a pause, if there is cause.
func (u *upkeep[T]) watch(pause time.Duration) {
	u.watching = u.unsettled()
	if u.watching {
		seen := u.written
		time.AfterFunc(pause, func() { u.settle(seen) })
	}
}

// settle rebuilds as much as the writes have paid for, if there was none since seen.
// So an index that was written to in a burst ends up as one part.
func (u *upkeep[T]) settle(seen int64) {
	start := time.Now()
	var b *rebuild[T]
	failure := parallel.Attempt(func() (err error) {
		b, err = u.claimIfQuiet(seen)
		return err
	})
	if b != nil {
		u.runInBackground(b)
	}
	u.Lock()
	defer u.Unlock()
	u.keepFailure(failure)
	// Writes that come at intervals must not keep the cores busy all the time.
	u.watch(max(quietTime, time.Since(start)))
}

// claimIfQuiet returns the rebuild, if any is due, for an index that has had no write since seen.
func (u *upkeep[T]) claimIfQuiet(seen int64) (*rebuild[T], error) {
	u.Lock()
	defer u.Unlock()
	if u.written != seen || u.busy() || !u.unsettled() {
		return nil, nil
	}
	burst := int(min(u.written-u.settled, math.MaxInt32/2))
	u.settled = u.written
	st, err := u.sealTail()
	if err != nil {
		return nil, err
	}
	inputs := u.plan(st.parts, quietRatio, burst)
	if inputs == nil {
		return nil, nil
	}
	return u.claim(inputs, st), nil
}

// sealTail publishes and returns a state that has no tail.
func (u *upkeep[T]) sealTail() (*state[T], error) {
	w := u.begin()
	defer w.discard()
	if err := w.seal(); err != nil {
		return nil, err
	}
	u.index.state.Store(w.state)
	return w.state, nil
}

// keepFailure keeps the first failure, which may be nil, until it is reported.
func (u *upkeep[T]) keepFailure(failure func() error) {
	if u.failure == nil {
		u.failure = failure
	}
}

// ErrRebuild is wrapped, together with the cause, by the error of a call that did
// nothing but report that a rebuild in the background has failed. The index still
// holds all its items, and the call can be made again.
var ErrRebuild = errors.New("this call was not made, because an earlier rebuild of the index failed")

// reportFailure returns the error of a rebuild in the background, or continues its panic, once.
func (u *upkeep[T]) reportFailure() error {
	failure := u.failure
	if failure == nil {
		return nil
	}
	u.failure = nil
	return fmt.Errorf("%w: %w", ErrRebuild, failure())
}
