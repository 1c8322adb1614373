package bnb

import (
	"math"
	"testing"
)

// Hits that come in order form no heap until a later one displaces the last.
func TestHitsInOrderCanStillBeDisplaced(t *testing.T) {
	const k = 2 * few
	for _, late := range []int{0, 1, k / 2} {
		var r results
		r.reset(&Goal{K: k, Radius: math.Inf(1)})
		for i := range 2 * k {
			id := (i + late) % (2 * k)
			r.add(Hit{Distance: float64(id / 3), ID: id})
		}
		hits := r.sorted()
		for id := range k {
			if len(hits) != k || hits[id].ID != id {
				t.Fatalf("with %d late ones, the hits are %v", late, hits)
			}
		}
	}
}
