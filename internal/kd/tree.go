// Package kd is the k-d tree behind trees.KD.
package kd

import (
	"fmt"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A tree numbers its inner nodes level by level from the root, and then its
// leaves. Both are groups for kernel.Near. A node's group ends with its first
// child, and a leaf's groups with their items.
type tree struct {
	frame
	space         *bnb.Space
	groups, inner int32 // in a leaf; inner nodes
	boxes, leaves []uint32
}

const fanOut = kernel.Group

// Build returns the tree of a space that has [bnb.Points] and is not empty.
func Build(sp *bnb.Space, leafSize int) bnb.Hierarchy {
	points := sp.Data.(bnb.Points)
	t := &tree{space: sp, frame: newFrame(sp, points), groups: int32(ceil.Div(min(leafSize, sp.Len), kernel.Group))}
	t.fill(sp, points)
	return t
}

// Blanks returns the unfilled trees that a saved index can fill.
func Blanks(sp *bnb.Space) []bnb.Flat { return []bnb.Flat{&tree{space: sp}} }

func (t *tree) Layout() (string, []any) {
	return "kd/1", []any{&t.centre, &t.scale, &t.norm, &t.raw, &t.groups, &t.inner, &t.boxes, &t.leaves}
}

func (t *tree) String() string {
	return fmt.Sprintf("k-d tree with leaves of %d", t.leafSize())
}

func (t *tree) leafSize() int { return int(t.groups) * kernel.Group }

func (t *tree) node(n int) []uint32 {
	size := fanOut * (2*len(t.centre) + 1)
	return t.boxes[n*size:][:size]
}

func (t *tree) leaf(n int) []uint32 {
	size := t.leafSize() * (len(t.centre) + 1)
	return t.leaves[(n-int(t.inner))*size:][:size]
}

// row returns the leaves from a point's first coordinate on. The others, and then
// its item, follow at strides of kernel.Group.
func (t *tree) row(position uint32) []uint32 {
	return t.leaves[int(position&^(kernel.Group-1))*(len(t.centre)+1)+int(position%kernel.Group):]
}

// fetch asks for the items of the group at a position, if there is one, to be cached.
func (t *tree) fetch(position int, buffer *[]int32) {
	if n := min(t.space.Len-position, kernel.Group); n > 0 {
		items := (*buffer)[:0]
		for i := range n {
			items = append(items, int32(t.item(uint32(position+i))))
		}
		t.space.Data.(bnb.Points).Prefetch(items)
		*buffer = items
	}
}

func (t *tree) item(position uint32) int { return int(t.row(position)[len(t.centre)*kernel.Group]) }
