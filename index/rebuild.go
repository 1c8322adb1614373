package index

import (
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/parallel"
)

// A rebuild makes one part of the live items of some others. It holds no lock
// meanwhile, and at the end marks the items that were deleted as dead again.
type rebuild[T any] struct {
	inputs []part[T]  // with the deaths that the rebuild knows of
	larger *bnb.Space // for [bnb.Space.Check]
	done   chan struct{}

	// A rebuild that has failed keeps its inputs from being tried again, until enough
	// has been written to pay for that.
	failed  bool
	retryAt int64
}

func newRebuild[T any](inputs []part[T], st *state[T]) *rebuild[T] {
	return &rebuild[T]{inputs: slices.Clone(inputs), larger: st.parts[0].Space}
}

// same reports whether two values are one part, perhaps at different times.
func (p *part[T]) same(other part[T]) bool { return p.Space == other.Space }

func (b *rebuild[T]) takes(p part[T]) bool { return slices.ContainsFunc(b.inputs, p.same) }

// fits reports whether all the inputs are among some parts.
func (b *rebuild[T]) fits(parts []part[T]) bool {
	return !slices.ContainsFunc(b.inputs, func(p part[T]) bool { return !slices.ContainsFunc(parts, p.same) })
}

func (b *rebuild[T]) build(r *recipe[T]) (part[T], error) {
	items, ids := gather(b.inputs, tail[T]{})
	return r.build(items, ids, b.larger)
}

// replace returns some parts with the built one in place of the inputs.
func (b *rebuild[T]) replace(parts []part[T], built part[T]) []part[T] {
	others := slices.DeleteFunc(slices.Clone(parts), b.takes)
	return arrange(append(others, built))
}

// catchUp kills in the built part what has died in the inputs beyond the
// deaths that it knows of, which it counts for each input.
func (b *rebuild[T]) catchUp(built *part[T], known []int, parts []part[T]) {
	var slots []int32
	for i := range b.inputs {
		if at := slices.IndexFunc(parts, b.inputs[i].same); at >= 0 {
			now := &parts[at]
			for _, slot := range now.died[known[i]:] {
				slots = append(slots, int32(built.find(now.ID(int(slot)))))
			}
			known[i] = len(now.died)
		}
	}
	if len(slots) > 0 {
		built.kill(slots)
	}
}

// claim registers a rebuild of some parts of a state. If the index still has those,
// it takes them away from other rebuilds, whose results are then dropped.
func (u *upkeep[T]) claim(inputs []part[T], st *state[T]) *rebuild[T] {
	b := newRebuild(inputs, st)
	b.done = make(chan struct{})
	if b.fits(u.index.state.Load().parts) {
		u.rebuilds = slices.DeleteFunc(u.rebuilds, func(other *rebuild[T]) bool { return slices.ContainsFunc(inputs, other.takes) })
		u.rebuilds = append(u.rebuilds, b)
	}
	return b
}

// release ends a claim, and reports whether its result is still wanted.
func (u *upkeep[T]) release(b *rebuild[T]) bool {
	at := slices.Index(u.rebuilds, b)
	if at < 0 {
		return false
	}
	u.rebuilds = slices.Delete(u.rebuilds, at, at+1)
	return b.fits(u.index.state.Load().parts)
}

// run builds a claimed part and puts it in the index. It returns the part as it was built.
func (u *upkeep[T]) run(b *rebuild[T]) (part[T], error) {
	built, err := b.build(u.index.recipe)
	if err != nil {
		return built, err
	}
	current, known := built, make([]int, len(b.inputs))
	for i := range known {
		known[i] = len(b.inputs[i].died)
	}
	b.catchUp(&current, known, u.index.state.Load().parts) // so that little is left to do under the lock

	u.Lock()
	defer u.Unlock()
	if u.release(b) {
		old := u.index.state.Load()
		b.catchUp(&current, known, old.parts)
		u.index.state.Store(&state[T]{parts: b.replace(old.parts, current), tail: old.tail, nextID: old.nextID})
	}
	u.startRebuilds()
	return built, nil
}

// runInBackground is run for a rebuild whose failure goes to the next write.
func (u *upkeep[T]) runInBackground(b *rebuild[T]) {
	defer close(b.done)
	defer parallel.BePolite()()
	failure := parallel.Attempt(func() error {
		_, err := u.run(b)
		return err
	})
	if failure != nil {
		u.fail(b, failure)
	}
}

// runNow is run for a rebuild whose failure goes to the caller.
func (u *upkeep[T]) runNow(b *rebuild[T]) (part[T], error) {
	defer close(b.done)
	defer u.fail(b, nil) // which does nothing after a success
	return u.run(b)
}

// fail sets the inputs of a rebuild aside and keeps its failure, if any, unless it is no longer wanted.
func (u *upkeep[T]) fail(b *rebuild[T], failure func() error) {
	u.Lock()
	defer u.Unlock()
	if !u.release(b) {
		return
	}
	u.keepFailure(failure)
	b.failed = true
	b.retryAt = u.written + int64(slotCount(b.inputs)/decay) + 1
	u.rebuilds = append(u.rebuilds, b)
	u.startRebuilds()
}
