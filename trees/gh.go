package trees

import (
	"slices"

	"github.com/nearby-go/nearby/bnb"
)

// GH is Uhlmann's generalized hyperplane tree. Each node has two pivots, and
// each item goes to the branch of the nearer one.
type GH struct {
	LeafSize, Pivots int // see the package's documentation
}

const ghName = "generalized hyperplane tree"

// Build implements [bnb.Builder].
func (b GH) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	return grow(sp, ghName, b.LeafSize, b.Pivots, func(c *cell) {
		pivots := []int{c.addPivot(c.anyMember()), c.addPivot(c.anyMember())}
		for i, members := range c.voronoi(pivots) {
			c.branch(members, c.hyperplane(pivots[i], pivots[1-i]))
		}
	})
}

// Blanks implements [bnb.Restorer].
func (GH) Blanks(sp *bnb.Space) []bnb.Flat { return blank(sp, ghName) }

// hyperplaneBound is for a query at d1 from a pivot p₁ and at d2 from its rival
// p₂, which are base apart. If d(x, p₁) ≤ d(x, p₂), then
//
//	d(q, x) ≥ (d1 − d2) / 2.
//
// With the four-point property, q, x and the pivots fit in Euclidean space, where
// the distance to the bisecting plane is a larger bound (Hilbert exclusion):
//
//	d(q, x) ≥ (d1² − d2²) / (2 · base).
func hyperplaneBound(sp *bnb.Space, d1, d2, base float64) float64 {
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

// hyperplane returns the fence around the items that are no farther from a pivot
// than from its rival. The later of the two must be this node's.
func (c *cell) hyperplane(pivot, rival int) fence {
	later, _ := slices.BinarySearch(c.items, c.column(max(pivot, rival)).pivot)
	return fence{Kind: hyperplane, Pivot: int32(pivot), Rival: int32(rival), High: c.distance(later, min(pivot, rival))}
}

// voronoi gives each member to its nearest pivot. A tie goes to the one that has
// fewer so far, which keeps equidistant items balanced.
func (c *cell) voronoi(pivots []int) [][]int {
	regions := make([][]int, len(pivots))
	for _, member := range c.members() {
		best, least := 0, c.distance(member, pivots[0])
		for i := 1; i < len(pivots); i++ {
			d := c.distance(member, pivots[i])
			if d < least || d == least && len(regions[i]) < len(regions[best]) {
				best, least = i, d
			}
		}
		regions[best] = append(regions[best], member)
	}
	return regions
}
