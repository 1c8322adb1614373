package engine

// A Node names a set of items in a way that only its hierarchy understands.
type Node int64

const (
	// Root is the node that stands for all the items.
	Root Node = 0
	// Rest is the node that stands for what a hierarchy left with [Search.Defer].
	// It has no children.
	Rest Node = -1
)

// A Sweeper is a hierarchy whose last resort is a pass over its items, which
// the queries of a batch can share.
type Sweeper interface {
	// Sweep finishes the searches that called [Search.Defer].
	Sweep(tile []*Search)
}

// A Part is one of the hierarchies that an index consists of. Package drive makes one.
//
// The index keeps what it was given in slots, ordered by id. The hierarchy sees
// items. Item i is slot i, unless Copies gives an item several slots.
type Part struct {
	Owner   any // searches reuse their scratch memory among parts with an equal one
	Items   int
	Signed  bool                // a distance may be negative
	Expand  func(*Search, Node) // the hierarchy's
	Sweeper Sweeper             // the hierarchy, if it is one
	Costly  bool                // a distance costs far more than the hierarchy's work on an item
	Blame   func(ids []int, err error) error

	Copies *Copies
	IDs    []int               // each slot's id; nil if that is its number
	Dead   func(slot int) bool // nil if all are live
}

// Slots returns the number of slots.
func (p *Part) Slots() int {
	if p.Copies != nil {
		return len(p.Copies.Slots)
	}
	return p.Items
}

// ID returns a slot's id.
func (p *Part) ID(slot int) int {
	if p.IDs == nil {
		return slot
	}
	return p.IDs[slot]
}

// FirstID returns the lowest id among an item's slots. It ascends with the item.
func (p *Part) FirstID(item int) int {
	if p.Copies != nil {
		item = int(p.Copies.Slots[p.Copies.Starts[item]])
	}
	return p.ID(item)
}
