package trees

import (
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A checker notices a query that breaks the triangle inequality, as one with a
// missing field can, though the items do not.
//
// Whatever a search measures, it had a lower bound for. If the distance is below
// that, the query, the item and some pivot make a broken triangle. Only then does
// the checker spend calls, to find the pivot. Where nodes overlap, a node's bound
// does not hold for all of its items, so only the filter's counts.
type checker struct {
	pivots []measured // all that the search has met
	checks int        // how many more it may make
}

// A measured is an item with its distance from the query.
type measured struct {
	item     int32
	distance float64
}

// maxChecks bounds the calls that a function with a coarse grain can waste in one search.
const maxChecks = 4

func (c *checker) reset(sp *bnb.Space) {
	c.pivots = c.pivots[:0]
	c.checks = maxChecks
	if sp.Proven {
		c.checks = 0
	}
}

// meet records a pivot.
func (c *checker) meet(pivot int32, distance float64) {
	if c.checks > 0 {
		c.pivots = append(c.pivots, measured{pivot, distance})
	}
}

// codedPivots returns the number of shared pivots that have codes of their own.
func (t *tree) codedPivots() int { return min(int(t.shared), kernel.GapBlock) }

// checkShared puts the shared pivots through the filter, as if they were a leaf. They
// lie far apart, so a query's shortcut between two of them shows in one call of the kernel.
func (f *filter) checkShared(s *engine.Search) {
	if f.checks == 0 || f.shared == 0 {
		return
	}
	gaps := f.gaps[:f.codedPivots()]
	kernel.PivotGaps(&f.gaps, f.query, f.pivotCodes, len(gaps), kernel.MaxCode)
	worst := 0 // the most that a gap exceeds a pivot's code, above that pivot's number
	for i, code := range f.query[:len(gaps)] {
		worst = max(worst, int(gaps[i]-code)*kernel.GapBlock+i)
	}
	if float64(worst/kernel.GapBlock) > f.slack {
		pivot := f.pivots[worst%kernel.GapBlock]
		f.check(s, pivot.item, pivot.distance)
	}
}

// check tries the triangles of the query, an item and each pivot, and fails the search at the first that is broken.
func (f *filter) check(s *engine.Search, item int32, distance float64) {
	if f.checks == 0 {
		return
	}
	f.checks--
	for _, pivot := range f.pivots {
		if s.Stopped() || !s.Spend(1) {
			return
		}
		var between float64
		f.sp.From(int(pivot.item), func(p bnb.Probe) { between = p.Distance(int(item), math.Inf(1)) })
		if err := f.sp.CheckQuery(pivot.distance, distance, between); err != nil {
			s.Blame(err, int(pivot.item), int(item))
		}
	}
}
