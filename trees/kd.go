package trees

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kd"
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

// Build implements [bnb.Builder].
func (b KD) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	_, hasPoints := sp.Data.(bnb.Points)
	switch {
	case !hasPoints:
		return nil, errors.New("a k-d tree needs a metric with coordinates, such as those of package vector")
	case b.LeafSize < 0 || b.LeafSize > 1024:
		return nil, fmt.Errorf("the leaf size is %d, but must be from 0 to 1024", b.LeafSize)
	case sp.Len == 0:
		return Linear{}.Build(sp)
	}
	return kd.Build(sp, cmp.Or(b.LeafSize, 64)), nil
}

// Blanks implements [bnb.Restorer].
func (KD) Blanks(sp *bnb.Space) []bnb.Flat { return kd.Blanks(sp) }
