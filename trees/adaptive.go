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

// Build implements [bnb.Builder].
func (b Adaptive) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	return grow(sp, adaptiveName, cmp.Or(b.LeafSize, 128), b.Pivots, func(c *cell) {
		pivot := c.bestPivot()
		c.branchIntoShells(pivot, c.aroundTies(pivot, c.rings(pivot, 2)))
	})
}

// Blanks implements [bnb.Restorer].
func (Adaptive) Blanks(sp *bnb.Space) []bnb.Flat { return blank(sp, adaptiveName) }

// bestPivot returns the known pivot that spreads a sample most, or adds one that
// spreads it twice as much.
func (c *cell) bestPivot() (best int) {
	fresh, sample := c.anyMember(), make([]int, min(32, len(c.items)))
	for i := range sample {
		sample[i] = c.anyMember()
	}
	sample = slices.DeleteFunc(sample, func(member int) bool { return member == fresh })

	d, widest := make([]float64, len(sample)), -1.0
	for pivot := range c.known() {
		for i, member := range sample {
			d[i] = c.distance(member, pivot)
		}
		if s := spread(d); s > widest {
			best, widest = pivot, s
		}
	}
	c.err = c.sp.Distances(int(c.items[fresh]), perm.Gather(c.items, sample), d)
	if c.known() == 0 || spread(d) > 2*widest {
		return c.addPivot(fresh)
	}
	return best
}

// aroundTies turns two rings into three, if many members lie at exactly the
// distance of the cut. A cut through those would leave both sides to be searched.
func (c *cell) aroundTies(pivot int, rings [][]int) [][]int {
	if len(rings) < 2 {
		return rings
	}
	cut, n, ties := c.distance(rings[1][0], pivot), len(c.items), 0
	for member := range c.items {
		if c.distance(member, pivot) == cut {
			ties++
		}
	}
	if ties < max(n/16, 2) || ties > n-n/4 {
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
