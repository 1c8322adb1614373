package sets

import (
	"cmp"
	"math"

	"github.com/nearby-go/nearby/metric"
)

// Cosine is 1 minus the cosine of the angle between two sparse vectors: 0 if they
// point the same way, 1 if they share no element, and up to 2 with negative weights.
// A vector of length 0 is at 0 from another such, and at 1 from all the rest.
//
// It breaks the triangle inequality, which its index does not need.
type Cosine[E cmp.Ordered] struct{}

// Distance returns 1 - a·b / (|a| |b|), or NaN for a vector that an index would refuse.
func (Cosine[E]) Distance(a, b Weighted[E]) float64 {
	a, errA := a.canonical()
	b, errB := b.canonical()
	if errA != nil || errB != nil {
		return math.NaN()
	}
	dot := 0.0
	for i, j := 0, 0; i < len(a.Elements) && j < len(b.Elements); {
		switch cmp.Compare(a.Elements[i], b.Elements[j]) {
		case 0:
			dot += float64(a.Weights[i]) * float64(b.Weights[j])
			i++
			j++
		case -1:
			i++
		default:
			j++
		}
	}
	return cosine(dot, squaredLength(a.Weights), squaredLength(b.Weights))
}

// cosine is the distance between vectors with the squared lengths a and b.
// The root of a rounded square is exact, so equal vectors are at exactly 0.
func cosine(dot, a, b float64) float64 {
	switch {
	case a == 0 && b == 0:
		return 0
	case dot == 0:
		return 1
	}
	return min(max(1-dot/math.Sqrt(a*b), 0), 2)
}

// Traits states the metric's promises; see [metric.Traits].
func (m Cosine[E]) Traits() metric.Traits[Weighted[E]] {
	return metric.Traits[Weighted[E]]{
		Owner: m, Name: "sparse-cosine", NoTriangle: true, Symmetric: true, NonNegative: true, Proven: true,
		Pack: packVectors[E], Builder: postingsBuilder{},
	}
}
