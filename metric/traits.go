package metric

import (
	"math"
	"reflect"
	"slices"

	"github.com/nearby-go/nearby/bnb"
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
	// metric of the owner's type.
	Owner Metric[T]

	// Name identifies the metric, with its parameters, in a saved index.
	Name string

	Integer    bool // every distance is a whole number
	FourPoint  bool // any four items embed in Euclidean space with the same distances
	NoTriangle bool // no axiom need hold, and a distance may be negative
	Symmetric  bool // d(a, b) = d(b, a) even so; TraitsOf sets it for every true metric
	Proven     bool // Pack rejects all bad items, so a build need not test the axioms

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
	}
	t.Symmetric = t.Symmetric || !t.NoTriangle
	if t.Pack == nil {
		t.Pack = plain(m.Distance)
	}
	return t
}

// plain packs the items as they are.
func plain[T any](distance func(a, b T) float64) func([]T) (Store[T], error) {
	return func(items []T) (Store[T], error) {
		kept := slices.Clone(items)
		probe := func() (bnb.Probe, func(T) error) {
			p := &plainProbe[T]{distance: distance, items: kept}
			return p, func(query T) error { p.query = query; return nil }
		}
		return Store[T]{Item: func(i int) T { return kept[i] }, Probe: probe}, nil
	}
}

func keep[T any](items []T) func(int) T {
	kept := slices.Clone(items)
	return func(i int) T { return kept[i] }
}

type plainProbe[T any] struct {
	distance func(a, b T) float64
	items    []T
	query    T
}

func (p *plainProbe[T]) Distance(item int, _ float64) float64 {
	return p.distance(p.query, p.items[item])
}

func (p *plainProbe[T]) Distances(items []int32, out []float64) {
	distance, all := p.distance, p.items
	for i, item := range items {
		out[i] = distance(p.query, all[item])
	}
}

func (p *plainProbe[T]) NextWithin(radius float64, item, end int) (int, float64) {
	for ; item < end; item++ {
		if d := p.distance(p.query, p.items[item]); !(d > radius) || d > math.MaxFloat64 {
			return item, d
		}
	}
	return end, 0
}
