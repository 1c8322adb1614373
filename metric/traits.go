package metric

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
)

// Traits are what a metric promises beyond the axioms, and its fast paths.
// A metric states them with the optional method
//
//	Traits() metric.Traits[T]
//
// Each field's zero value promises nothing. Package proptest checks promises.
type Traits[T any] struct {
	// Owner is the metric that makes the promises. A type that embeds a metric
	// and overrides Distance inherits the method, so traits count only for a
	// metric of the owner's type. An index refuses traits with no owner.
	Owner Metric[T]

	// Name identifies the metric, with its parameters, in a saved index.
	Name string

	Integer     bool // every distance is a whole number
	FourPoint   bool // any four items embed in Euclidean space with the same distances
	NoTriangle  bool // no axiom need hold, and a distance may be negative
	Symmetric   bool // d(a, b) = d(b, a) even so; TraitsOf sets it for every true metric
	NonNegative bool // d(a, b) ≥ 0 even so; likewise
	Proven      bool // Pack rejects all bad items, so a build need not test the axioms

	// Pack validates items and stores them for measuring. It must not keep the
	// slice. It blames a bad item with a [bnb.ItemError].
	Pack func(items []T) (Store[T], error)

	// Adopt is Pack for strings, or slices of numbers, that already lie end to
	// end. It keeps them instead of copying, so that loading is fast and a file
	// can be searched in place.
	Adopt func(Joined[T]) (Store[T], error)

	// Builder is the structure that suits the metric best. It finds the items
	// in [bnb.Space.Data].
	Builder bnb.Builder
}

// A Store holds items, numbered from 0, and never changes.
type Store[T any] struct {
	// Item returns an item, which may share the store's memory.
	Item func(i int) T

	// Probe returns a new probe for one goroutine, and the function that
	// validates a query and aims the probe at it, any number of times.
	// The probe's distances are those of Distance(query, item), to the bit.
	Probe func() (probe bnb.Probe, aim func(query T) error)

	// Data is what builders see of the store, as [bnb.Space.Data].
	Data any

	// Keys is for a store whose Data holds keys that a function gave for the items.
	// It returns them in a slice, so that a saved structure is not used with others.
	// A store of several fields returns a []func() any, with such a function for each.
	Keys func() any

	// Scale is for a store that derives a number from all its items, such as
	// the largest length. It is saved, and comes back as [Joined.Scale].
	Scale float64
}

// Joined is items that lie end to end.
type Joined[T any] struct {
	All    T     // which may be read-only memory
	Starts []int // for strings: item i is All[Starts[i]:Starts[i+1]]
	Width  int   // for slices, which are rows of a matrix: their length; there is at least one

	// Touch, if not nil, must be called each time before a row is read. The rows
	// are then on disk and were valid when saved, so Adopt should read none.
	Touch func(row int)
	Scale float64 // set with Touch
}

// TraitsOf returns the traits that m states for itself. Pack is never nil.
func TraitsOf[T any](m Metric[T]) Traits[T] {
	t := Traits[T]{Owner: m}
	if promiser, ok := m.(interface{ Traits() Traits[T] }); ok {
		stated := promiser.Traits()
		owner, own := reflect.TypeOf(stated.Owner), reflect.TypeOf(m)
		if owner == own || own.Kind() == reflect.Pointer && owner == own.Elem() {
			t = stated
		}
		if owner == nil {
			t.Pack = refuse[T](fmt.Errorf("the Traits of %T have no Owner; set that to the metric itself", m))
		}
	}
	t.Symmetric = t.Symmetric || !t.NoTriangle
	t.NonNegative = t.NonNegative || !t.NoTriangle
	if t.Pack == nil {
		t.Pack = plain(m.Distance)
	}
	return t
}

// Space returns a store of n items as a [bnb.Builder] sees it.
func (t *Traits[T]) Space(store Store[T], n int) *bnb.Space {
	type aimable struct {
		bnb.Probe
		aim func(T) error
	}
	var probes sync.Pool
	from := func(item int, use func(bnb.Probe)) {
		p, _ := probes.Get().(*aimable)
		if p == nil {
			p = new(aimable)
			p.Probe, p.aim = store.Probe()
		}
		if aimer, ok := p.Probe.(engine.ItemProbe); ok {
			aimer.AimAt(item)
		} else {
			_ = p.aim(store.Item(item)) // Pack has accepted the item
		}
		use(p.Probe)
		probes.Put(p)
	}
	return &bnb.Space{
		Len: n, Data: store.Data, From: from,
		Integer: t.Integer, FourPoint: t.FourPoint, NoTriangle: t.NoTriangle, Proven: t.Proven,
	}
}

// inherit returns the promises of another metric, as an owner's that keeps them all.
func inherit[T, K any](owner Metric[T], from Traits[K]) Traits[T] {
	return Traits[T]{
		Owner: owner, Builder: from.Builder,
		Integer: from.Integer, FourPoint: from.FourPoint, NoTriangle: from.NoTriangle,
		Symmetric: from.Symmetric, NonNegative: from.NonNegative, Proven: from.Proven,
	}
}

// refuse is the Pack of a metric that was put together wrongly.
func refuse[T any](err error) func([]T) (Store[T], error) {
	return func([]T) (Store[T], error) { return Store[T]{}, err }
}
