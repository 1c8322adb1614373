package trees

import (
	"cmp"
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/ceil"
)

// GNAT is Brin's geometric near-neighbour access tree. Each node has m pivots,
// and each item goes to the branch of the nearest. A branch keeps the range of
// its distances to every one of the m, so that for each pivot p,
//
//	d(q, x) ≥ d(q, p) − high(p)   and   d(q, x) ≥ low(p) − d(q, p).
//
// It also lies on its own pivot's side of the hyperplane towards each other one.
type GNAT struct {
	LeafSize, Pivots int // see the package's documentation
	Degree           int // m; the default is 8
}

const gnatName = "geometric near-neighbour access tree"

// Build implements [bnb.Builder].
func (b GNAT) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	degree := cmp.Or(b.Degree, 8)
	if err := checkBranches(gnatName, "Degree", degree); err != nil {
		return nil, err
	}
	return grow(sp, gnatName, b.LeafSize, b.Pivots, func(c *cell) {
		var pivots []int
		for range min(degree, ceil.Div(len(c.items), c.leafSize)) { // no more than it takes to make leaves
			pivots = append(pivots, c.addPivot(c.farFrom(pivots)))
		}
		for i, members := range c.voronoi(pivots) {
			var fences []fence
			for _, pivot := range pivots {
				fences = append(fences, c.shell(pivot, members))
				if pivot != pivots[i] {
					fences = append(fences, c.hyperplane(pivots[i], pivot))
				}
			}
			c.branch(members, fences...)
		}
	})
}

// Blanks implements [bnb.Restorer].
func (GNAT) Blanks(sp *bnb.Space) []bnb.Flat { return blank(sp, gnatName) }

// farFrom returns, of three random members, the one whose nearest pivot is farthest.
func (c *cell) farFrom(pivots []int) (best int) {
	farthest := -1.0
	for range 3 {
		member, nearest := c.anyMember(), math.Inf(1)
		for _, pivot := range pivots {
			nearest = min(nearest, c.distance(member, pivot))
		}
		if nearest > farthest {
			best, farthest = member, nearest
		}
	}
	return best
}
