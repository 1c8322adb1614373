package vector

import (
	"math"

	"github.com/nearby-go/nearby/metric"
)

// A geometry is a vector metric as an index sees it: the metric, and a map from
// vectors to points whose gaps, in an Lp norm, order the vectors as the distance does.
type geometry[F Element] struct {
	owner metric.Metric[[]F]
	norm  float64
	dim   int   // the length that the metric's parameters demand, or 0
	err   error // what is wrong with the parameters

	// A transform turns a copy of a vector into its point, in place, and says how
	// that point's gaps become distances. Without one they are the distances.
	transform func(point []float64) (gauge, error)
	// angular marks the metrics whose distance grows with the square of the gap.
	angular bool
	// lifted marks the inner product, whose items get one more coordinate.
	lifted bool
}

func (g *geometry[F]) traits(owner metric.Metric[[]F], name string) metric.Traits[[]F] {
	g.owner = owner
	return metric.Traits[[]F]{
		Owner: owner, Name: name, Pack: g.pack, Adopt: g.adopt, Builder: auto{},
		Proven: true, Symmetric: true, NonNegative: !g.lifted,
		NoTriangle: g.angular, FourPoint: g.norm == 2 && !g.angular,
	}
}

// unit is the relative error of one float64 operation.
const unit = 0x1p-53

// A gauge translates between one query's distances and gaps, as a bnb.PointProbe must.
//
// If square is false, a distance is the gap, give or take relative·gap + absolute.
// Otherwise it is offset + scale·gap²/2, give or take scale·absolute.
type gauge struct {
	relative, absolute float64
	square             bool
	scale, offset      float64
	floor              float64 // if not 0, gaps up to this say nothing; see [lift]
}

// leastError is kept well above the denormals, which CPUs are slow on.
const leastError = 0x1p-900

// direct returns the gauge of an Lp distance that sums so many terms.
func direct(terms int) gauge {
	const powers = 64 // roundings in a term, and in the root of the sum
	return gauge{relative: 2 * float64(terms+powers) * unit, absolute: leastError}
}

// blind is the gauge of a query whose gaps say nothing of its distances.
var blind = gauge{absolute: math.Inf(1)}

func (g *gauge) Reach(radius float64) float64 {
	switch {
	case math.IsInf(g.absolute, 1):
		return math.Inf(1)
	case !g.square:
		return (radius + g.absolute) * (1 + 2*g.relative)
	}
	half := (radius-g.offset)/g.scale + g.absolute
	reach := math.Copysign(math.Sqrt(2*math.Abs(half)), half)
	if g.floor > 0 {
		return max(reach, g.floor)
	}
	return reach
}

func (g *gauge) Bound(gap float64) float64 {
	if g.square {
		gap = max(gap, 0)
		if gap < g.floor {
			return math.Inf(-1)
		}
		return g.offset + g.scale*(gap*gap/2-g.absolute)
	}
	return min(gap, math.MaxFloat64)*(1-2*g.relative) - g.absolute
}

func (g *gauge) Blur() float64 {
	switch {
	case g.floor > 0:
		return math.Inf(1)
	case g.square: // b² - a² ≥ (b-a)², and b² - a² > 4·absolute puts b beyond a
		return 3 * math.Sqrt(g.absolute)
	case g.relative > 0x1p-32: // the errors of two distances must stay well within 2⁻³⁰
		return math.Inf(1)
	}
	return 3 * g.absolute
}
