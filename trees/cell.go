package trees

import (
	"cmp"
	"iter"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/internal/perm"
)

// A column is a pivot with its distances to the items of a cell.
type column struct {
	pivot     int32
	distances []float64
}

// newColumn measures from a pivot, which is one of the items. Each distance
// closes a triangle with the last column, if there is one, and that is checked.
func newColumn(sp *bnb.Space, pivot int32, items []int32, last column) (column, error) {
	const chunk = 256 // calls: few enough to share out a small cell under a costly metric
	c := column{pivot, make([]float64, len(items))}
	at, _ := slices.BinarySearch(items, pivot)
	return c, parallel.TryChunks(len(items), chunk, func(from, to int) error {
		err := sp.Distances(int(pivot), items[from:to], c.distances[from:to])
		if err != nil || last.distances == nil || sp.Proven {
			return err
		}
		return sp.CheckTriangles(int(last.pivot), int(pivot), last.distances[at], items[from:to], last.distances[from:], c.distances[from:])
	})
}

// A cell is a node that is being built. Its members are the positions in items.
// A tree splits it by adding pivots and then branches; with no branch, it is a leaf.
type cell struct {
	*builder
	items    []int32  // ascending
	path     []column // the pivots that are not shared, from the root down
	fences   []fence
	depth    int
	leafSize int

	random   *rand.Rand
	pivots   []int // the members that are this node's pivots
	branches []*cell
	err      error
}

// known returns the number of pivots on the path, the shared ones included.
func (c *cell) known() int { return len(c.table) + len(c.path) }

// column returns a pivot that is not shared.
func (c *cell) column(pivot int) *column { return &c.path[pivot-len(c.table)] }

// distance returns a member's distance to any pivot; to a shared one, rounded down.
func (c *cell) distance(member, pivot int) float64 {
	if pivot < len(c.table) {
		return float64(c.table[pivot][c.items[member]]) * c.step
	}
	return c.column(pivot).distances[member]
}

// addPivot makes a member a pivot, and returns its number on the path.
func (c *cell) addPivot(member int) int {
	var last column
	if len(c.path) > 0 {
		last = c.path[len(c.path)-1]
	}
	next, err := newColumn(c.sp, c.items[member], c.items, last)
	c.path = append(c.path, next)
	c.pivots = append(c.pivots, member)
	c.err = cmp.Or(c.err, err)
	return c.known() - 1
}

// anyMember returns a random member that is not a pivot.
func (c *cell) anyMember() int {
	for {
		member := c.random.IntN(len(c.items))
		if !slices.Contains(c.pivots, member) {
			return member
		}
	}
}

// members returns those that are not pivots.
func (c *cell) members() []int {
	members := make([]int, 0, len(c.items))
	for member := range c.items {
		if !slices.Contains(c.pivots, member) {
			members = append(members, member)
		}
	}
	return members
}

// branch adds a child that holds some members, all of which lie within the fences.
func (c *cell) branch(members []int, fences ...fence) {
	if len(members) == 0 {
		return
	}
	in := make([]uint64, len(c.items)/64+1) // to sort them in linear time
	for _, member := range members {
		in[member>>6] |= 1 << (member & 63)
	}
	members = slices.AppendSeq(make([]int, 0, len(members)), ones(in))
	child := &cell{builder: c.builder, items: perm.Gather(c.items, members), fences: fences, depth: c.depth + 1, leafSize: c.leafSize}
	for _, col := range c.path {
		child.path = append(child.path, column{col.pivot, perm.Gather(col.distances, members)})
	}
	c.branches = append(c.branches, child)
}

// ones yields the places of the bits that are set, in order.
func ones(words []uint64) iter.Seq[int] {
	return func(yield func(int) bool) {
		for i, word := range words {
			for ; word != 0; word &= word - 1 {
				if !yield(i<<6 + bits.TrailingZeros64(word)) {
					return
				}
			}
		}
	}
}
