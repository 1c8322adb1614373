package dds

import (
	"math"
	"math/bits"

	"github.com/nearby-go/nearby/internal/kernel"
)

// A grid codes points under L1 or L∞, in steps of their frame. A coordinate past
// the edge is clamped, and the norm of what is cut off is the point's excess.
// In each dimension, |q - x| is the gap within the grid plus that between the
// parts cut off. So under L1
//
//	gap(q, x) ≥ gap(code(q), code(x)) + |excess(q) - excess(x)| - error(q) - error(x),
//
// and under L∞ the greater of the first two counts. The errors include the kernel's rounding.
type grid struct{ largest bool }

// join combines two parts of a norm.
func (g grid) join(a, b float64) float64 {
	if !g.largest {
		return a + b
	}
	return max(a, b)
}

func (g grid) encode(c *code) {
	var excess, errors float64
	inverse := 1 / c.step
	for i, x := range c.point {
		x = (x - c.centre[i]) * inverse
		if math.Abs(x) > maxCode {
			excess = g.join(excess, math.Abs(x)-maxCode)
			x = math.Copysign(maxCode, x)
		}
		whole := math.RoundToEven(x)
		c.bytes[i] = byte(int32(whole) + 128)
		errors = g.join(errors, math.Abs(x-whole))
	}
	c.scale = float32(excess + 1) // the 1 cancels, and keeps a word normal
	largestScore := excess + math.MaxUint8*float64(len(c.point))
	c.error = (errors+c.slack*inverse)*grow + largestScore*(grow-1)
}

func (grid) word(c *code, _ int) kernel.Word {
	return kernel.NewWord(c.scale, kernel.Coarse(float32(c.error*grow)+c.scale*kernel.WordError*grow))
}

func (grid) test(c *code, _, _ int, reach float64) kernel.Test {
	return kernel.Test{Scale: c.scale, Limit: float32((reach/c.step + c.error) * grow)}
}

func (g grid) gaps(c *code, s *kernel.Survivors, words []kernel.Word, out *gaps) {
	for mask := s.Mask; mask != 0; mask &= mask - 1 {
		i := bits.TrailingZeros32(mask)
		steps := g.join(float64(s.Sums[i]), math.Abs(float64(words[i])-float64(c.scale)))
		out[i] = 0
		if errors := float64(words[i].Second()) + c.error; steps > errors {
			out[i] = float32((steps - errors) * c.step * shrink)
		}
	}
}
