package trees

import (
	"slices"

	"github.com/nearby-go/nearby/bnb"
)

// GH is Uhlmann's generalized hyperplane tree. Each node has two pivots, and
// each item goes to the branch of the nearer one.
type GH struct {
	LeafSize, Pivots int // see the package's documentation
}

const ghName = "generalized hyperplane tree"

// Build implements [bnb.Builder].
func (b GH) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	return grow(sp, ghName, b.LeafSize, b.Pivots, func(c *cell) {
		pivots := []int{c.addPivot(c.anyMember()), c.addPivot(c.anyMember())}
		for i, members := range c.voronoi(pivots) {
			c.branch(members, c.hyperplane(pivots[i], pivots[1-i]))
		}
	})
}

// Blanks implements [bnb.Restorer].
func (GH) Blanks(sp *bnb.Space) []bnb.Flat { return blank(sp, ghName) }

// hyperplane returns the fence around the items that are no farther from a pivot
// than from its rival. The later of the two must be this node's.
func (c *cell) hyperplane(pivot, rival int) fence {
	later, _ := slices.BinarySearch(c.items, c.column(max(pivot, rival)).pivot)
	return fence{Kind: hyperplane, Pivot: int32(pivot), Rival: int32(rival), High: c.distance(later, min(pivot, rival))}
}

// voronoi gives each member to its nearest pivot. A tie goes to the one that has
// fewer so far, which keeps equidistant items balanced.
func (c *cell) voronoi(pivots []int) [][]int {
	regions := make([][]int, len(pivots))
	for _, member := range c.members() {
		best, least := 0, c.distance(member, pivots[0])
		for i := 1; i < len(pivots); i++ {
			d := c.distance(member, pivots[i])
			if d < least || d == least && len(regions[i]) < len(regions[best]) {
				best, least = i, d
			}
		}
		regions[best] = append(regions[best], member)
	}
	return regions
}
