package dds

import (
	"math"
	"testing"
)

// play runs a predictor on items of which half survive each 16 dimensions. It
// returns the ratio of successes, and the cost of an item in dimensions.
func play(threshold, overhead float64) (ratio, cost float64) {
	const runs, items, dims = 2000, 2048, 256
	p := plan{newStages(dims, 8), threshold}.newPredictor(func(_, rest float64) float64 { return rest + overhead })
	for range runs {
		read := float64(p.dimsAt(p.predict()))
		failing := math.Exp2(-read / 16)
		p.record(items, int(failing*items))
		ratio, cost = ratio+(1-failing)/runs, cost+(read+failing*(dims-read+overhead))/runs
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

func TestHugeMissPredictsAll(t *testing.T) {
	p := plan{[]int32{16, 32}, 1 - 1e-15}.newPredictor(startAgain)
	p.record(64, 0)
	if p.record(64, 64); p.predict() != 1 { // the miss is too large for a 32-bit int
		t.Errorf("the prediction is stage %d, want 1", p.predict())
	}
}

func TestAdaptiveThresholdIsNearTheBest(t *testing.T) {
	for _, overhead := range []float64{10, 40, 1000} {
		best := math.Inf(1)
		for failing := 0.5; failing > 0.001; failing /= 1.5 {
			_, cost := play(1-failing, overhead)
			best = min(best, cost)
		}
		if _, cost := play(0, overhead); cost > 1.3*best {
			t.Errorf("where a failure costs %v more dimensions, adapting costs %v and the best threshold %v", overhead, cost, best)
		}
	}
}
