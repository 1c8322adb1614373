package kd

import (
	"errors"
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
)

// Validate checks a loaded tree; see [bnb.Flat]. Its shape follows from its size,
// so all that can lead a walk astray is compared with what a build would write.
func (t *tree) Validate() error {
	points, ok := t.space.Data.(bnb.Points)
	if !ok || t.space.Len == 0 || !t.fits(points) {
		return errors.New("the k-d tree's frame does not fit its items")
	}
	if t.groups < 1 || t.groups > MaxLeafSize/kernel.Group {
		return errors.New("the k-d tree's leaf size is out of range")
	}
	levels, nodes := t.levels()
	inner := levels[len(levels)-1].first
	if int(t.inner) != inner || len(t.least) != nodes ||
		int64(len(t.boxes)) != int64(inner)*int64(t.nodeWords()) ||
		int64(len(t.leaves)) != int64(nodes-inner)*int64(t.leafWords()) {
		return errors.New("the k-d tree's size does not fit its items")
	}
	for _, item := range t.least {
		if item < 0 || int(item) >= t.space.Len {
			return errors.New("the k-d tree names an item that does not exist")
		}
	}
	levels = append(levels, level{first: nodes})
	for depth := range len(levels) - 2 {
		if !t.linked(levels[depth].first, levels[depth+1].first, levels[depth+2].first) {
			return errors.New("the k-d tree's nodes are not linked in order")
		}
	}
	return nil
}

// linked reports whether the nodes from first up to next have those from next up
// to end as their children, and padding that no query can reach in place of any others.
func (t *tree) linked(first, next, end int) bool {
	for node := first; node < next; node++ {
		boxes, firstChild := t.children(node)
		if int64(firstChild) != int64(next+(node-first)*fanOut) {
			return false
		}
		for child := end - int(firstChild); child < fanOut; child++ {
			for side := range 2 * t.dim() {
				if t.load(boxes[side*int(t.words)*fanOut+child:], fanOut) != math.Inf(1) {
					return false
				}
			}
		}
	}
	return true
}
