package trees

import (
	"cmp"
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/perm"
)

// Adaptive is the tree that nearby.New picks for a metric of your own. Like [MVP],
// a node splits its items around a pivot that a search has already measured, but
// around the one that spreads them most. Only where none does that well, as inside
// a tight cluster, does it pay for a pivot of its own, like [VP].
type Adaptive struct {
	LeafSize, Pivots int // see the package's documentation
}

const adaptiveName = "adaptive pivot tree"

const (
	// adaptiveLeafSize is large, as nodes mostly repeat what the filter knows; see BenchmarkLeafSize.
	adaptiveLeafSize = 128
	// spreadSample members are enough to compare the spreads of pivots.
	spreadSample = 32
	// newPivotGain is how much more a new pivot must spread them, to be worth a call in every search that passes.
	newPivotGain = 2
	// minResolutions is the least spread of a useful pivot, in units of what its fences can
	// resolve. A pivot far from a tight cluster falls short; see BenchmarkClusters.
	minResolutions = 16
)

// Build implements [bnb.Builder].
func (b Adaptive) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	return grow(sp, adaptiveName, cmp.Or(b.LeafSize, adaptiveLeafSize), b.Pivots, func(c *cell) {
		pivot := c.bestPivot()
		c.branchIntoShells(pivot, c.aroundTies(pivot, c.rings(pivot, 2)))
	})
}

// Blanks implements [bnb.Restorer].
func (Adaptive) Blanks(sp *bnb.Space) []bnb.Flat { return blank(sp, adaptiveName) }

// bestPivot returns the known pivot that spreads a sample most, or adds one that
// spreads it much more.
func (c *cell) bestPivot() (best int) {
	fresh := c.anyMember()
	sample := make([]int, min(spreadSample, len(c.items)))
	for i := range sample {
		sample[i] = c.anyMember()
	}
	sample = slices.DeleteFunc(sample, func(member int) bool { return member == fresh })

	d := make([]float64, len(sample))
	widest := -1.0
	for pivot := range c.known() {
		for i, member := range sample {
			d[i] = c.distance(member, pivot)
		}
		s := spread(d)
		if s < minResolutions*c.resolution(pivot, d) {
			s = 0
		}
		if s > widest {
			best, widest = pivot, s
		}
	}
	c.err = c.sp.Distances(int(c.items[fresh]), perm.Gather(c.items, sample), d)
	if c.known() == 0 || spread(d) > newPivotGain*widest {
		return c.addPivot(fresh)
	}
	return best
}

// resolution returns how much a fence around a pivot is widened, at some distances from it.
func (c *cell) resolution(pivot int, distances []float64) float64 {
	if len(distances) == 0 || exact(c.sp, c.step) {
		return 0
	}
	slack := 8 * bnb.Rounding * distances[0] // see shellBound
	if pivot < len(c.table) {
		return slack + c.step
	}
	return slack
}

// aroundTies turns two rings into three, if many members lie at exactly the
// distance of the cut. A cut through those would leave both sides to be searched.
func (c *cell) aroundTies(pivot int, rings [][]int) [][]int {
	if len(rings) < 2 {
		return rings
	}
	cut := c.distance(rings[1][0], pivot)
	ties := 0
	for member := range c.items {
		if c.distance(member, pivot) == cut {
			ties++
		}
	}
	n := len(c.items)
	tooFew, nearlyAll := ties < max(n/16, 2), ties > n-n/4 // which would hardly shrink in a ring of their own
	if tooFew || nearlyAll {
		return rings
	}
	three := make([][]int, 3)
	for _, member := range c.members() {
		i := 1 + cmp.Compare(c.distance(member, pivot), cut)
		three[i] = append(three[i], member)
	}
	return three
}

// spread returns the mean absolute deviation.
func spread(values []float64) (deviation float64) {
	mean, share := 0.0, 1/float64(len(values))
	for _, v := range values {
		mean += v * share
	}
	for _, v := range values {
		deviation += math.Abs(v-mean) * share
	}
	return deviation
}
