package index

import "slices"

// Compact and Save rebuild on their caller's goroutine, one at a time.

// Compact rebuilds an index that has been written to, so that it is as fast and as
// small as a new one. Writes keep it near that by themselves. Compact returns when
// it is done, and so are the rebuilds that were running. Other writes carry on meanwhile.
func (x *Index[T]) Compact() error {
	if x.readOnly {
		return errReadOnly
	}
	u := x.upkeep
	u.foreground.Lock()
	defer u.foreground.Unlock()
	b, others, err := u.claimAll()
	if b != nil {
		_, err = u.runNow(b)
	}
	for _, other := range others {
		<-other.done
	}
	return err
}

// claimAll returns the rebuild of the whole index, if it needs one, and the rebuilds that this replaces.
func (u *upkeep[T]) claimAll() (b *rebuild[T], others []*rebuild[T], err error) {
	u.Lock()
	defer u.Unlock()
	if err := u.reportFailure(); err != nil {
		return nil, nil, err
	}
	st, err := u.sealTail()
	if err != nil {
		return nil, nil, err
	}
	u.settled = u.written
	others = slices.Clone(u.rebuilds)
	if len(st.parts) > 1 || !st.parts[0].clean() {
		b = u.claim(st.parts, st)
	}
	return b, others, nil
}

// cleanParts returns the index as it is now, and its items as few parts that each have a
// structure and no dead slots. The index keeps what that takes to build, so it is built once.
func (x *Index[T]) cleanParts() (*state[T], []part[T], error) {
	st, err := x.cleanState()
	if err != nil || len(st.tail.ids) == 0 {
		return st, st.parts, err
	}
	// The tail is built for the file alone, with at most the parts that are as small.
	parts, err := x.searchable(st)
	if err != nil {
		return nil, nil, err
	}
	b := newRebuild(due(parts, steadyRatio, 0, anyRun), st)
	built, err := b.build(x.recipe)
	if err != nil {
		return nil, nil, err
	}
	return st, b.replace(parts, built), nil
}

func anyRun[T any]([]part[T]) bool { return true }

// cleanState is cleanParts but for the tail.
func (x *Index[T]) cleanState() (*state[T], error) {
	u := x.upkeep
	u.foreground.Lock()
	defer u.foreground.Unlock()
	u.Lock()
	st := x.state.Load()
	from := len(st.parts) - len(due(st.parts, steadyRatio, len(st.tail.ids), anyRun))
	if dirty := slices.IndexFunc(st.parts, func(p part[T]) bool { return !p.clean() }); dirty >= 0 {
		from = min(from, dirty)
	}
	if from == len(st.parts) {
		u.Unlock()
		return st, nil
	}
	b := u.claim(st.parts[from:], st)
	u.Unlock()

	built, err := u.runNow(b)
	if err != nil {
		return st, err
	}
	clean := &state[T]{parts: b.replace(st.parts, built), tail: st.tail, nextID: st.nextID}
	if x.readOnly {
		x.state.Store(clean)
	}
	return clean, nil
}
