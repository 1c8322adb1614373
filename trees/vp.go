package trees

import "github.com/nearby-go/nearby/bnb"

// VP is the vantage-point tree of Uhlmann and Yianilos. Each node has a pivot p
// and a radius r, which puts half of its items in an inner branch and the rest in
// an outer one. So a query q is at least this far from an item x:
//
//	inner, d(x, p) ≤ r:   d(q, x) ≥ d(q, p) − r
//	outer, d(x, p) ≥ r:   d(q, x) ≥ r − d(q, p)
type VP struct {
	LeafSize, Pivots int // see the package's documentation
}

const vpName = "vantage-point tree"

// Build implements [bnb.Builder].
func (b VP) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	return grow(sp, vpName, b.LeafSize, b.Pivots, func(c *cell) {
		pivot := c.addPivot(c.anyMember())
		c.branchIntoShells(pivot, c.rings(pivot, 2))
	})
}

// Blanks implements [bnb.Restorer].
func (VP) Blanks(sp *bnb.Space) []bnb.Flat { return blank(sp, vpName) }
