package dds

import (
	"math"
	"math/bits"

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

// slacksPerStep keeps the error that a point has already a small part of a step.
const slacksPerStep = 16

// encode tries ever larger scales for an item until its error is within κ of them.
func (scaled) encode(c *code) {
	if !c.item {
		c.restart(float32(max(kernel.SieveScale(c.point, c.centre), slacksPerStep*c.slack)))
		return
	}
	least := max(kernel.Fold(kernel.LargestGap, c.point, c.centre)/maxCode, slacksPerStep*c.slack)
	c.restart(kernel.Coarse(float32(least)))
	for c.extend(len(c.bytes)); c.error > c.kappa*float64(c.scale); c.extend(len(c.bytes)) {
		c.restart(kernel.Coarse(c.scale * grow))
	}
}

func (c *code) restart(scale float32) {
	c.scale = scale
	c.done = 0
	c.squares = 0
}

// extend writes the bytes of at least so many dimensions, and sets the error to theirs.
// A query meets many frames, in most of which its first dimensions reject all.
func (c *code) extend(dims int) {
	from, to := c.done, roundUp(dims, kernel.Stretch)
	if to <= from {
		return
	}
	totals := c.totals[from/kernel.Stretch : to/kernel.Stretch]
	c.squares += kernel.Quantize(c.bytes[from:], totals, c.point[from:], c.centre[from:], 1/float64(c.scale))
	before := c.total(from)
	for i := range totals {
		totals[i].Sum += before.Sum
		totals[i].Squares += before.Squares
	}
	c.done = to
	steps := math.Sqrt(c.squares) + 16*single // the kernel rounds too
	c.error = (steps*float64(c.scale) + c.slack) * grow
}

// kappaAt returns the κ of an item's first dimensions. Each is off by half a step at most.
func (c *code) kappaAt(dims int) float64 {
	return min(c.kappa, (math.Sqrt(float64(dims))/2+1.0/slacksPerStep)*grow*grow)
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
	e := c.kappaAt(dims) * float64(c.scale)
	first := c.squareOf(dims) - e*e*grow
	const least = 0x1p-120 // a word is a normal number
	if math.Abs(first) < least {
		first = -least
	}
	return kernel.NewWord(float32(first), c.scale)
}

// A view is what stands in the inequality for |q̂|² and error(q), what joins 2ρκ, and κ itself.
type view struct{ square, error, margin, kappa float64 }

// viewOf chooses between q̂ and q, over the first dimensions. A query that is far from its frame
// and from its neighbours has an error that would blur all the items. But |x̂| ≤ longest·s(x), so
//
//	|q - x̂|² ≥ |q|² + |x̂|² - 2·q̂·x̂ - s(x)·2·error(q)·longest.
func (c *code) viewOf(dims int, reach float64) view {
	const farShare = 0.6 // of the square, from which the neighbours are about as far as the frame
	square := c.squareOf(dims)
	near := c.longest * c.step
	if square < near*near || reach*reach < farShare*square {
		return view{square: square, error: c.error}
	}
	return view{
		square: kernel.Fold(kernel.SquaredGap, c.point[:dims], c.centre) * shrink,
		error:  c.slack,
		margin: 2 * c.error * c.longest * grow,
	}
}

func (scaled) test(c *code, from, to int, reach float64) kernel.Test {
	c.extend(to)
	c.view = c.viewOf(to, reach)
	c.view.kappa = c.kappaAt(to)
	rho := (reach + c.view.error) * grow
	return kernel.Test{
		Offset: -128 * (c.total(to).Sum - c.total(from).Sum), // an item's bytes are its codes plus 128
		Scale:  2 * c.scale,
		Margin: float32(2*rho*c.view.kappa + c.view.margin),
		Limit:  float32(rho*rho - c.view.square),
	}
}

func (scaled) gaps(c *code, s *kernel.Survivors, words []kernel.Word, out *gaps) {
	v := c.view
	twice := 2 * float64(c.scale)
	for mask := s.Mask; mask != 0; mask &= mask - 1 {
		i := bits.TrailingZeros32(mask)
		scale := float64(words[i].Second())
		e := v.kappa * scale
		square := float64(words[i]) + e*e + v.square - scale*(twice*float64(s.Sums[i])+v.margin)
		out[i] = 0
		if errors := e + v.error; square > errors*errors {
			out[i] = float32((math.Sqrt(square) - errors) * shrink)
		}
	}
}
