package kd

import (
	"math"
	"math/bits"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A ruler holds a query in a tree's frame. It runs the kernels, in float32 or
// float64, and converts between the sums in their keys and true gaps.
// A sum's root g and the scaled gap G obey
//
//	|g - G| ≤ relative·G + absolute,
//
// because each of dim terms is rounded a few times, and the frame has rounded the
// coordinates. At the edge, and for a norm that the kernels lack, g may be any amount too small.
//
// A limit is a key with no tag.
type ruler struct {
	kernel.GapQuery
	frame   *frame
	precise bool // it works in float64

	edge               float64
	relative, absolute float64
	blur               float64 // the probe's, in the frame; infinite where g may be too small
}

const (
	// These are the gaps below which squares start to underflow, with room for any dimension.
	tiny32 = 0x1p-60
	tiny64 = 0x1p-500

	// probeBlur covers the relative part of [bnb.PointProbe.Blur].
	probeBlur = 0x1p-29
)

// newRuler returns a ruler for a tree. That of a wide tree must be precise.
func newRuler(t *tree, precise bool) ruler {
	r := ruler{frame: &t.frame, precise: precise}
	r.Keys = make([]kernel.Key, t.leafSize()+kernel.MergePadding)
	switch {
	case t.norm == 1:
		r.Term = kernel.AbsoluteGap
	case t.norm > 2: // an Lp gap shrinks as p grows
		r.Term = kernel.LargestGap
	}
	roundings := float64(t.dim() + 8) // an addition for each term, and a few in the term, the frame and the ruler
	if !precise {
		r.Tags = math.MaxUint32
		r.Point32 = make([]float32, t.dim())
		r.edge = edge32
		r.relative = roundings * 0x1p-23
		r.absolute = t.rounding + tiny32
		return r
	}
	r.Tags = 1<<bits.Len64(uint64(t.space.Len)+MaxLeafSize) - 1 // no node or position is higher
	r.Point64 = make([]float64, t.dim())
	r.Words = int(t.words)
	r.edge = edge64
	r.relative = roundings * 0x1p-52
	r.absolute = t.rounding + tiny64
	return r
}

// aim takes a query.
func (r *ruler) aim(probe bnb.PointProbe) {
	f := r.frame
	size := 0.0
	for axis, x := range probe.Point() {
		x = f.place(axis, x, r.edge)
		size += math.Abs(x)
		if r.precise {
			r.Point64[axis] = x
		} else {
			r.Point32[axis] = float32(x)
		}
	}
	r.blur = probe.Blur() * f.scale
	hasKernel := f.norm == 2 || f.norm == 1 || f.norm > math.MaxFloat64
	if size > r.edge/4 || !hasKernel {
		r.blur = math.Inf(1)
	}
}

// ranks reports whether sums order the items nearly as the query's distances do.
func (r *ruler) ranks() bool { return r.blur <= r.edge }

// tag returns the node or position that a key stands for.
func (r *ruler) tag(key kernel.Key) uint32 { return uint32(key & r.Tags) }

// within reports whether a key's sum may be within a limit.
func (r *ruler) within(key, limit kernel.Key) bool { return key&^r.Tags <= limit }

// limit returns the greatest sum that a point with this gap can have.
func (r *ruler) limit(gap float64) kernel.Key {
	return r.raise(max(gap, 0)*r.frame.scale*(1+r.relative) + r.absolute)
}

// gap returns the least gap that a point beyond a limit can have.
func (r *ruler) gap(limit kernel.Key) float64 {
	return max(r.root(limit)-r.absolute, 0) * (1 - r.relative) / r.frame.scale
}

// beyond returns a limit past which points are strictly farther than any with this key's sum.
func (r *ruler) beyond(key kernel.Key) kernel.Key {
	doubt, growth := r.doubt(), r.growth()
	if !r.precise && r.Term == kernel.SquaredGap {
		// A walk waits for this, and float32 is a third quicker.
		g := (float32(math.Sqrt(float64(kernel.Sum(key)))) + float32(doubt)) * float32(growth)
		return min(kernel.NewKey(g*g, 0), r.unlimited())
	}
	g := r.root(key | r.Tags)
	if !(g <= r.edge/4) {
		return r.unlimited()
	}
	return r.raise((g + doubt) * growth)
}

// beyondTerms returns the factors of s, √s and 1 that add up to [ruler.beyond] for a sum s.
func (r *ruler) beyondTerms() (linear, root, constant float32) {
	doubt, growth := r.doubt(), r.growth()
	if r.Term != kernel.SquaredGap {
		return float32(growth), 0, float32(growth * doubt)
	}
	growth *= growth
	return float32(growth), float32(2 * growth * doubt), float32(growth * doubt * doubt)
}

// doubt is what [ruler.beyond] adds to a root.
func (r *ruler) doubt() float64 { return 2*r.absolute + r.blur }

// growth is what it then multiplies by. Half of it is spare, and covers doing both in float32.
func (r *ruler) growth() float64 { return 1 + probeBlur + 4*r.relative }

// unlimited returns the limit that only padding exceeds.
func (r *ruler) unlimited() kernel.Key {
	if r.precise {
		return math.Float64bits(math.MaxFloat64)
	}
	return kernel.NewKey(math.MaxFloat32, 0)
}

// root returns the g of a key.
func (r *ruler) root(key kernel.Key) float64 {
	sum := float64(kernel.Sum(key))
	if r.precise {
		sum = math.Float64frombits(key)
	}
	if r.Term == kernel.SquaredGap {
		return math.Sqrt(sum)
	}
	return sum
}

// raise returns the limit whose root is g.
func (r *ruler) raise(g float64) kernel.Key {
	if r.Term == kernel.SquaredGap {
		g *= g
	}
	switch {
	case r.precise && g <= math.MaxFloat64:
		return math.Float64bits(g)
	case g <= math.MaxFloat32:
		return kernel.NewKey(float32(g), 0)
	}
	return r.unlimited()
}
