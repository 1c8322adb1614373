package trees

import (
	"cmp"

	"github.com/nearby-go/nearby/bnb"
)

// BK is the tree of Burkhard and Keller. Each node divides its items into many
// rings around its pivot: under an integer metric, one for each distance.
// For the ring at r around a pivot p,
//
//	d(q, x) ≥ |d(q, p) − r|.
type BK struct {
	LeafSize, Pivots int // see the package's documentation

	// Rings is the number of rings where the distances are not integers, or take
	// more than 256 values. The default is 4.
	Rings int
}

const bkName = "Burkhard-Keller tree"

// bkRings is few, since a search must enter all the rings that are thinner than its radius.
const bkRings = 4

// Build implements [bnb.Builder].
func (b BK) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	rings := cmp.Or(b.Rings, bkRings)
	if err := checkBranches(bkName, "Rings", rings); err != nil {
		return nil, err
	}
	return grow(sp, bkName, b.LeafSize, b.Pivots, func(c *cell) {
		pivot := c.addPivot(c.anyMember())
		each := c.ringForEachDistance(pivot)
		if each != nil {
			c.branchIntoShells(pivot, each)
		} else {
			c.branchIntoShells(pivot, c.rings(pivot, rings))
		}
	})
}

// Blanks implements [bnb.Restorer].
func (BK) Blanks(sp *bnb.Space) []bnb.Flat { return blank(sp, bkName) }

// ringForEachDistance returns rings with no thickness, or nil if the distances do not allow that.
func (c *cell) ringForEachDistance(pivot int) (rings [][]int) {
	if !c.sp.Integer {
		return nil
	}
	members, d := c.ranked(pivot), c.column(pivot).distances
	for len(members) > 0 {
		if len(rings) == maxBranches {
			return nil
		}
		n := 1
		for n < len(members) && d[members[n]] == d[members[0]] {
			n++
		}
		rings = append(rings, members[:n])
		members = members[n:]
	}
	return rings
}
