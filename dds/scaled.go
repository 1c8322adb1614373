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

// encode tries ever larger scales for an item until its error is within κ.
func (scaled) encode(c *code, point []float64, slack float64, f frame) {
	if c.item {
		c.scale = float32(max(kernel.Fold(kernel.LargestGap, point, f.centre)/127, 64*slack))
	} else {
		c.scale = float32(max(kernel.SieveScale(point, f.centre), 64*slack))
	}
	for ; ; c.scale *= grow {
		if c.item {
			c.scale = kernel.Coarse(c.scale)
		}
		scale := float64(c.scale)
		errors := kernel.Quantize(c.bytes, c.totals, point, f.centre, 1/scale)
		if c.error = ((math.Sqrt(errors)+0x1p-20)*scale + slack) * grow; !c.item || c.error <= c.kappa*scale {
			c.square = c.squareOf(len(point))
			return
		}
	}
}

// total returns that of a code's first dimensions.
func (c *code) total(dims int) kernel.Total {
	if dims == 0 {
		return kernel.Total{}
	}
	return c.totals[(dims-1)/kernel.Stretch]
}

// squareOf returns a lower bound on the squared length of a code's first dimensions.
func (c *code) squareOf(dims int) float64 {
	return float64(c.total(dims).Squares) * float64(c.scale) * float64(c.scale) * shrink
}

func (scaled) word(c *code, dims int) kernel.Word {
	e := c.kappa * float64(c.scale)
	first := c.squareOf(dims) - e*e*grow
	if math.Abs(first) < 0x1p-100 {
		first = -0x1p-100
	}
	return kernel.NewWord(float32(first), c.scale)
}

func (scaled) test(c *code, from, to int, reach float64) kernel.Test {
	rho := (reach + c.error) * grow
	return kernel.Test{
		Offset: -128 * (c.total(to).Sum - c.total(from).Sum), // an item's bytes are its codes plus 128
		Scale:  2 * c.scale, Margin: float32(2 * rho * c.kappa), Limit: float32(rho*rho - c.squareOf(to)),
	}
}

func (scaled) gap(c *code, sum int32, word kernel.Word) float64 {
	scale := float64(word.Second())
	e := c.kappa * scale
	square := float64(word) + e*e + c.square - 2*float64(c.scale)*scale*float64(sum)
	if errors := e + c.error; square > errors*errors {
		return math.Sqrt(square) - errors
	}
	return 0
}
