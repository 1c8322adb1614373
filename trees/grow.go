package trees

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/internal/perm"
)

// A growth is what the cells of one build share.
type growth struct {
	*tree
	table [][]int16 // for each shared pivot, the codes of every item
	split func(*cell)
}

// grow builds a metric tree. Its leafSize and pivots are the builder's fields.
func grow(sp *bnb.Space, name string, leafSize, pivots int, split func(*cell)) (bnb.Hierarchy, error) {
	if sp.NoTriangle {
		return nil, fmt.Errorf("%s: this distance has no triangle inequality to prune by; use trees.Linear", name)
	}
	if leafSize < 0 {
		return nil, fmt.Errorf("%s: LeafSize is %d, but must not be negative", name, leafSize)
	}
	items := perm.Identity[int32](sp.Len)
	t := &tree{sp: sp, name: name, step: 1, futile: math.Inf(1), items: make([]int32, 0, sp.Len)}
	g := &growth{tree: t, split: split}
	if err := g.sharePivots(items, pivots); err != nil {
		return nil, err
	}
	for _, pivot := range t.items {
		items[pivot] = -1
	}
	items = slices.DeleteFunc(items, func(item int32) bool { return item < 0 })
	return t, t.fill(&cell{growth: g, leafSize: cmp.Or(leafSize, kernel.GapBlock), items: items})
}

// fill divides the cells of each level on all cores, and then appends them in order.
func (t *tree) fill(root *cell) error {
	var (
		leaves []*cell
		starts []int64 // of their codes
		codes  int64
	)
	next := func(children int) node {
		return node{Codes: codes, Fences: int64(len(t.fences)), Items: int64(len(t.items)), Children: int32(children)}
	}
	for level := []*cell{root}; len(level) > 0; {
		first := len(t.nodes)
		err := parallel.For(context.Background(), parallel.Workers(), len(level), func(_, i int) error {
			return level[i].divide(first + i)
		})
		if err != nil {
			return err
		}
		var below []*cell
		for _, c := range level {
			n := next(first + len(level) + len(below))
			if len(c.items) > 0 {
				n.Least = c.items[0]
			}
			t.nodes, t.fences, below = append(t.nodes, n), append(t.fences, c.fences...), append(below, c.branches...)
			if c.branches != nil {
				t.items, t.inner = append(t.items, perm.Gather(c.items, c.pivots)...), t.inner+int32(len(c.pivots))
				*c = cell{} // the root would keep every level alive
				continue
			}
			t.items, leaves, starts = append(t.items, c.items...), append(leaves, c), append(starts, codes)
			codes += int64(len(c.items)) * int64(c.known())
		}
		level = below
	}
	t.nodes = append(t.nodes, next(len(t.nodes)))
	t.codes = huge.Make[int16](int(codes) + kernel.GapBlock)
	parallel.Each(len(leaves), func(i int) { leaves[i].encode(t.codes[starts[i]:starts[i]]) })
	return nil
}

// divide splits a cell that is too large for a leaf. But where the splits above
// it have on average not even halved the items every third level, the data resists
// this partition, and it stays one large leaf. So the depth is O(log n) on any data.
func (c *cell) divide(seed int) error {
	if len(c.items) <= c.leafSize && c.blurred() {
		c.leafSize = tinyLeaf
	}
	if len(c.items) <= c.leafSize || c.depth > 4+3*bits.Len(uint(c.sp.Len/len(c.items))) {
		return nil
	}
	inherited := len(c.path)
	c.random = rand.New(rand.NewPCG(uint64(seed), 1))
	if c.split(c); c.branches == nil {
		c.path = c.path[:inherited]
	}
	return c.err
}

// tinyLeaf is the leaf size where the filter is of no use.
const tinyLeaf = 4

// blurred reports whether some members are closer than the codes can resolve, as
// in a town on a map of the world. Only more nodes can tell those apart.
func (c *cell) blurred() bool {
	if len(c.items) <= 2*tinyLeaf || exact(c.sp, c.step) {
		return false
	}
	alike := 0 // the first or the second member, in turns
	for member := range c.items {
		pivot, other := 0, member%2
		for pivot < c.known() && math.Abs(c.distance(member, pivot)-c.distance(other, pivot)) <= 3*c.step {
			pivot++
		}
		if pivot == c.known() {
			alike++
		}
	}
	return c.known() > 0 && alike > 2*tinyLeaf
}

// encode appends a leaf's codes, in the blocks that the filter reads.
func (c *cell) encode(codes []int16) {
	scale := 1 / c.step
	for from := 0; from < len(c.items); from += kernel.GapBlock {
		to := min(from+kernel.GapBlock, len(c.items))
		for _, shared := range c.table {
			for _, item := range c.items[from:to] {
				codes = append(codes, shared[item])
			}
		}
		for _, col := range c.path {
			for _, d := range col.distances[from:to] {
				codes = append(codes, code(d, scale))
			}
		}
	}
}

// mostBranches keeps a node cheap: a GNAT's holds the square of this many ranges.
const mostBranches = 256

func checkBranches(name, field string, n int) error {
	if n < 2 || n > mostBranches {
		return fmt.Errorf("%s: %s is %d, but must be from 2 to %d", name, field, n, mostBranches)
	}
	return nil
}
