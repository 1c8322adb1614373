package trees

import (
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
)

// VP is the vantage-point tree of Uhlmann and Yianilos. Each node has a pivot,
// and puts the nearer half of its items in an inner branch and the rest in an
// outer one.
type VP struct {
	LeafSize, Pivots int // see the package's documentation
}

const vpName = "vantage-point tree"

// Build implements [bnb.Builder].
func (b VP) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	return grow(sp, vpName, b.LeafSize, b.Pivots, func(c *cell) {
		c.rings(c.addPivot(c.anyMember()), 2)
	})
}

// Blanks implements [bnb.Restorer].
func (VP) Blanks(sp *bnb.Space) []bnb.Flat { return blank(sp, vpName) }

// shellBound is for a query at d from a pivot p. If low ≤ d(x, p) ≤ high, then
//
//	d(q, x) ≥ d − high   and   d(q, x) ≥ low − d.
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
	switch step := c.table.step; { // of a shared pivot, only codes are known
	case pivot >= len(c.table.pivots):
	case f.High == kernel.MaxCode*step:
		f.High = math.Inf(1)
	case !exact(c.sp, step):
		f.High += step
	}
	return f
}

// rings divides a cell into at most m shells around a pivot. They hold about
// equally many items, and all but the last can be cut into full leaves.
func (c *cell) rings(pivot, m int) {
	n := len(c.items) - len(c.pivots)
	leaves := (n-1)/c.leafSize + 1
	cuts := make([]int, min(m, leaves))
	for i, used := 0, 0; i < len(cuts); i++ {
		used += (leaves - used) / (len(cuts) - i)
		cuts[i] = min(used*c.leafSize, n)
	}
	members, from := c.ranked(pivot, cuts...), 0
	for _, to := range cuts {
		c.branch(members[from:to], c.shell(pivot, members[from:to]))
		from = to
	}
}
