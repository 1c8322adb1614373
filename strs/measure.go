package strs

import (
	"math"

	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/metric"
)

// A measure is all that the store and the dictionary know of a metric.
// Here and in the whole package, m is the query's length in symbols and n an item's.
type measure interface {
	properties() properties

	// distance is the metric's own, or any value above limit if it is above that.
	distance(q *query, text string, limit float64) float64
	// least bounds the distance from below. It does not fall as n moves away from m.
	least(m, n int) float64
	// most bounds the distance from above, for items of up to n symbols.
	most(m, n int) float64
	// scale returns how many edits of a query make a distance of about 1.
	scale(m int) float64

	filter
}

// A filter finds the items of a group that may be within a radius of a finder's query.
type filter interface {
	// build adds what the filter reads to a dictionary that has its groups.
	build(d *dictionary)
	// nextRound returns the edits to search within next, if some were too few. The first round follows 0.
	nextRound(edits int64) int64
	// lookUp notes, for [finder.sift], where the items from the lowest on are.
	// It returns false instead if the group is to be scanned.
	lookUp(f *finder, g *group, lowest int32, radius float64) bool
	// scan takes the first of some ranks, for well under a millisecond.
	// It appends those that pass to dst, and returns those that are left.
	scan(f *finder, dst []int32, g *group, ranks kernel.Span, radius float64) ([]int32, kernel.Span)
}

type properties struct {
	integer    bool
	triangle   bool // all the axioms hold
	symmetric  bool
	sameLength bool // strings of different lengths have no distance
	banded     bool // a long distance takes time in proportion to its limit
}

func traits(owner metric.Metric[string], name string, m measure) metric.Traits[string] {
	p := m.properties()
	return metric.Traits[string]{
		Owner:       owner,
		Name:        name,
		Integer:     p.integer,
		NoTriangle:  !p.triangle,
		Symmetric:   p.symmetric,
		NonNegative: true,
		Proven:      true,
		Pack:        func(items []string) (metric.Store[string], error) { return adopt(m, joined(items)) },
		Adopt:       func(items metric.Joined[string]) (metric.Store[string], error) { return adopt(m, items) },
		Builder:     builder{},
	}
}

// unlimited is above any number of edits, and leaves room for sums.
const unlimited = math.MaxInt >> 2

// whole returns the most edits that are within a radius, which is -1 if none is.
func whole(radius float64) int {
	switch {
	case radius < 0:
		return -1
	case radius < unlimited:
		return int(radius)
	}
	return unlimited
}

// fraction divides with one rounding, which makes 3/20 the same number as 0.15.
func fraction(numerator, divisor int) float64 { return float64(numerator) / float64(divisor) }

func abs(n int) int { return max(n, -n) }
