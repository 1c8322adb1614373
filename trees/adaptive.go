package trees

import (
	"cmp"
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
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
		fresh, sample := c.anyMember(), make([]int, min(32, len(c.items)))
		for i := range sample {
			sample[i] = c.anyMember()
		}
		sample = slices.DeleteFunc(sample, func(member int) bool { return member == fresh })

		d, best, widest := make([]float64, len(sample)), 0, -1.0
		for pivot := range c.known() {
			for i, member := range sample {
				d[i] = c.distance(member, pivot)
			}
			if s := spread(d); s > widest {
				best, widest = pivot, s
			}
		}
		if c.err = sp.Distances(int(c.items[fresh]), pick(c.items, sample), d); c.err != nil {
			return
		}
		if spread(d) > 2*widest {
			best = c.addPivot(fresh)
		}
		if !c.aroundTies(best) { // either way, into shells for shellBound
			c.rings(best, 2)
		}
	})
}

// Blanks implements [bnb.Restorer].
func (Adaptive) Blanks(sp *bnb.Space) []bnb.Flat { return blank(sp, adaptiveName) }

// aroundTies makes three rings, if many members lie at exactly the median
// distance. A cut through those would leave both halves to be searched.
func (c *cell) aroundTies(pivot int) bool {
	n := len(c.items) - len(c.pivots)
	members := c.ranked(pivot, n/2)
	median := c.distance(members[n/2], pivot)
	var rings [3][]int
	for _, member := range members {
		ring := &rings[1+cmp.Compare(c.distance(member, pivot), median)]
		*ring = append(*ring, member)
	}
	if ties := len(rings[1]); ties < n/16 || ties > n-n/4 {
		return false
	}
	for _, ring := range rings {
		c.branch(ring, c.shell(pivot, ring))
	}
	return true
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
