package dds

import (
	"math"
	"slices"
)

// ends are the numbers of dimensions that a prediction can be. Each ends a stage.
var ends = [...]int{
	8, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, 512, 768, 1024,
	1536, 2048, 3072, 4096, 8192, 16384, math.MaxInt32,
}

// stages is the stages of some dimensions.
type stages struct{ total, count int }

func newStages(dims int) stages {
	last, _ := slices.BinarySearch(ends[:], dims)
	return stages{dims, last + 1}
}

// end returns the number of dimensions up to the end of a stage.
func (s stages) end(stage int) int { return min(ends[stage], s.total) }

// A predictor says how many dimensions it will take to reject the next items.
// As in the paper it starts at all of them, goes up when the ratio of successes
// is below the threshold, and down when it is above.
//
// The paper moves by one dimension for each item, by the ratio since the start.
// In steps of a whole stage and leaf that swings from end to end. So the ratio is
// the last leaf's, and the step is a fraction of a stage, in proportion to the
// miss. Over a scan, the ratio then comes out at the threshold.
type predictor struct {
	stages
	fixed       float64 // the user's threshold, or 0
	predicted   float64 // in stages, from 0 to count
	steps       float64
	failureCost float64
}

func newPredictor(dims int, threshold, failureCost float64) predictor {
	s := newStages(dims)
	return predictor{stages: s, fixed: threshold, failureCost: failureCost, predicted: float64(s.count) - 0.5}
}

func (p *predictor) predict() int { return min(int(p.predicted), p.count-1) }

// wanted returns the wanted ratio of successes. Unless it is fixed, it lets
// failures cost as much as the part of the dimensions that the prediction reads,
// or the part that it saves if that is less.
func (p *predictor) wanted() float64 {
	if p.fixed > 0 {
		return p.fixed
	}
	read := float64(p.end(p.predict())) / float64(p.total)
	return 1 - max(min(read, 1-read), 1.0/32)/p.failureCost
}

// record moves the prediction after some items, of which it failed for some.
func (p *predictor) record(items, failures int) {
	ratio, threshold := 1-float64(failures)/float64(items), p.wanted()
	p.steps++
	gain := 0.05 + 4/(4+p.steps) // find the level quickly, then hold it
	miss := (threshold - ratio) / max(1-threshold, 0x1p-10)
	step := gain * miss
	// A bad leaf costs one stage at most. At the last, the rest is a debt that delays the next try.
	if step > 1 && p.predict() < p.count-2 {
		step = 1
	}
	if p.predicted += step; p.predicted < 0 {
		p.predicted = 0
	}
}
