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
		n := rapid.IntRange(1, 9).Draw(t, "length")
		panel := rapid.SliceOfN(whole, (n+1)*PanelWidth, (n+1)*PanelWidth).Draw(t, "panel")
		var rows, want [][]float64
		for range rapid.IntRange(1, 2*tile+1).Draw(t, "rows") {
			x, product := slices.Repeat([]float64{math.NaN()}, n+1)[:n], [PanelWidth + 2]float64{0: 7, PanelWidth + 1: 7}
			for i := range x {
				x[i] = float64(whole.Draw(t, "x")) + 0x1p-30 // lost in float32
				for j := range PanelWidth {
					product[j+1] += x[i] * float64(panel[i*PanelWidth+j])
				}
			}
			rows, want = append(rows, x), append(want, product[:])
		}
		eachLevel(func(l level) {
			got := make([][]float64, len(rows))
			for i := range got {
				got[i] = slices.Repeat([]float64{7}, PanelWidth+2)
			}
			Project(got, 1, rows, panel)
			if !slices.EqualFunc(got, want, slices.Equal) {
				t.Fatalf("level %d gives %v, want %v", l, got, want)
			}
		})
	})
}
