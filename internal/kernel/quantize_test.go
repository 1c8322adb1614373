package kernel

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestQuantize(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := Stretch * rapid.IntRange(1, 3).Draw(t, "stretches")
		want := rapid.SliceOfN(rapid.Int8Range(-127, 127), n, n).Draw(t, "codes")
		point, centre := slices.Repeat([]float64{math.NaN()}, n+1)[:n], make([]float64, n)
		wantCodes, wantTotals := slices.Repeat([]byte{7}, n+2), slices.Repeat([]Total{{7, 7}}, n/Stretch+2)
		var wantErrors float64
		var total Total
		for i, code := range want {
			off := float64(rapid.IntRange(-7, 7).Draw(t, "off")) / 16
			centre[i] = float64(whole.Draw(t, "centre"))
			point[i], wantErrors = centre[i]+(float64(code)+off)/4, wantErrors+off*off
			total = Total{total.Sum + int32(code), total.Squares + int32(code)*int32(code)}
			wantCodes[i+1], wantTotals[i/Stretch+1] = byte(code), total
		}
		eachLevel(func(l level) {
			codes, totals := slices.Repeat([]byte{7}, n+2), slices.Repeat([]Total{{7, 7}}, len(wantTotals))
			errors := Quantize(codes[1:], totals[1:len(totals)-1], point, centre, 4)
			if errors != wantErrors || !slices.Equal(codes, wantCodes) || !slices.Equal(totals, wantTotals) {
				t.Fatalf("level %d gives %v, %v, %v; want %v, %v, %v", l, codes, totals, errors, wantCodes, wantTotals, wantErrors)
			}
		})
	})
}
