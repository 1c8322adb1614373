package trees

import (
	"errors"
	"fmt"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/counting"
	"github.com/nearby-go/nearby/internal/kernel"
)

// KD is a k-d tree, for metrics with coordinates in up to about ten dimensions.
//
// It halves the points along the longest side of their cell. A node stands for
// four such levels, and keeps the bounding boxes of its 16 children:
//
//	d(q, x) ≥ d(q, box) for every x in the box.
type KD struct {
	// LeafSize is rounded up to a multiple of 16, and is at most 1024. The default is 64.
	LeafSize int
}

// A kdTree numbers its inner nodes level by level from the root, and then its
// leaves. Both are groups for kernel.Near. A node's group ends with its first
// child, and a leaf's groups with their items.
type kdTree struct {
	frame
	space         *bnb.Space
	groups, inner int32 // in a leaf; inner nodes
	boxes, leaves []uint32
}

const fanOut = kernel.Group

// Build implements [bnb.Builder].
func (b KD) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	points, ok := sp.Data.(bnb.Points)
	switch {
	case !ok:
		return nil, errors.New("a k-d tree needs a metric with coordinates, such as those of package vector")
	case b.LeafSize < 0 || b.LeafSize > 1024:
		return nil, fmt.Errorf("the leaf size is %d, but must be from 0 to 1024", b.LeafSize)
	case sp.Len == 0:
		return Linear{}.Build(sp)
	case b.LeafSize == 0:
		b.LeafSize = 64
	}
	t := &kdTree{space: sp, frame: newFrame(sp, points), groups: int32(counting.CeilDiv(min(b.LeafSize, sp.Len), kernel.Group))}
	t.fill(sp, points)
	return t, nil
}

// Blanks implements [bnb.Restorer].
func (KD) Blanks(sp *bnb.Space) []bnb.Flat { return []bnb.Flat{&kdTree{space: sp}} }

func (t *kdTree) Layout() (string, []any) {
	return "kd/1", []any{&t.centre, &t.scale, &t.norm, &t.raw, &t.groups, &t.inner, &t.boxes, &t.leaves}
}

func (t *kdTree) String() string {
	return fmt.Sprintf("k-d tree with leaves of %d", t.leafSize())
}

func (t *kdTree) leafSize() int { return int(t.groups) * kernel.Group }

func (t *kdTree) node(n int) []uint32 {
	size := fanOut * (2*len(t.centre) + 1)
	return t.boxes[n*size:][:size]
}

func (t *kdTree) leaf(n int) []uint32 {
	size := t.leafSize() * (len(t.centre) + 1)
	return t.leaves[(n-int(t.inner))*size:][:size]
}

// row returns the leaves from a point's first coordinate on. The others, and then
// its item, follow at strides of kernel.Group.
func (t *kdTree) row(position uint32) []uint32 {
	return t.leaves[int(position&^(kernel.Group-1))*(len(t.centre)+1)+int(position%kernel.Group):]
}

// fetch asks for the items of the group at a position, if there is one, to be cached.
func (t *kdTree) fetch(position int, buffer *[]int32) {
	if n := min(t.space.Len-position, kernel.Group); n > 0 {
		items := (*buffer)[:0]
		for i := range n {
			items = append(items, int32(t.item(uint32(position+i))))
		}
		t.space.Data.(bnb.Points).Prefetch(items)
		*buffer = items
	}
}

func (t *kdTree) item(position uint32) int { return int(t.row(position)[len(t.centre)*kernel.Group]) }
