package vector

import (
	"fmt"
	"math"

	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/metric"
)

// L2 is the Euclidean distance, √Σ(aᵢ-bᵢ)².
type L2[F Element] struct{}

// Distance implements [metric.Metric].
func (L2[F]) Distance(a, b []F) float64 { return euclidean(a, sameLength(a, b), nil) }

// Traits states the metric's promises.
func (m L2[F]) Traits() metric.Traits[[]F] { return lpGeometry(2, euclidean[F]).traits(m, "l2") }

// L1 is the Manhattan distance, Σ|aᵢ-bᵢ|.
type L1[F Element] struct{}

// Distance implements [metric.Metric].
func (L1[F]) Distance(a, b []F) float64 { return manhattan(a, sameLength(a, b), nil) }

// Traits states the metric's promises.
func (m L1[F]) Traits() metric.Traits[[]F] { return lpGeometry(1, manhattan[F]).traits(m, "l1") }

// LInf is the Chebyshev distance, max |aᵢ-bᵢ|.
type LInf[F Element] struct{}

// Distance implements [metric.Metric].
func (LInf[F]) Distance(a, b []F) float64 { return chebyshev(a, sameLength(a, b), nil) }

// Traits states the metric's promises.
func (m LInf[F]) Traits() metric.Traits[[]F] {
	return lpGeometry(math.Inf(1), chebyshev[F]).traits(m, "linf")
}

// Lp is the Minkowski distance, (Σ|aᵢ-bᵢ|ᴾ)^(1/P). An index refuses a P below 1,
// which is no metric.
type Lp[F Element] struct{ P float64 }

// Distance implements [metric.Metric].
func (m Lp[F]) Distance(a, b []F) float64 { return m.distance(a, sameLength(a, b), nil) }

func (m Lp[F]) distance(a, b []F, _ []float64) float64 {
	switch m.P {
	case 1:
		return manhattan(a, b, nil)
	case 2:
		return euclidean(a, b, nil)
	case math.Inf(1):
		return chebyshev(a, b, nil)
	}
	return minkowski(a, b, m.P)
}

// Traits states the metric's promises.
func (m Lp[F]) Traits() metric.Traits[[]F] {
	g := lpGeometry(m.P, m.distance)
	if !(m.P >= 1) {
		g.err = fmt.Errorf("the Lp distance with P = %v is no metric: P must be at least 1", m.P)
	}
	return g.traits(m, fmt.Sprintf("lp(%v)", m.P))
}

func lpGeometry[F Element](p float64, distance func(a, b []F, _ []float64) float64) *geometry[F] {
	return &geometry[F]{norm: p, distance: distance}
}

func sameLength[F Element](a, b []F) []F {
	if len(a) != len(b) {
		panic(fmt.Sprintf("vector: lengths %d and %d differ", len(a), len(b)))
	}
	return b
}

func manhattan[F Element](a, b []F, _ []float64) float64 {
	return kernel.Fold(kernel.AbsoluteGap, a, b)
}

func chebyshev[F Element](a, b []F, _ []float64) float64 {
	return kernel.Fold(kernel.LargestGap, a, b)
}

func euclidean[F Element](a, b []F, _ []float64) float64 {
	if squares := kernel.Fold(kernel.SquaredGap, a, b); ordinary(squares) {
		return math.Sqrt(squares)
	}
	return minkowski(a, b, 2)
}

// ordinary reports whether a sum of squares has lost nothing to overflow or
// underflow, and can be multiplied by another such.
func ordinary(squares float64) bool { return 0x1p-500 < squares && squares < 0x1p500 }

// minkowski divides by the largest gap first, so that no power overflows and
// none that matters underflows.
func minkowski[F Element](a, b []F, p float64) float64 {
	largest, sum := chebyshev(a, b, nil), 0.0
	if largest == 0 || math.IsInf(largest, 1) {
		return largest
	}
	for i := range a {
		sum += kernel.Power(math.Abs(float64(a[i])-float64(b[i]))/largest, p)
	}
	return largest * math.Pow(sum, 1/p)
}

// length returns the Euclidean norm.
func length[F Element](v []F) float64 {
	if squares := kernel.Fold(kernel.Product, v, v); ordinary(squares) {
		return math.Sqrt(squares)
	}
	norm := 0.0
	for _, x := range v {
		norm = math.Hypot(norm, float64(x))
	}
	return norm
}
