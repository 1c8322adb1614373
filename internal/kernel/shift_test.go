package kernel

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestShift(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		number := rapid.Float64Range(-1e9, 1e9)
		point := rapid.SliceOfN(number, 0, 70).Draw(t, "point")
		origin := rapid.SliceOfN(number, len(point), len(point)).Draw(t, "origin")
		factor := number.Draw(t, "factor")
		var moved, scaled []float64
		for i, x := range point {
			moved = append(moved, (x-origin[i])*factor)
			scaled = append(scaled, x*factor)
		}
		eachLevel(func(l level) {
			a, b := make([]float64, len(point)+1), append(slices.Clone(point), 0)
			Shift(a, point, origin, factor)
			Shift(b, b[:len(point)], nil, factor)
			if !slices.Equal(a, append(moved, 0)) || !slices.Equal(b, append(scaled, 0)) {
				t.Fatalf("level %d gives %v and %v, want %v and %v", l, a, b, moved, scaled)
			}
		})
	})
}
