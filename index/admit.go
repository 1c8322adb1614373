package index

import (
	"slices"

	"github.com/nearby-go/nearby/internal/bound"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/metric"
)

// New items must go together with those of the index, as vectors of one length do.
// So they are packed beside a few witnesses.

// packBeside checks new items against a state's witnesses. It returns their copies,
// in room if they fit, and the [fieldWitnesses] among them all.
func (r *recipe[T]) packBeside(st *state[T], items []T, first int, room []T) (copies, witnesses []T, err error) {
	all := room
	witnessID, witness, ok := st.witness()
	if ok {
		all = append(append(all, witness), st.tail.witnesses...)
		for i := 0; st.mayHaveFields() && i < len(st.parts); i++ {
			all = append(all, fieldWitnesses(&st.parts[i].store)...)
		}
	}
	known := len(all)
	all = append(all, items...)
	store, err := r.traits.Pack(all)
	if err == nil && !r.traits.Proven {
		err = bound.Check(r.traits.Space(store, len(all)), st.parts[0].Space, 0)
	}
	if err != nil {
		return nil, nil, blame(err, append(slices.Repeat([]int{witnessID}, known), countFrom(first, len(items))...))
	}
	for i := known; i < len(all); i++ {
		all[i] = store.Item(i)
	}
	return all[known:], fieldWitnesses(&store), nil
}

// mayHaveFields spares most writes a visit to each part, which would double their time in a burst.
func (st *state[T]) mayHaveFields() bool {
	first := &st.parts[0]
	_, has := first.store.Data.(*bound.Formula)
	return has || first.Items == 0
}

// fieldWitnesses returns an item for each field that some items may lack, and one has.
func fieldWitnesses[T any](store *metric.Store[T]) (items []T) {
	for _, slot := range bound.Witnesses(store.Data) {
		items = append(items, store.Item(slot))
	}
	return items
}

// buildBeside builds a part of new items, whose ids are not known yet.
// An error names them by the ids that they would get in this state.
func (r *recipe[T]) buildBeside(st *state[T], items []T) (part[T], error) {
	// If the first is the odd one, Pack would blame the second.
	if _, _, err := r.packBeside(st, items[:1], st.nextID, nil); err != nil {
		return part[T]{}, err
	}
	p, err := r.build(items, nil, st.parts[0].Space)
	return p, drive.Renumber(err, func(slot int) int { return st.nextID + slot })
}

// witnessStep is a prime above any part's length. Its multiples reach every slot, but leap
// over a run of dead ones that each write would else walk again.
const witnessStep = 2654435761

// witness returns some live item.
func (st *state[T]) witness() (id int, item T, ok bool) {
	if len(st.tail.ids) > 0 {
		return st.tail.ids[0], st.tail.items[0], true
	}
	for i := range st.parts {
		p := &st.parts[len(st.parts)-1-i]
		if p.live() == 0 {
			continue
		}
		for step := range uint64(p.Slots()) {
			if slot := int(step * witnessStep % uint64(p.Slots())); p.alive(slot) {
				return p.ID(slot), p.store.Item(slot), true
			}
		}
	}
	return 0, item, false
}
