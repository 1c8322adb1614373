package trees

import "github.com/nearby-go/nearby/bnb"

// Bisector is a generalized hyperplane tree that also keeps each branch's
// covering radius R, the largest distance from its pivot p to its items:
//
//	d(q, x) ≥ d(q, p) − R.
type Bisector struct {
	LeafSize, Pivots int // see the package's documentation

	// Monotone makes it the monotonous bisector tree of Noltemeier, Verbarg and
	// Zirkelbach, in which a branch keeps its pivot as one of its own two. A node
	// then costs one call, and the covering radii never grow on the way down.
	Monotone bool
}

func (b Bisector) name() string {
	if b.Monotone {
		return "monotonous bisector tree"
	}
	return "bisector tree"
}

// Build implements [bnb.Builder].
func (b Bisector) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	return grow(sp, b.name(), b.LeafSize, b.Pivots, func(c *cell) {
		var pivots []int
		if b.Monotone && c.depth > 0 {
			pivots = append(pivots, int(c.fences[0].Pivot))
		}
		for len(pivots) < 2 {
			pivots = append(pivots, c.addPivot(c.anyMember()))
		}
		for i, members := range c.voronoi(pivots) {
			// The shell's outer radius is the covering radius.
			c.branch(members, c.shell(pivots[i], members), c.hyperplane(pivots[i], pivots[1-i]))
		}
	})
}

// Blanks implements [bnb.Restorer].
func (b Bisector) Blanks(sp *bnb.Space) []bnb.Flat { return blank(sp, b.name()) }
