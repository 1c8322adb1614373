package trees

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/kd"
)

// KD is a k-d tree, for metrics with coordinates in up to about ten dimensions.
// Above 2,048 it builds [Linear].
//
// It halves the points along the longest side of their cell. A node stands for
// four such levels, and keeps the bounding boxes of its 16 children:
//
//	d(q, x) ≥ d(q, box) for every x in the box.
type KD struct {
	// LeafSize is rounded up to a multiple of 16, and is at most 1024. The default is 64.
	LeafSize int
}

// kdLeafSize is as fast as any from 2 to 8 dimensions; see BenchmarkLeafSize in internal/kd.
const kdLeafSize = 64

// Build implements [bnb.Builder].
func (b KD) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	points, ok := sp.Data.(bnb.Points)
	switch {
	case !ok:
		return nil, errors.New("a k-d tree needs a metric with coordinates, such as those of package vector")
	case b.LeafSize < 0 || b.LeafSize > kd.MaxLeafSize:
		return nil, fmt.Errorf("the leaf size is %d, but must be from 0 to %d", b.LeafSize, kd.MaxLeafSize)
	case sp.Len == 0 || points.Dim() > kd.MaxDim:
		return Linear{}.Build(sp)
	}
	return kd.Build(sp, cmp.Or(b.LeafSize, kdLeafSize)), nil
}

// Blanks implements [bnb.Restorer].
func (KD) Blanks(sp *bnb.Space) []bnb.Flat { return []bnb.Flat{kd.Blank(sp), drive.Linear{}} }
