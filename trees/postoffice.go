package trees

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/nearby-go/nearby/bnb"
)

// PostOffice is McNutt's post-office tree: a vantage-point tree whose branches
// overlap. Around the median distance r, the inner branch reaches out to r + δ
// and the outer one in to r − δ, so a search with a radius below δ never needs both.
type PostOffice struct {
	LeafSize, Pivots int // see the package's documentation

	// Delta is δ. A node shrinks it as far as it must for the tree to hold at
	// most twice as many items as there are. The default is the largest that fits.
	Delta float64
}

const postOfficeName = "post-office tree"

// Build implements [bnb.Builder].
func (b PostOffice) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	if !(b.Delta >= 0) {
		return nil, fmt.Errorf("%s: Delta is %v, but must be 0 or more", postOfficeName, b.Delta)
	}
	// Fewer than so many levels copy anything, and each at most ln 2 / levels of its items.
	levels := float64(bits.Len(uint(sp.Len)))
	return grow(sp, postOfficeName, b.LeafSize, b.Pivots, func(c *cell) {
		pivot := c.addPivot(c.anyMember())
		members, d := c.ranked(pivot), c.column(pivot).distances
		mid := len(members) / 2
		r := d[members[mid]]

		// Both branches get members[from:to].
		spare := int(float64(len(members)) * math.Ln2 / levels / 2)
		from, to := mid-spare, mid+spare
		for b.Delta > 0 && from < mid && d[members[from]] < r-b.Delta {
			from++
		}
		for b.Delta > 0 && to > mid && d[members[to-1]] > r+b.Delta {
			to--
		}
		inner := fence{Kind: innerOverlap, Pivot: int32(pivot), Low: c.shell(pivot, members[:from]).High, High: r}
		outer := fence{Kind: outerOverlap, Pivot: int32(pivot), Low: r, High: c.shell(pivot, members[to:]).Low}
		c.branch(members[:to], c.shell(pivot, members[:to]), inner)
		c.branch(members[from:], c.shell(pivot, members[from:]), outer)
	})
}

// Blanks implements [bnb.Restorer].
func (PostOffice) Blanks(sp *bnb.Space) []bnb.Flat { return blank(sp, postOfficeName) }

// overlapBound is for a query at d from the pivot. The branch on its side of r
// answers for the overlap, so the other one only for the items beyond that:
//
//	inner, with the fence [r − δ, r]:   d(q, x) ≥ d − (r − δ)   if d > r
//	outer, with the fence [r, r + δ]:   d(q, x) ≥ (r + δ) − d   if d ≤ r
func overlapBound(sp *bnb.Space, d float64, f *fence) float64 {
	switch {
	case f.Kind == innerOverlap && d > f.High:
		return shellBound(sp, d, 0, f.Low)
	case f.Kind == outerOverlap && d <= f.Low:
		return shellBound(sp, d, f.High, math.Inf(1))
	}
	return 0
}
