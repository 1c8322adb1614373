package kernel

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// whole draws numbers whose sums of products are exact.
var whole = rapid.Map(rapid.IntRange(-100, 100), func(i int) float32 { return float32(i) })

func TestProject(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		n := rapid.IntRange(1, 9).Draw(t, "rows")
		panel := rapid.SliceOfN(whole, (n+1)*PanelWidth, (n+1)*PanelWidth).Draw(t, "panel")
		x := slices.Repeat([]float64{math.NaN()}, n+1)[:n]
		want := [PanelWidth + 2]float64{0: 7, PanelWidth + 1: 7}
		for i := range x {
			x[i] = float64(whole.Draw(t, "x")) + 0x1p-30 // lost in float32
			for j := range PanelWidth {
				want[j+1] += x[i] * float64(panel[i*PanelWidth+j])
			}
		}
		eachLevel(func(l level) {
			got := slices.Repeat([]float64{7}, len(want))
			if Project((*[PanelWidth]float64)(got[1:]), x, panel); !slices.Equal(got, want[:]) {
				t.Fatalf("level %d gives %v, want %v", l, got, want)
			}
		})
	})
}

func TestQuantize(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOfN(rapid.Int8Range(-127, 127), 1, 40).Draw(t, "codes")
		n := len(want)
		point, centre := slices.Repeat([]float64{math.NaN()}, n+1)[:n], make([]float64, n)
		wantCodes, wantTotals := slices.Repeat([]byte{7}, n+2), slices.Repeat([]Total{{7, 7}}, (n+7)/8+2)
		var wantErrors float64
		var total Total
		for i, code := range want {
			off := float64(rapid.IntRange(-7, 7).Draw(t, "off")) / 16
			centre[i] = float64(whole.Draw(t, "centre"))
			point[i], wantErrors = centre[i]+(float64(code)+off)/4, wantErrors+off*off
			total = Total{total.Sum + int32(code), total.Squares + int32(code)*int32(code)}
			wantCodes[i+1], wantTotals[i/8+1] = byte(code), total
		}
		eachLevel(func(l level) {
			codes, totals := slices.Repeat([]byte{7}, n+2), slices.Repeat([]Total{{7, 7}}, len(wantTotals))
			errors := Quantize(codes[1:], totals[1:], point, centre, 4)
			if errors != wantErrors || !slices.Equal(codes, wantCodes) || !slices.Equal(totals, wantTotals) {
				t.Fatalf("level %d gives %v, %v, %v; want %v, %v, %v", l, codes, totals, errors, wantCodes, wantTotals, wantErrors)
			}
		})
	})
}
