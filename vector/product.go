package vector

import (
	"math"
	"slices"

	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/metric"
)

// InnerProduct is the distance -Σaᵢbᵢ, so the nearest items have the largest
// products, and a radius may be negative. The metric trees refuse it; the vector
// structures search it exactly.
type InnerProduct[F Element] struct{}

// Distance implements [metric.Metric]. It is NaN if the sum overflows.
func (InnerProduct[F]) Distance(a, b []F) float64 {
	product := kernel.Fold(kernel.Product, a, sameLength(a, b))
	if math.IsInf(product, 0) { // to a search, a distance of +Inf would mean "no result"
		return math.NaN()
	}
	return 0 - product // never -0
}

// Traits states the metric's promises.
func (m InnerProduct[F]) Traits() metric.Traits[[]F] {
	return (&geometry[F]{norm: 2, angular: true, lifted: true}).traits(m, "inner-product")
}

// A lift turns products into gaps. It divides an item x by a length M, and adds
// a coordinate that puts it on the unit sphere. From the point (q/|q|, 0),
//
//	-q·x = M|q|(gap²/2 - 1).
//
// If M were that of a far longer item, all others would crowd at the pole. So such
// outliers go to the origin, at a gap of 1, and every search measures them. M is then
// twice the length of the rest, whose gaps are thus at least 1.
type lift struct {
	length   float64 // M
	outliers bool    // some items are longer
}

// scale packs a lift into one number, for a saved index.
func (l lift) scale() float64 {
	if l.outliers {
		return -l.length
	}
	return l.length
}

func liftOf(scale float64) lift { return lift{math.Abs(scale), scale < 0} }

// place turns an item, followed by one more coordinate, into its point.
func (l lift) place(point []float64) {
	x := point[:len(point)-1]
	if l.outliers && length(x) > l.length {
		clear(point)
		return
	}
	for i := 0; l.length > 0 && i < len(x); i++ {
		x[i] /= l.length
	}
	point[len(x)] = math.Sqrt(max(1-square(x), 0))
}

// aim turns a query, followed by a zero, into its point.
func (l lift) aim(point []float64) gauge {
	norm := length(point)
	normalize(point)
	if !ordinary(norm) || !ordinary(l.length) {
		return blind
	}
	g := spherical(len(point), norm*l.length, -norm*l.length)
	if l.outliers {
		g.floor = 1 + g.absolute
	}
	return g
}

const (
	// An item is long if it has muchLonger times the median length. Codes and boxes
	// lose little up to there.
	muchLonger = 4
	// Long items are no outliers if each of trialDirections finds enoughFacing of them on
	// its side. The results are then among them, and the rest is rejected at once.
	trialDirections = 16
	enoughFacing    = 32
	// medianSample is enough lengths to find their median to a few percent.
	medianSample = 255
)

// chooseLift finds the outliers among the first n rows.
func (s *store[F]) chooseLift(n int) lift {
	if n == 0 {
		return lift{}
	}
	lengths := make([]float64, n)
	for i := range lengths {
		lengths[i] = length(s.row(i))
	}
	longest := slices.Max(lengths)
	usual := 0.0 // the greatest length that is no outlier's, so far
	for {
		usual = muchLonger * medianAbove(lengths, usual)
		if !(2*usual < longest) {
			return lift{length: longest}
		}
		if !s.surrounded(lengths, usual) {
			break
		}
	}
	rest := 0.0
	for _, length := range lengths {
		if length <= usual {
			rest = max(rest, length)
		}
	}
	return lift{length: 2 * rest, outliers: true}
}

// medianAbove returns about the median of the lengths that exceed a floor, or +Inf if none does.
func medianAbove(lengths []float64, floor float64) float64 {
	above := slices.DeleteFunc(slices.Clone(lengths), func(length float64) bool { return length <= floor })
	if len(above) == 0 {
		return math.Inf(1)
	}
	sample := make([]float64, min(len(above), medianSample))
	for i := range sample {
		sample[i] = above[int64(i)*int64(len(above))/int64(len(sample))]
	}
	slices.Sort(sample)
	return sample[(len(sample)-1)/2]
}

// surrounded reports whether queries like the rows will find their results among those beyond a length.
func (s *store[F]) surrounded(lengths []float64, beyond float64) bool {
	for trial := range trialDirections {
		row := trial * (len(lengths) / trialDirections)
		if lengths[row] == 0 {
			continue
		}
		facing := 0
		for i := 0; i < len(lengths) && facing < enoughFacing; i++ {
			if lengths[i] > beyond && kernel.Fold(kernel.Product, s.row(row), s.row(i)) > 0 {
				facing++
			}
		}
		if facing < enoughFacing {
			return false
		}
	}
	return true
}
