package dds

import (
	"fmt"
	"math"

	"gonum.org/v1/gonum/floats"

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

// edge is the largest coordinate in units, so that nothing overflows. Moving a
// point to the edge shortens gaps in every norm, so lower bounds stay true.
const edge = 0x1p30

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

// centre moves and scales a point, and returns more than its L1 norm. A difference
// that overflows is past the edge anyway, as unit is at least 2⁻⁹⁹⁰.
func (p *projection) centre(dst, point []float64) (size float64) {
	floats.Scale(p.unit, floats.SubTo(dst, point, p.origin))
	squares := kernel.Fold(kernel.Product, dst, dst)
	if squares > edge*edge {
		for i, x := range dst {
			dst[i] = min(max(x, -edge), edge)
		}
		squares = kernel.Fold(kernel.Product, dst, dst)
	}
	return 2 * math.Sqrt(squares*float64(len(dst)))
}

// slack returns at least the norm of an image's rounding error. A sum of n terms errs by
// at most n·2⁻⁵³ of their sizes. The constant covers underflow, here and in float32.
func (p *projection) slack(size float64) float64 {
	return size*float64(len(p.origin)+2)*math.Sqrt(float64(p.dims))*0x1p-52 + 0x1p-40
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
