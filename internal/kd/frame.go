package kd

import (
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A frame brings points into the range where float32 holds them best: it moves
// their median to 0, and scales their typical distance from it to about 1.
type frame struct {
	centre      []float64
	scale, norm float64
	raw         int32 // 1 if the frame changes nothing, because the items are float32 already
}

// edge is the largest coordinate in a frame, so that no sum of squares overflows.
// Moving an outlier to the edge only shortens gaps, so lower bounds stay true.
const edge = 0x1p50

func newFrame(sp *bnb.Space, points bnb.Points) frame {
	n := sp.Len
	dim, size := points.Dim(), min(n, 5+n/32, 31)
	sample, column := make([]float64, size*dim), make([]float64, size)
	for i := range size {
		points.Point(i*(n/size), sample[i*dim:][:dim])
	}
	f, spread := frame{centre: make([]float64, dim), scale: 1, norm: points.Norm()}, 0.0
	for axis := range f.centre {
		for i := range column {
			column[i] = sample[i*dim+axis]
		}
		slices.Sort(column)
		f.centre[axis] = column[size/2]
		spread = max(spread, column[size-1-size/8]/2-column[size/8]/2)
	}
	if _, exponent := math.Frexp(spread); spread > 0 {
		f.scale = math.Ldexp(1, min(max(-exponent, -900), 900))
	}
	sp.From(0, func(p bnb.Probe) {
		if _, ok := p.(engine.RawProbe); ok && 0x1p-24 < f.scale && f.scale < 0x1p24 {
			f.centre, f.scale, f.raw = make([]float64, dim), 1, 1
		}
	})
	return f
}

func (f *frame) place(axis int, x float64) float32 {
	if x = (x - f.centre[axis]) * f.scale; math.Abs(x) > edge {
		x = math.Copysign(edge, x)
	}
	return float32(x)
}

// A ruler converts between one query's true gaps and the float32 sums that the
// kernel computes in a frame. A sum's root g and the scaled gap G obey
//
//	|g - G| ≤ relative·G + absolute,
//
// because each of dim terms is rounded a few times, and each coordinate once,
// by 2⁻²⁴ of a size that is at most the query's plus G. At the edge, and for a
// norm that the kernel lacks, g may be any amount too small.
type ruler struct {
	query              []float32
	term               kernel.Term
	scale              float64
	relative, absolute float64
	blur               float64 // in the frame; infinite where g may be too small
}

func (r *ruler) aim(f *frame, probe bnb.PointProbe) {
	if r.query == nil {
		r.query, r.scale, r.relative = make([]float32, len(f.centre)), f.scale, float64(len(f.centre)+8)*0x1p-23
		switch {
		case f.norm == 1:
			r.term = kernel.AbsoluteGap
		case f.norm > 2: // an Lp gap shrinks as p grows
			r.term = kernel.LargestGap
		}
	}
	size := 0.0
	for axis, x := range probe.Point() {
		r.query[axis] = f.place(axis, x)
		size += math.Abs(float64(r.query[axis]))
	}
	r.absolute, r.blur = float64(1-f.raw)*size*0x1p-22+0x1p-60, probe.Blur()*f.scale
	if size > edge/4 || f.norm != 2 && f.norm != 1 && f.norm < math.Inf(1) {
		r.blur = math.Inf(1)
	}
}

// sum returns the greatest sum that a point with this gap can have.
func (r *ruler) sum(gap float64) float32 {
	return r.raise(max(gap, 0)*r.scale*(1+r.relative) + r.absolute)
}

// gap returns the least gap that a point with this sum can have.
func (r *ruler) gap(sum float32) float64 {
	return max(r.root(sum)-r.absolute, 0) * (1 - r.relative) / r.scale
}

// beyond returns a sum past which points are strictly farther than any with the given sum.
func (r *ruler) beyond(sum float32) float32 {
	g := r.root(sum)
	if g > edge/4 {
		return math.MaxFloat32
	}
	return r.raise((g + 2*r.absolute + r.blur) * (1 + 4*r.relative))
}

func (r *ruler) root(sum float32) float64 {
	if r.term == kernel.SquaredGap {
		return math.Sqrt(float64(sum))
	}
	return float64(sum)
}

func (r *ruler) raise(g float64) float32 {
	if r.term == kernel.SquaredGap {
		g *= g
	}
	if g > math.MaxFloat32 {
		return math.MaxFloat32
	}
	return float32(g)
}
