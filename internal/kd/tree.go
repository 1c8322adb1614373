// Package kd is the k-d tree behind trees.KD.
//
// The tree keeps a copy of the points in its leaves, in a [frame]. A kernel folds the
// gaps from a query to 16 boxes or points at a time, and a [ruler] says what those
// rounded sums prove. They only reject: each result goes through the metric's own distance.
//
// Searches and joins share one [walk]. A search for a few neighbours leaves it to
// [kernel.Descent], and the k-nearest graph has a walk that takes 16 queries at once.
package kd

import (
	"fmt"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/kernel"
)

// With these limits a leaf is at most 16 MB, which a kernel reads in about a millisecond.
const (
	MaxLeafSize = 1024
	MaxDim      = 2048
)

// fanOut is the number of a node's children, whose boxes make one group for the kernels.
const fanOut = kernel.Group

// A tree numbers its nodes level by level from the root, the leaves last. Every
// node is full, but for the last of its level. A point's position is its place
// among all the leaves' rows.
type tree struct {
	frame
	space *bnb.Space

	groups int32    // in a leaf
	inner  int32    // the nodes that are not leaves
	boxes  []uint32 // for each of those, a group of its children's boxes, which ends with its first child
	leaves []uint32 // groups of points, whose last planes hold their items
	least  []int32  // each node's lowest item, which would win a tie
}

// Build returns the tree of a space that has [bnb.Points] and is not empty.
func Build(sp *bnb.Space, leafSize int) bnb.Hierarchy {
	narrow, wide := frames(sp)
	t := &tree{space: sp, frame: narrow}
	t.groups = int32(ceil.Div(min(leafSize, sp.Len), kernel.Group))
	if !t.fill() {
		t.frame = wide
		t.fill()
	}
	return t
}

// Blank returns an unfilled tree, for a saved index to fill.
func Blank(sp *bnb.Space) bnb.Flat { return &tree{space: sp} }

// Layout implements [bnb.Flat].
func (t *tree) Layout() (string, []any) {
	return "kd/2", []any{&t.centre, &t.scale, &t.norm, &t.rounding, &t.words, &t.raw, &t.groups, &t.inner, &t.boxes, &t.leaves, &t.least}
}

func (t *tree) String() string {
	if t.wide() {
		return fmt.Sprintf("k-d tree with leaves of %d, in float64", t.leafSize())
	}
	return fmt.Sprintf("k-d tree with leaves of %d", t.leafSize())
}

func (t *tree) points() bnb.Points { return t.space.Data.(bnb.Points) }

func (t *tree) leafSize() int { return int(t.groups) * kernel.Group }

// nodeWords returns the size of an inner node.
func (t *tree) nodeWords() int { return fanOut * (2*t.pointWords() + 1) }

// leafWords returns the size of a leaf.
func (t *tree) leafWords() int { return t.leafSize() * (t.pointWords() + 1) }

func (t *tree) isLeaf(node int) bool { return node >= int(t.inner) }

// children returns the group of an inner node's boxes, and the number of its first child.
func (t *tree) children(node int) (boxes []uint32, first uint32) {
	size := t.nodeWords()
	boxes = t.boxes[node*size:][:size]
	return boxes, boxes[size-1]
}

// start returns the position of a leaf's first point.
func (t *tree) start(leaf int) uint32 { return uint32((leaf - int(t.inner)) * t.leafSize()) }

// row returns the leaves from a point's first word on. Its other words, and then
// its item, follow at strides of kernel.Group.
func (t *tree) row(position uint32) []uint32 {
	lane := position % kernel.Group
	return t.leaves[int(position-lane)*(t.pointWords()+1)+int(lane):]
}

// item returns the item at a position. It is in range whatever a file has put
// there, so [tree.Validate] need not read the leaves.
func (t *tree) item(position uint32) int32 {
	return int32(min(t.row(position)[t.pointWords()*kernel.Group], uint32(t.space.Len-1)))
}

// locate sets, for the tag of each key, where its [tree.row] starts and its [tree.item].
func (t *tree) locate(keys []kernel.Key, tags kernel.Key, starts []int, items []int32) {
	words := t.pointWords()
	itemPlanes, last := t.leaves[words*kernel.Group:], uint32(t.space.Len-1)
	starts, items = starts[:len(keys)], items[:len(keys)]
	for i, key := range keys {
		position := int(key & tags)
		start := position&-kernel.Group*words + position
		starts[i] = start
		items[i] = int32(min(itemPlanes[start], last))
	}
}

// prefetchItems asks for the items of the group at a position, if there is one, to be cached.
func (t *tree) prefetchItems(position int, buffer *[kernel.Group]int32) {
	items := buffer[:min(max(t.space.Len-position, 0), kernel.Group)]
	for i := range items {
		items[i] = t.item(uint32(position + i))
	}
	t.points().Prefetch(items)
}

// A level is the nodes at one depth.
type level struct {
	first int // its first node
	span  int // the points under a full node
}

// levels returns the shape of the tree from the root down, and the number of its nodes.
// The root is never a leaf.
func (t *tree) levels() (levels []level, nodes int) {
	n := t.space.Len
	spans := []int{t.leafSize()}
	for last := spans[0]; last < ceil.Div(n, fanOut); last *= fanOut {
		spans = append(spans, last*fanOut)
	}
	levels = []level{{first: 0, span: n}}
	nodes = 1
	for _, span := range slices.Backward(spans) {
		levels = append(levels, level{first: nodes, span: span})
		nodes += ceil.Div(n, span)
	}
	return levels, nodes
}

// resize returns n elements of a buffer that is kept between searches.
func resize[E any](buffer *[]E, n int) []E {
	if n > len(*buffer) {
		*buffer = make([]E, 2*n)
	}
	return (*buffer)[:n]
}
