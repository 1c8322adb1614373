package kernel

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestEstimate(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dims, n := SignDims*rapid.IntRange(1, 3).Draw(t, "rows"), Group*rapid.IntRange(1, 3).Draw(t, "groups")
		weights := drawRounded(t, dims).Weights
		tables := make([]byte, 4*dims)
		total := Tabulate(tables, weights)
		// With this margin, the gauge gives the plain product of the weights and the signs.
		gauge := Gauge{Base: 300, Scale: 2, Margin: float32(-total), Limit: rapid.Float32Range(0, 30).Draw(t, "limit")}
		signs := make([]uint32, n/Group*SignsSize(dims))
		var want []Key
		for item := range n {
			bits := rapid.SliceOfN(rapid.Byte(), dims/8, dims/8).Draw(t, "signs")
			PutSigns(signs[item/Group*SignsSize(dims):], item%Group, bits, float32(item), float32(1+item%2), uint32(7*item))
			product := 0
			for dim, w := range weights {
				product += int(int8(w)) * (2*int(bits[dim/8]>>(dim%8)&1) - 1)
			}
			if gap := float32(math.Sqrt(float64(max(300+item-(1+item%2)*product, 0)))); gap <= gauge.Limit {
				want = append(want, NewKey(gap, uint32(7*item)))
			}
		}
		eachLevel(func(l level) {
			keys := make([]Key, n+1)
			got := keys[:Estimate(keys, signs, tables, &gauge)]
			if !slices.Equal(got, want) || keys[n] != 0 {
				t.Fatalf("level %d gives %x, want %x", l, got, want)
			}
		})
	})
}
