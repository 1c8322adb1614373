package dds

import (
	"math"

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
type grid kernel.Term

func (g grid) norm() (float64, kernel.Term, kernel.Term) {
	if kernel.Term(g) == kernel.AbsoluteGap {
		return 1, kernel.AbsoluteGap, kernel.AbsoluteGap
	}
	return math.Inf(1), kernel.LargestGap, kernel.LargestGap
}

func (g grid) join(a, b float64) float64 {
	if kernel.Term(g) == kernel.AbsoluteGap {
		return a + b
	}
	return max(a, b)
}

func (g grid) encode(c *code, point []float64, slack float64, f frame, _ *stages) {
	var excess, errors float64
	inverse := 1 / f.step
	for i, x := range point {
		if x = (x - f.centre[i]) * inverse; math.Abs(x) > 127 {
			excess, x = g.join(excess, math.Abs(x)-127), math.Copysign(127, x)
		}
		whole := math.RoundToEven(x)
		c.bytes[i], errors = byte(int32(whole)+128), g.join(errors, math.Abs(x-whole))
	}
	c.scale = float32(excess)
	c.error = (errors+slack*inverse)*grow + (excess+255*float64(len(point)))*0x1p-20
}

func (grid) base(c *code, _ leaf, _ int) float32 { return float32(-c.error) }

func (grid) aim(sieve *kernel.Sieve, c *code, _ leaf, _ int, reach, step float64) {
	sieve.Codes, sieve.Scale, sieve.Limit = c.bytes, c.scale, float32((reach/step+c.error)*grow)
}

func (g grid) gap(c *code, _ leaf, _ int, step, sum, base, scale float64) float64 {
	return (g.join(sum, math.Abs(scale-float64(c.scale))) + base - c.error) * step
}
