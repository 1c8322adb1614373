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
// An item's error is at most κ·s(x). So with ρ = reach + error(q)
// it is out of reach if |q̂ - x̂| > ρ + κ·s(x), which is
//
//	(|x̂|² - κ²·s(x)²) - s(x)·(2·s(q)·code(q)·code(x) + 2ρκ) > ρ² - |q̂|².
//
// The kernel rounds that seven times. Each error is relative to a sum of the other
// terms, as 2|q̂·x̂| ≤ |q̂|² + |x̂|², and so these grow or shrink to cover it.
type scaled struct{}

// encode tries ever larger scales for an item until its error is within κ, which
// is a little above that of random rounding.
func (scaled) encode(c *code, point []float64, slack float64, f frame) {
	c.unit = math.Sqrt(float64(len(point))/12) + 0.2
	largest := 127.0
	if !c.item {
		largest = kernel.SieveRange()
	}
	c.scale = float32(max(kernel.Fold(kernel.LargestGap, point, f.centre)/largest, 64*slack))
	for ; ; c.scale *= grow {
		if c.item {
			c.scale = kernel.Coarse(c.scale)
		}
		scale := float64(c.scale)
		errors := kernel.Quantize(c.bytes, c.totals, point, f.centre, 1/scale)
		if c.error = ((math.Sqrt(errors)+0x1p-20)*scale + slack) * grow; !c.item || c.error <= c.unit*scale {
			c.square, _ = c.upTo(len(ends) - 1)
			return
		}
	}
}

// upTo returns a lower bound on a code's squared length up to the end of a stage, and its sum.
func (c *code) upTo(stage int) (squares float64, sum int32) {
	total := c.totals[min(ends[stage]/8, len(c.totals))-1]
	return float64(total.Squares) * float64(c.scale) * float64(c.scale) * shrink, total.Sum
}

func (scaled) word(c *code, stage int) kernel.Word {
	e := c.unit * float64(c.scale)
	squares, _ := c.upTo(stage)
	first := squares - e*e*grow
	if math.Abs(first) < 0x1p-100 {
		first = -0x1p-100
	}
	return kernel.NewWord(float32(first), c.scale)
}

func (scaled) aim(sieve *kernel.Sieve, c *code, stage int, reach float64) {
	rho := (reach + c.error) * grow
	squares, sum := c.upTo(stage)
	sieve.Codes, sieve.Offset, sieve.Scale = c.bytes, -128*sum, 2*c.scale
	sieve.Margin, sieve.Limit = float32(2*rho*c.unit), float32(rho*rho-squares)
}

func (scaled) gap(c *code, sum int32, word kernel.Word) float64 {
	scale := float64(word.Second())
	e := c.unit * scale
	square := float64(word) + e*e + c.square - 2*float64(c.scale)*scale*float64(sum)
	if square < 0 {
		return 0
	}
	return math.Sqrt(square) - e - c.error
}
