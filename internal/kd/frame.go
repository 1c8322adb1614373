package kd

import (
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
)

// A frame says how a tree stores coordinates.
//
// A narrow frame rounds them to float32, which is fastest. It first moves the
// points' median to 0, and scales their typical distance from it to about 1.
// A wide frame keeps them in float64, and only scales them, by a power of two.
// It serves points whose neighbours float32 cannot tell apart, such as tight clusters far from each other.
type frame struct {
	centre   []float64
	scale    float64
	norm     float64 // the p of Lp
	rounding float64 // the most that storing a point, and a query among the points, can change their gap
	words    int32   // in a coordinate: 1 if narrow, 2 if wide
	raw      int32   // 1 if the frame changes nothing, because the items are float32 already
}

// An edge is the largest coordinate whose squares can be summed without overflow.
// Moving a point to the edge only shortens gaps, so lower bounds stay true.
const (
	edge32 = 0x1p50
	edge64 = 0x1p500
)

const (
	// maxSample points find a median and a spread well enough, as any frame gives right answers.
	maxSample = 31
	// maxExponent keeps a scale and its inverse far from overflow.
	maxExponent = 900
	// maxRawScale is how far from 1 the spread of float32 items may be, for their squares to stay well in range.
	maxRawScale = 0x1p24
)

// frames returns the two frames that suit a space.
func frames(sp *bnb.Space) (narrow, wide frame) {
	points := sp.Data.(bnb.Points)
	centre, spread := centreAndSpread(points, sp.Len)
	_, exponent := math.Frexp(spread)
	scale := math.Ldexp(1, min(max(-exponent, -maxExponent), maxExponent))
	origin := make([]float64, len(centre))

	wide = frame{centre: origin, scale: scale, norm: points.Norm(), words: 2}
	narrow = frame{centre: centre, scale: scale, norm: points.Norm(), words: 1}
	sp.From(0, func(p bnb.Probe) {
		if _, ok := p.(engine.RawProbe); ok && 1/maxRawScale < scale && scale < maxRawScale {
			narrow = frame{centre: origin, scale: 1, norm: points.Norm(), words: 1, raw: 1}
		}
	})
	return narrow, wide
}

// centreAndSpread returns the median of a sample, and half the widest range that
// the middle three quarters of it have on an axis.
func centreAndSpread(points bnb.Points, n int) (centre []float64, spread float64) {
	dim := points.Dim()
	size := min(n, 5+n/32, maxSample) // a small tree, as inserts make, cannot pay for more
	sample := make([]float64, size*dim)
	for i := range size {
		points.Point(i*(n/size), sample[i*dim:][:dim])
	}
	centre = make([]float64, dim)
	column := make([]float64, size)
	for axis := range centre {
		for i := range column {
			column[i] = sample[i*dim+axis]
		}
		slices.Sort(column)
		centre[axis] = column[size/2]
		spread = max(spread, column[size-1-size/8]/2-column[size/8]/2)
	}
	return centre, spread
}

func (f *frame) dim() int { return len(f.centre) }

func (f *frame) wide() bool { return f.words == 2 }

func (f *frame) pointWords() int { return len(f.centre) * int(f.words) }

// place returns a coordinate in the frame, no farther out than an edge.
func (f *frame) place(axis int, x, edge float64) float64 {
	x = (x - f.centre[axis]) * f.scale
	if math.Abs(x) > edge {
		return math.Copysign(edge, x)
	}
	return x
}

// edge returns the largest coordinate that the frame stores.
func (f *frame) edge() float64 {
	if f.wide() {
		return edge64
	}
	return edge32
}

// store writes a placed coordinate. A second word goes a stride after the first.
func (f *frame) store(words []uint32, stride int, x float64) {
	if !f.wide() {
		words[0] = math.Float32bits(float32(x))
		return
	}
	words[0] = uint32(math.Float64bits(x) >> 32)
	words[stride] = uint32(math.Float64bits(x))
}

// load reads what store wrote.
func (f *frame) load(words []uint32, stride int) float64 {
	if !f.wide() {
		return float64(math.Float32frombits(words[0]))
	}
	return math.Float64frombits(uint64(words[0])<<32 | uint64(words[stride]))
}

// fits reports whether a loaded frame takes some points, and any query, to finite coordinates.
func (f *frame) fits(points bnb.Points) bool {
	infinite := func(x float64) bool { return x-x != 0 }
	return f.dim() == points.Dim() && f.dim() <= MaxDim && f.norm == points.Norm() &&
		(f.words == 1 || f.words == 2 && f.raw == 0) &&
		f.scale > 0 && !infinite(f.scale) &&
		f.rounding >= 0 && !infinite(f.rounding) &&
		!slices.ContainsFunc(f.centre, infinite)
}
