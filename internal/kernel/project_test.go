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
