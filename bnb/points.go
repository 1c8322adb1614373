package bnb

// Points is the [Space.Data] of a metric that has coordinates: its items map to
// points, such that the distance grows with the Lp distance between the points.
// The probes of such a space are [PointProbe]s.
type Points interface {
	// Dim returns the number of coordinates.
	Dim() int
	// Norm returns the p of Lp, from 1 to +Inf.
	Norm() float64
	// Point writes an item's coordinates, which are finite, to dst.
	Point(item int, dst []float64)
	// Prefetch hints that some items will be read soon.
	Prefetch(items []int32)
}

// A PointProbe translates between the metric's distances and gaps, which are
// exact Lp distances from the query's point to the items' points. Each method
// allows for the metric's own rounding.
type PointProbe interface {
	Probe
	// Point returns the query's coordinates, which are finite.
	Point() []float64
	// Reach returns a gap that no item within the radius exceeds. It is
	// negative if no item can be that near. The radius may be infinite.
	Reach(radius float64) float64
	// Bound returns a lower bound on the distance to items with at least this gap.
	Bound(gap float64) float64
	// Blur tells how well gaps order the items: one whose gap exceeds
	// g·(1+2⁻³⁰) + Blur is strictly farther than any with a gap up to g.
	Blur() float64
}

// Terms is the [Space.Data] of a distance that is a sum with one term, never
// negative, for each dimension. The probes of such a space are [TermProbe]s.
type Terms interface {
	// Terms returns the number of dimensions.
	Terms() int
}

// A TermProbe can stop part of the way through its sum.
type TermProbe interface {
	Probe
	// Partial returns the sum of an item's first n terms, which is at most its distance.
	Partial(item, n int) float64
}
