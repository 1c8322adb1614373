package dds

import (
	"fmt"
	"math"

	"github.com/nearby-go/nearby/internal/kernel"
)

// A projection takes points to images, which float32 holds, and whose most
// telling dimensions come first. It multiplies no gap by more than unit·gain.
type projection struct {
	origin     []float64
	unit, gain float64 // unit is a power of two that brings a typical coordinate to 1
	dims       int32

	// A coordinate of the image is either the product with an axis, or the sum of a group.
	axes   matrix
	groups []int32 // for each dimension; -1 for none
	leads  []int32 // in turn, the image's groups that make its leading dimensions
}

// leadDims is the number of dimensions that order the items and bound the leaves.
const leadDims = 16

const (
	// edge is the largest coordinate in units, so that nothing overflows. Moving a
	// point to the edge shortens gaps in every norm, so lower bounds stay true.
	edge = 0x1p42
	// farthest exceeds every gap in a projection, and its square fits a float32.
	farthest = 4 * edge * mostDims
	// From leastUnit on, a difference that overflows is past the edge anyway.
	leastUnit, greatestUnit = 0x1p-980, 0x1p1000
	// underflow is more than is lost to it, in a projection and then in float32.
	underflow = 0x1p-55
)

func (p *projection) String() string {
	switch {
	case len(p.axes) > 0:
		return fmt.Sprint(p.dims, " principal axes")
	case int(p.dims) < min(len(p.origin), mostDims):
		return fmt.Sprint(p.dims, " groups of dimensions")
	}
	return fmt.Sprint(p.dims, " dimensions")
}

// width returns the length of an image, which ends in zeros for the kernels.
func (p *projection) width() int { return roundUp(int(p.dims), kernel.Stretch) }

// centre moves and scales a point, and returns its Euclidean length.
func (p *projection) centre(dst, point []float64) (length float64) {
	kernel.Shift(dst, point, p.origin, p.unit)
	squares := dot(dst, dst)
	if squares > edge*edge {
		for i, x := range dst {
			dst[i] = min(max(x, -edge), edge)
		}
		squares = dot(dst, dst)
	}
	return math.Sqrt(squares)
}

// size returns more than any norm of a centred point of some length, or of its image.
func (p *projection) size(length float64) float64 {
	return 2 * length * math.Sqrt(float64(len(p.origin)))
}

// slack returns at least the norm of the rounding error in the image of a centred point.
func (c *coded) slack(length float64) float64 {
	size := c.size(length)
	if len(c.axes) > 0 || c.norm == 1 { // a sum of n terms errs by at most n roundings of their sizes
		roundings := float64(len(c.origin)+2) * math.Sqrt(float64(c.dims))
		return 2*roundings*double*size + underflow
	}
	return 2*double*length + underflow // only the centring rounds
}

// reduce writes the images of centred points. It may leave out the axes from dims on.
func (p *projection) reduce(images, centred [][]float64, dims int) {
	if len(p.axes) > 0 {
		p.axes.multiply(images, centred, dims)
		return
	}
	for i, point := range centred {
		addGroups(images[i], point, p.groups)
	}
}

// lead returns an image's leading dimensions.
func (p *projection) lead(image []float64) (lead [leadDims]float32) {
	var sums [leadDims]float64
	addGroups(sums[:], image[:len(p.leads)], p.leads)
	for i, x := range &sums {
		lead[i] = float32(x)
	}
	return lead
}

// addGroups sums some coordinates. Under L1, |Σ(qᵢ - xᵢ)| ≤ Σ|qᵢ - xᵢ|; other norms have groups of one.
func addGroups(dst, point []float64, groups []int32) {
	clear(dst)
	for i, x := range point {
		if group := groups[i]; group >= 0 {
			dst[group] += x
		}
	}
}
