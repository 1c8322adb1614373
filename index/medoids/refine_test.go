package medoids

import (
	"testing"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/trees"
	"github.com/nearby-go/nearby/vector"
)

// Twenty of the points have a close twin, and all lie at one end. The draw leaves
// out points all along the line, so sites must move from region to region.
func TestSitesMoveBetweenRegions(t *testing.T) {
	limitCells(t, 1<<10)
	var items [][]float64
	for i := range 500 {
		if items = append(items, []float64{float64(4 * i)}); i < 200 && i%10 == 0 {
			items = append(items, []float64{float64(4*i + 1)})
		}
	}
	x := must(index.New(items, vector.L1[float64]{}, trees.KD{}))
	if cost := must(Find(t.Context(), x, 500)).Cost; cost != 20 {
		t.Errorf("the cost is %v, want 20", cost)
	}
}
