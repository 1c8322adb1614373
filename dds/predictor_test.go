package dds

import (
	"math"
	"testing"
)

// play runs a predictor on items of which half survive each 16 dimensions. It
// returns the ratio of successes, and the cost of an item in dimensions.
func play(threshold, failureCost float64) (ratio, cost float64) {
	const runs, items, dims = 2000, 2048, 256
	p := predictor{stages: newStages(dims), threshold: threshold}
	p.restart(failureCost)
	for range runs {
		read := float64(p.end(p.predict()))
		failing := math.Exp2(-read / 16)
		p.record(items, int(failing*items))
		ratio, cost = ratio+(1-failing)/runs, cost+(read+failing*failureCost*dims)/runs
	}
	return ratio, cost
}

func TestRatioMeetsThreshold(t *testing.T) {
	for _, threshold := range []float64{0.5, 0.7, 0.9, 0.99, 1} {
		if ratio, _ := play(threshold, 1); math.Abs(ratio-threshold) > 0.03*(1.1-threshold)+0.01 {
			t.Errorf("a threshold of %v gives a ratio of %v", threshold, ratio)
		}
	}
}

func TestAdaptiveThresholdIsNearTheBest(t *testing.T) {
	for _, failureCost := range []float64{1, 3, 12} {
		best := math.Inf(1)
		for failing := 0.5; failing > 0.001; failing /= 1.5 {
			_, cost := play(1-failing, failureCost)
			best = min(best, cost)
		}
		if _, cost := play(0, failureCost); cost > 1.5*best {
			t.Errorf("where a failure costs %v, adapting costs %v and the best threshold %v", failureCost, cost, best)
		}
	}
}
