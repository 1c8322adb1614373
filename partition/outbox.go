package partition

import (
	"maps"
	"slices"
)

// fullBlock is the bytes at which a block leaves. Larger ones would move no faster.
const fullBlock = 1 << 20

// An outbox gathers records into blocks. After an error it emits no more.
type outbox[K ID, T any] struct {
	sizer[K, T]
	plan   *Plan[K, T]
	emit   func(Block) error
	drafts map[int]*draft[K, T] // by cell and kind
	held   int64
	err    error
}

// A draft is a block that is not yet full.
type draft[K ID, T any] struct {
	records[K, T]
	cell, kind int
	size       int64
}

func (p *Plan[K, T]) newOutbox(emit func(Block) error) *outbox[K, T] {
	return &outbox[K, T]{sizer: newSizer[K, T](), plan: p, emit: emit, drafts: map[int]*draft[K, T]{}}
}

func (o *outbox[K, T]) put(cell int, as role, rec record[K, T], size int64) {
	d := o.draft(cell, kindOf[as])
	d.ids = append(d.ids, rec.id)
	d.items = append(d.items, rec.item)
	if o.plan.NeedsReach() {
		d.reaches = append(d.reaches, rec.reach)
	}
	o.grow(d, size)
}

// register sends a bare id to the one cell that would also get a second row with that id.
func (o *outbox[K, T]) register(side Side, id K) {
	d := o.draft(hashOf(id).column(o.plan.Count), leftIDs+int(side))
	d.ids = append(d.ids, id)
	o.grow(d, sizeOfID(id))
}

func (o *outbox[K, T]) draft(cell, kind int) *draft[K, T] {
	d := o.drafts[cell*kinds+kind]
	if d == nil {
		d = &draft[K, T]{cell: cell, kind: kind}
		o.drafts[cell*kinds+kind] = d
	}
	return d
}

func (o *outbox[K, T]) grow(d *draft[K, T], size int64) {
	d.size += size
	o.held += size
	if d.size >= fullBlock {
		o.send(d)
	}
	if o.held > outboxRoom(o.plan.Memory) {
		o.sendAll()
	}
}

func (o *outbox[K, T]) send(d *draft[K, T]) {
	delete(o.drafts, d.cell*kinds+d.kind)
	o.held -= d.size
	if o.err != nil {
		return
	}
	data, err := o.plan.encode(d.records)
	if err != nil {
		o.err = err
		return
	}
	o.err = o.emit(Block{Cell: d.cell, Kind: d.kind, Data: data})
}

func (o *outbox[K, T]) sendAll() {
	for _, key := range slices.Sorted(maps.Keys(o.drafts)) {
		o.send(o.drafts[key])
	}
}

func (o *outbox[K, T]) flush() error {
	o.sendAll()
	return o.err
}
