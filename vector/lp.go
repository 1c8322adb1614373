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
func (L2[F]) Distance(a, b []F) float64 {
	if squares := kernel.Fold(kernel.SquaredGap, a, sameLength(a, b)); ordinary(squares) {
		return math.Sqrt(squares)
	}
	return minkowski(a, b, 2)
}

// Traits states the metric's promises.
func (m L2[F]) Traits() metric.Traits[[]F] { return (&geometry[F]{norm: 2}).traits(m, "l2") }

// L1 is the Manhattan distance, Σ|aᵢ-bᵢ|.
type L1[F Element] struct{}

// Distance implements [metric.Metric].
func (L1[F]) Distance(a, b []F) float64 { return kernel.Fold(kernel.AbsoluteGap, a, sameLength(a, b)) }

// Traits states the metric's promises.
func (m L1[F]) Traits() metric.Traits[[]F] { return (&geometry[F]{norm: 1}).traits(m, "l1") }

// LInf is the Chebyshev distance, max |aᵢ-bᵢ|.
type LInf[F Element] struct{}

// Distance implements [metric.Metric].
func (LInf[F]) Distance(a, b []F) float64 { return kernel.Fold(kernel.LargestGap, a, sameLength(a, b)) }

// Traits states the metric's promises.
func (m LInf[F]) Traits() metric.Traits[[]F] {
	return (&geometry[F]{norm: math.Inf(1)}).traits(m, "linf")
}

// Lp is the Minkowski distance, (Σ|aᵢ-bᵢ|ᴾ)^(1/P). An index refuses a P below 1,
// which is no metric.
type Lp[F Element] struct{ P float64 }

// Distance implements [metric.Metric].
func (m Lp[F]) Distance(a, b []F) float64 {
	switch m.P {
	case 1:
		return L1[F]{}.Distance(a, b)
	case 2:
		return L2[F]{}.Distance(a, b)
	case math.Inf(1):
		return LInf[F]{}.Distance(a, b)
	}
	return minkowski(a, sameLength(a, b), m.P)
}

// Traits states the metric's promises.
func (m Lp[F]) Traits() metric.Traits[[]F] {
	g := &geometry[F]{norm: m.P}
	if !(m.P >= 1) {
		g.err = fmt.Errorf("the Lp distance with P = %v is no metric: P must be at least 1", m.P)
	}
	return g.traits(m, fmt.Sprintf("lp(%v)", m.P))
}

func sameLength[F Element](a, b []F) []F {
	if len(a) != len(b) {
		panic(fmt.Sprintf("vector: lengths %d and %d differ", len(a), len(b)))
	}
	return b
}

// ordinary reports whether a sum of squares has lost nothing to overflow or
// underflow, and can be multiplied by another such.
func ordinary(squares float64) bool { return 0x1p-500 < squares && squares < 0x1p500 }

// minkowski divides by the largest gap first, so that no power overflows and
// none that matters underflows.
func minkowski[F Element](a, b []F, p float64) float64 {
	largest, sum := kernel.Fold(kernel.LargestGap, a, b), 0.0
	if largest == 0 || math.IsInf(largest, 1) {
		return largest
	}
	for i := range a {
		sum += power(math.Abs(kernel.Value(a[i])-kernel.Value(b[i]))/largest, p)
	}
	return largest * math.Pow(sum, 1/p)
}

// power returns xᵖ. It is much faster than math.Pow for a small whole p.
func power(x, p float64) float64 {
	if !(1 <= p && p <= 16) || p != math.Trunc(p) {
		return math.Pow(x, p)
	}
	product := x
	for range int(p) - 1 {
		product *= x
	}
	return product
}

// square returns the product of a vector with itself.
func square[F Element](v []F) float64 { return kernel.Fold(kernel.Product, v, v) }

// length returns the Euclidean norm.
func length[F Element](v []F) float64 {
	if squares := square(v); ordinary(squares) {
		return math.Sqrt(squares)
	}
	norm := 0.0
	for _, x := range v {
		norm = math.Hypot(norm, kernel.Value(x))
	}
	return norm
}
