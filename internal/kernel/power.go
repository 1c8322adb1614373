package kernel

import "math"

// Power returns xᵖ for x ≥ 0 and p > 0. It is much faster than math.Pow for a small whole p.
func Power(x, p float64) float64 {
	if p > 16 || p != math.Trunc(p) {
		return math.Pow(x, p)
	}
	power := x
	for range int(p) - 1 {
		power *= x
	}
	return power
}
