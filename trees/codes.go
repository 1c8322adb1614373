package trees

import (
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
)

// An item keeps its distance to a pivot as a code: whole steps, rounded down, up
// to a ceiling. Its gap is the most that one of its codes differs from the query's.

// gapSlack is the steps by which a gap may overstate a distance. A gap of g stands for
// more than g − 1 steps, and the slack of a triangle under the ceiling is less than one more.
const gapSlack = 2

// stepFor returns the finest step whose codes reach a distance. It is a power of
// two, so that scaling is exact.
func stepFor(sp *bnb.Space, longest float64) float64 {
	const leastNormal = 0x1p-1022 // its inverse is finite
	_, exponent := math.Frexp(max(min(longest, math.MaxFloat64)/kernel.MaxCode, leastNormal))
	if sp.Integer {
		exponent = max(exponent, 0)
	}
	return math.Ldexp(1, exponent)
}

// exact reports whether codes are the distances themselves, up to the ceiling.
func exact(sp *bnb.Space, step float64) bool { return sp.Integer && step == 1 }

// code returns the code of a distance, given the inverse of the step.
func code(distance, scale float64) int16 {
	if steps := distance * scale; steps < kernel.MaxCode {
		return int16(steps)
	}
	return kernel.MaxCode
}
