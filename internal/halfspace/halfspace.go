// Package halfspace bounds the distance to the items on one side of the hyperplane
// between two pivots. The metric trees prune by it, and partitions copy by it.
package halfspace

import "github.com/nearby-go/nearby/bnb"

// Bound is for a query at d1 from a pivot p₁ and at d2 from its rival
// p₂, which are base apart. If d(x, p₁) ≤ d(x, p₂), then
//
//	d(q, x) ≥ (d1 − d2) / 2.
//
// With the four-point property, q, x and the pivots fit in Euclidean space, where
// the distance to the bisecting plane is a larger bound (Hilbert exclusion):
//
//	d(q, x) ≥ (d1² − d2²) / (2 · base).
func Bound(sp *bnb.Space, d1, d2, base float64) float64 {
	slack := sp.Slack(d1 + d2)
	bound := (d1-d2)/2 - 4*slack // two triangles, of which each side may be off
	// The squares magnify rounding, that of x's distances too. Those are below
	// 2(d1 + d2) for any x that is near enough to matter, so their squares are off
	// by less than 32 slacks of d1 + d2.
	lead := d1 - d2 - 32*slack
	if sp.FourPoint && lead > 0 {
		return max(bound, lead/2*((d1+d2)/(base+4*slack)))
	}
	return bound
}
