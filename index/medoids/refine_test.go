package medoids

import (
	"sync/atomic"
	"testing"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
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

// Ten times the clients and sites take about ten times the distances.
func TestWorkGrowsWithTheProblem(t *testing.T) {
	limitCells(t, 1<<10)
	perClient := func(n int) float64 {
		var calls atomic.Int64
		x := must(index.New(towns(n), metric.Func(func(a, b point) float64 { calls.Add(1); return taxi(a, b) }), trees.VP{}))
		rounds := 0
		must(Find(t.Context(), x, n/2, Progress(func(done float64) {
			if 0.5 <= done && done < 1 {
				rounds++
			}
		})))
		return float64(calls.Load()) / float64(n*rounds)
	}
	if small, large := perClient(300), perClient(3000); large > 2*small {
		t.Errorf("a round takes %.0f distances for each of 300 clients, but %.0f for each of 3,000", small, large)
	}
}
