package trees

import (
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/kernel"
)

// shellBound is for a query at d from a pivot p. If low ≤ d(x, p) ≤ high, then
//
//	d(q, x) ≥ d − high   and   d(q, x) ≥ low − d.
//
// Rounding can move all three sides of that triangle. For any x that is near
// enough to matter, they add up to less than 4(d + low).
func shellBound(sp *bnb.Space, d, low, high float64) float64 {
	return max(d-high, low-d) - sp.Slack(4*(d+low))
}

// shell returns the narrowest shell around a pivot that holds some members.
func (c *cell) shell(pivot int, members []int) fence {
	f := fence{Kind: shell, Pivot: int32(pivot), Low: math.Inf(1)}
	for _, member := range members {
		d := c.distance(member, pivot)
		f.Low, f.High = min(f.Low, d), max(f.High, d)
	}
	if pivot >= len(c.table) {
		return f
	}
	// Of a shared pivot only codes are known, which are rounded down.
	if f.High == kernel.MaxCode*c.step {
		f.High = math.Inf(1)
	} else if !exact(c.sp, c.step) {
		f.High += c.step
	}
	return f
}

// rings cuts the members into at most m rings around a pivot. They hold about
// equally many, and all but the last can be cut into full leaves.
func (c *cell) rings(pivot, m int) [][]int {
	n := len(c.items) - len(c.pivots)
	leaves := ceil.Div(n, c.leafSize)
	cuts := make([]int, min(m, leaves))
	used := 0 // leaves
	for i := range cuts {
		used += (leaves - used) / (len(cuts) - i)
		cuts[i] = min(used*c.leafSize, n)
	}
	members := c.ranked(pivot, cuts...)
	rings := make([][]int, len(cuts))
	from := 0
	for i, to := range cuts {
		rings[i] = members[from:to]
		from = to
	}
	return rings
}

// branchIntoShells makes a branch of each ring around a pivot.
func (c *cell) branchIntoShells(pivot int, rings [][]int) {
	for _, ring := range rings {
		c.branch(ring, c.shell(pivot, ring))
	}
}

// ranked returns the members in order of their distance to a pivot. Given some
// ascending cuts, it orders them only so far that the nearer come before each cut.
func (c *cell) ranked(pivot int, cuts ...int) []int {
	members := c.members()
	keys := make([]uint64, len(members))
	for i, member := range members {
		keys[i] = rankKey(c.distance(member, pivot), member)
	}
	if len(cuts) == 0 {
		slices.Sort(keys)
	}
	from := 0
	for _, cut := range cuts {
		if cut < len(keys) {
			kernel.Select(keys[from:], cut-from)
			from = cut
		}
	}
	for i, key := range keys {
		members[i] = numberOf(key)
	}
	return members
}

// rankKey orders by the first six digits of a distance, then by a number. That
// is enough, as a fence is always drawn around the members that a branch did get.
func rankKey(distance float64, number int) uint64 {
	return math.Float64bits(distance)<<1&^math.MaxInt32 | uint64(number)
}

// numberOf returns the number in a rankKey.
func numberOf(key uint64) int { return int(key & math.MaxInt32) }
