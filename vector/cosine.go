package vector

import (
	"errors"
	"math"

	"gonum.org/v1/gonum/floats"

	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/metric"
)

// Cosine is 1 - cos θ for the angle θ between two vectors, from 0 to 2. An index
// refuses a zero vector. The distance has no triangle inequality, so the metric
// trees refuse it; the vector structures search the unit vectors, exactly.
type Cosine[F Element] struct{}

// Distance implements [metric.Metric]. It is NaN for a zero vector.
func (Cosine[F]) Distance(a, b []F) float64 { return cosine(a, sameLength(a, b), square(a), square(b)) }

// Traits states the metric's promises.
func (m Cosine[F]) Traits() metric.Traits[[]F] {
	// For unit vectors, 1 - cos θ = gap²/2.
	transform := func(point []float64) (gauge, error) {
		if !normalize(point) {
			return blind, errors.New("it is a zero vector, which has no angle")
		}
		return spherical(len(point), 1, 0), nil
	}
	return (&geometry[F]{norm: 2, transform: transform, angular: true}).traits(m, "cosine")
}

// cosine is given the vectors' squares.
func cosine[F Element](a, b []F, aa, bb float64) float64 {
	if ordinary(aa) && ordinary(bb) {
		return cosineOf(kernel.Fold(kernel.Product, a, b), aa, bb)
	}
	x, y := widen(nil, a), widen(nil, b)
	if !normalize(x) || !normalize(y) {
		return math.NaN()
	}
	return cosine(x, y, square(x), square(y))
}

func cosineOf(ab, aa, bb float64) float64 { return min(max(1-ab/math.Sqrt(aa*bb), 0), 2) }

// spherical returns the gauge for points on the unit sphere. The distance's sums,
// and each point's length, are off by about dim units, and gap²/2 is at most 2.
func spherical(dim int, scale, offset float64) gauge {
	return gauge{square: true, scale: scale, offset: offset, absolute: 16 * float64(dim+4) * unit}
}

// normalize scales v to length 1, and reports whether it could.
func normalize(v []float64) bool {
	squares := square(v)
	if !ordinary(squares) {
		largest := floats.Norm(v, math.Inf(1))
		if !(largest > 0) || math.IsInf(largest, 1) {
			return false
		}
		for i := range v {
			v[i] /= largest
		}
		squares = square(v)
	}
	kernel.Shift(v, v, nil, 1/math.Sqrt(squares))
	return true
}
