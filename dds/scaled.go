package dds

import (
	"math"

	"github.com/nearby-go/nearby/internal/kernel"
)

// scaled codes points under L2. Each has a scale s of its own, that brings its
// largest coordinate to 127, so an outlier costs the others nothing. With x̂ = s·code,
//
//	|q̂ - x̂|² = |q̂|² + |x̂|² - 2·s(q)·s(x)·code(q)·code(x).
//
// An item's error is at most κ·s(x), for its leaf's κ. So with ρ = reach + error(q)
// it is out of reach if |q̂ - x̂| > ρ + κ·s(x), which is
//
//	(|x̂|² - κ²·s(x)²) - s(x)·(2·s(q)·code(q)·code(x) + 2ρκ) > ρ² - |q̂|².
//
// The kernel rounds that seven times. Each error is relative to a sum of the other
// terms, as 2|q̂·x̂| ≤ |q̂|² + |x̂|², and so these grow or shrink to cover it.
type scaled struct{}

func (scaled) norm() (float64, kernel.Term, kernel.Term) { return 2, kernel.Product, kernel.SquaredGap }

func (scaled) encode(c *code, point []float64, slack float64, f frame, s *stages) {
	// With a scale of at least the slack, κ stays below √dims/2 + 1.
	c.scale = float32(max(kernel.Fold(kernel.LargestGap, point, f.centre)/127, slack))
	scale := float64(c.scale)
	var squares, errors, sum float64
	inverse := 1 / scale
	for stage := range s.count {
		from, to := stage*s.step, s.end(stage)
		centre, bytes := f.centre[from:to], c.bytes[from:to]
		for i, x := range point[from:to] {
			x = (x - centre[i]) * inverse
			whole := math.RoundToEven(x)
			bytes[i] = byte(int32(whole))
			squares, errors, sum = squares+whole*whole, errors+(x-whole)*(x-whole), sum+whole
		}
		c.squares[stage], c.offsets[stage] = squares*scale*scale*shrink, -128*int32(sum)
	}
	c.error = ((math.Sqrt(errors)+0x1p-20)*scale + slack) * grow
}

func (scaled) base(c *code, l leaf, stage int) float32 {
	e := float64(l.Error) * float64(c.scale)
	return float32(c.squares[stage] - e*e*grow)
}

func (scaled) aim(sieve *kernel.Sieve, c *code, l leaf, stage int, reach, _ float64) {
	rho := (reach + c.error) * grow
	sieve.Codes, sieve.Offset, sieve.Scale = c.bytes, c.offsets[stage], 2*c.scale
	sieve.Margin, sieve.Limit = float32(2*rho)*l.Error, float32(rho*rho-c.squares[stage])
}

func (scaled) gap(c *code, l leaf, stage int, _, sum, base, scale float64) float64 {
	e := float64(l.Error) * scale
	square := base + e*e + c.squares[stage] - 2*float64(c.scale)*scale*sum
	if square < 0 {
		return 0
	}
	return math.Sqrt(square) - e - c.error
}
