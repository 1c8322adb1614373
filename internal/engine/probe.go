package engine

import (
	"fmt"
	"math"
)

// A Probe is a bnb.Probe. The other interfaces here are its optional fast paths.
type Probe interface {
	Distance(item int, limit float64) float64
}

// A BulkProbe measures several items at once, so that it waits for memory only once.
type BulkProbe interface {
	Probe
	// Distances sets out[i] to the distance to items[i].
	Distances(items []int32, out []float64)
}

// A LoopProbe runs the loop of a scan itself, which spares a call for each item.
type LoopProbe interface {
	Probe
	// NextWithin returns the first item from one up to another whose distance is
	// within the radius or is not finite, with that distance; or else end.
	NextWithin(radius float64, item, end int) (int, float64)
}

// An ItemProbe can aim at an item of its space without preparing it again.
type ItemProbe interface {
	Probe
	AimAt(item int)
}

// A RawProbe belongs to a space whose items are float32 vectors, and their own
// points. A hierarchy that holds the points can so spare the search a trip to the store.
type RawProbe interface {
	Probe
	// DistancesTo sets out[i] to the distance to the item whose coordinates have
	// the bits words[starts[i]], words[starts[i]+stride] and so on.
	DistancesTo(words []uint32, starts []int, stride int, out []float64)
}

// An Explainer is a probe that can tell why a distance is not [Valid].
type Explainer interface {
	// Explain returns the cause, or nil if it finds none.
	Explain(item int) error
}

// A SlowProbe can take many milliseconds over one distance, and so looks at the context itself.
type SlowProbe interface {
	Probe
	// StopWith lets the probe return any distance once stopped reports true, until it is aimed again.
	StopWith(stopped func() bool)
}

// Distances sets out[i] to a probe's distance to items[i], in bulk where it can.
func Distances(p Probe, items []int32, out []float64) {
	if bulk, ok := p.(BulkProbe); ok {
		bulk.Distances(items, out)
		return
	}
	for i, item := range items {
		out[i] = p.Distance(int(item), math.Inf(1))
	}
}

// Valid reports whether a distance is finite, and not negative unless it may be
// signed. A signed distance may also be +Inf, which means that the item is no result.
func Valid(d float64, signed bool) bool {
	if signed {
		return d > math.Inf(-1)
	}
	return 0 <= d && d <= math.MaxFloat64
}

// Invalid says what is wrong with a distance that is not [Valid].
func Invalid(d float64) error {
	if d-d == 0 {
		return fmt.Errorf("%v, but a metric is never negative", d)
	}
	return fmt.Errorf("%v, not a finite number", d)
}
