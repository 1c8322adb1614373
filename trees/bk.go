package trees

import (
	"cmp"

	"github.com/nearby-go/nearby/bnb"
)

// BK is the tree of Burkhard and Keller. Each node divides its items into many
// rings around its pivot: under an integer metric, one for each distance.
type BK struct {
	LeafSize, Pivots int // see the package's documentation

	// Rings is the number of rings where the distances are not integers, or take
	// more than 256 values. The default is 4.
	Rings int
}

const bkName = "Burkhard-Keller tree"

// Build implements [bnb.Builder].
func (b BK) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	rings := cmp.Or(b.Rings, 4)
	if err := checkBranches(bkName, "Rings", rings); err != nil {
		return nil, err
	}
	return grow(sp, bkName, b.LeafSize, b.Pivots, func(c *cell) {
		pivot := c.addPivot(c.anyMember())
		if !sp.Integer || !c.ringForEachDistance(pivot) {
			c.rings(pivot, rings)
		}
	})
}

// Blanks implements [bnb.Restorer].
func (BK) Blanks(sp *bnb.Space) []bnb.Flat { return blank(sp, bkName) }

// ringForEachDistance makes shells with no thickness, unless they would be too
// many. For the ring at r, shellBound comes to d(q, x) ≥ |d(q, p) − r|.
func (c *cell) ringForEachDistance(pivot int) bool {
	var rings [][]int
	members, d := c.ranked(pivot), c.column(pivot).distances
	for from, to := 0, 1; from < len(members); to++ {
		if to == len(members) || d[members[to]] != d[members[from]] {
			if rings, from = append(rings, members[from:to]), to; len(rings) > mostBranches {
				return false
			}
		}
	}
	for _, ring := range rings {
		c.branch(ring, c.shell(pivot, ring))
	}
	return true
}
