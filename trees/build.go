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

const (
	// defaultLeafSize is one block of the filter. Larger leaves can be faster (see
	// BenchmarkLeafSize), but would leave little of each tree's own partition.
	defaultLeafSize = kernel.GapBlock
	// tinyLeaf is the leaf size where the filter is of no use, so that each item costs a call.
	tinyLeaf = 4
	// maxBranches keeps a node cheap: a GNAT's holds the square of this many ranges.
	maxBranches = 256
)

// A builder is what the cells of one build share.
type builder struct {
	*tree
	table [][]int16 // for each shared pivot, the codes of every item
	split func(*cell)

	leaves     []placedLeaf
	totalCodes int64
}

// A placedLeaf is a leaf, and where its codes will start.
type placedLeaf struct {
	*cell
	start int64
}

// grow builds a metric tree. Its leafSize and pivots are the fields of the exported types.
func grow(sp *bnb.Space, name string, leafSize, pivots int, split func(*cell)) (bnb.Hierarchy, error) {
	if sp.NoTriangle {
		return nil, fmt.Errorf("%s: this distance has no triangle inequality to prune by; use nearby.New, or else trees.Linear", name)
	}
	if leafSize < 0 {
		return nil, fmt.Errorf("%s: LeafSize is %d, but must not be negative", name, leafSize)
	}
	t := &tree{sp: sp, name: name, step: 1, scanRadius: math.Inf(1), items: make([]int32, 0, sp.Len)}
	b := &builder{tree: t, split: split}
	items := perm.Identity[int32](sp.Len)
	if err := b.sharePivots(items, pivots); err != nil {
		return nil, err
	}
	b.encodePivots()
	for _, pivot := range t.items {
		items[pivot] = -1
	}
	items = slices.DeleteFunc(items, func(item int32) bool { return item < 0 })
	return t, b.fill(&cell{builder: b, leafSize: cmp.Or(leafSize, defaultLeafSize), items: items})
}

func checkBranches(name, field string, n int) error {
	if n < 2 || n > maxBranches {
		return fmt.Errorf("%s: %s is %d, but must be from 2 to %d", name, field, n, maxBranches)
	}
	return nil
}

// fill divides the cells of each level on all cores, and then appends them in order.
func (b *builder) fill(root *cell) error {
	for level := []*cell{root}; len(level) > 0; {
		first := len(b.nodes)
		err := parallel.For(context.Background(), parallel.Workers(), len(level), func(_, i int) error {
			return level[i].divide(first + i)
		})
		if err != nil {
			return err
		}
		var below []*cell
		for _, c := range level {
			firstChild := first + len(level) + len(below)
			below = append(below, c.branches...)
			b.appendNode(c, firstChild)
		}
		level = below
	}
	b.nodes = append(b.nodes, b.nextNode(len(b.nodes)))
	b.codes = huge.Make[int16](int(b.totalCodes) + kernel.GapBlock)
	parallel.Each(len(b.leaves), func(i int) {
		leaf := b.leaves[i]
		leaf.encode(b.codes[leaf.start:leaf.start])
	})
	return nil
}

// nextNode returns a node whose runs start at the ends of the arrays.
func (b *builder) nextNode(firstChild int) node {
	return node{Codes: b.totalCodes, Fences: int64(len(b.fences)), Items: int64(len(b.items)), Children: int32(firstChild)}
}

// appendNode adds a cell that has been divided, or is a leaf.
func (b *builder) appendNode(c *cell, firstChild int) {
	n := b.nextNode(firstChild)
	if len(c.items) > 0 {
		n.Least = c.items[0]
	}
	b.nodes = append(b.nodes, n)
	b.fences = append(b.fences, c.fences...)
	if c.branches == nil {
		b.items = append(b.items, c.items...)
		b.leaves = append(b.leaves, placedLeaf{c, b.totalCodes})
		b.totalCodes += int64(len(c.items)) * int64(c.known())
		return
	}
	b.items = append(b.items, perm.Gather(c.items, c.pivots)...)
	b.inner += int32(len(c.pivots))
	*c = cell{} // the root would keep every level alive
}

// maxDepth returns the greatest depth at which a cell with so many of n items is split.
//
// Where the splits above a cell have on average not even halved the items every
// third level, the data resists this partition, and the cell stays one large leaf.
// So the depth is O(log n) on any data.
func maxDepth(n, items int) int {
	const freeLevels, levelsToHalve = 4, 3
	return freeLevels + levelsToHalve*bits.Len(uint(n/items))
}

// divide splits a cell that is too large for a leaf.
func (c *cell) divide(seed int) error {
	if len(c.items) <= c.leafSize && c.blurred() {
		c.leafSize = tinyLeaf
	}
	if len(c.items) <= c.leafSize || c.depth > maxDepth(c.sp.Len, len(c.items)) {
		return nil
	}
	inherited := len(c.path)
	c.random = rand.New(rand.NewPCG(uint64(seed), 1))
	c.split(c)
	if c.branches == nil {
		c.path = c.path[:inherited]
	}
	return c.err
}

// blurred reports whether some members are closer than the codes can resolve, as
// in a town on a map of the world. Only more nodes can tell those apart.
func (c *cell) blurred() bool {
	const many = 2 * tinyLeaf // fewer would not fill two leaves
	if len(c.items) <= many || c.known() == 0 || exact(c.sp, c.step) {
		return false
	}
	alike := 0
	for member := range c.items {
		if c.sameCodes(member, member%2) { // the first member alone could be an outlier
			alike++
		}
	}
	return alike > many
}

// sameCodes reports whether the filter would let one member through for a query at the other.
func (c *cell) sameCodes(a, b int) bool {
	for pivot := range c.known() {
		if math.Abs(c.distance(a, pivot)-c.distance(b, pivot)) > (gapSlack+1)*c.step {
			return false
		}
	}
	return true
}

// encode appends a leaf's codes, in the blocks that the filter reads.
func (c *cell) encode(codes []int16) {
	scale := 1 / c.step
	for from := 0; from < len(c.items); from += kernel.GapBlock {
		to := min(from+kernel.GapBlock, len(c.items))
		codes = c.appendShared(codes, c.items[from:to])
		for _, col := range c.path {
			for _, d := range col.distances[from:to] {
				codes = append(codes, code(d, scale))
			}
		}
	}
}

// encodePivots sets pivotCodes.
func (b *builder) encodePivots() {
	pivots := b.items[:b.codedPivots()]
	b.pivotCodes = make([]int16, len(pivots)*len(b.table)+kernel.GapBlock)
	b.appendShared(b.pivotCodes[:0], pivots)
}

// appendShared appends the codes of a block of items for each shared pivot in turn.
func (b *builder) appendShared(codes []int16, items []int32) []int16 {
	for _, column := range b.table {
		for _, item := range items {
			codes = append(codes, column[item])
		}
	}
	return codes
}
