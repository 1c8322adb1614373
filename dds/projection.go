package dds

import (
	"math"

	"github.com/nearby-go/nearby/internal/kernel"
)

// A projection takes points to a space where float32 holds them, and their most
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

// An image is a projected point.
type image struct {
	point   []float64
	lead    [leadDims]float32
	size    float64 // at least its norm
	slack   float64 // at least the norm of its rounding error
	centred []float64
}

func (p *projection) newImage() image {
	return image{point: make([]float64, p.dims, p.dims+kernel.PanelWidth), centred: make([]float64, len(p.origin))}
}

func (p *projection) describe() string {
	switch {
	case len(p.axes) > 0:
		return "principal axes"
	case int(p.dims) < len(p.origin):
		return "groups of dimensions"
	}
	return "dimensions"
}

// centre moves and scales a point, and returns its L1 norm. A difference that
// overflows is past the edge anyway, as unit is at least 2⁻⁹⁹⁰.
func (p *projection) centre(dst, point []float64) (size float64) {
	dst, origin := dst[:len(point)], p.origin[:len(point)]
	for i, x := range point {
		if x = (x - origin[i]) * p.unit; math.Abs(x) > edge {
			x = math.Copysign(edge, x)
		}
		dst[i], size = x, size+math.Abs(x)
	}
	return size
}

// apply projects a point. It may leave out the image's dimensions from dims on, which the lead does not need.
func (p *projection) apply(to *image, point []float64, dims int) {
	to.size = 2 * p.centre(to.centred, point)
	// A sum of n terms errs by at most n·2⁻⁵³ of their sizes. The constant covers
	// underflow, here and in float32.
	to.slack = to.size*float64(len(point)+2)*math.Sqrt(float64(p.dims))*0x1p-52 + 0x1p-40
	p.reduce(to.point, to.centred, dims)
	var lead [leadDims]float64
	addGroups(lead[:], to.point[:len(p.leads)], p.leads)
	for i, x := range lead {
		to.lead[i] = float32(x)
	}
}

func (p *projection) reduce(dst, centred []float64, dims int) {
	if len(p.axes) > 0 {
		p.axes.multiply(dst[:dims], centred)
	} else {
		addGroups(dst, centred, p.groups)
	}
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
