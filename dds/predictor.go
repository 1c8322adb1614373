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
// In steps of a whole stage and run that swings from end to end. So the ratio is
// the last run's, and the step is a fraction of a stage, in proportion to the
// miss. Over a scan, the ratio then comes out at the threshold.
type predictor struct {
	stages
	threshold   float64 // the user's, or 0
	failureCost float64 // where reading all dimensions at first costs 1
	predicted   float64 // in stages
	steps       float64
}

// restart predicts all dimensions.
func (p *predictor) restart(failureCost float64) {
	p.predicted, p.failureCost = float64(p.count)-0.5, failureCost
}

// predict returns a stage.
func (p *predictor) predict() int { return min(int(p.predicted), p.count-1) }

// tolerance returns 1 - the threshold. Unless that is fixed, it lets failures cost
// as much as the dimensions that the prediction reads, or those that it saves if
// they are fewer. A little is always allowed, or it would never try fewer.
func (p *predictor) tolerance() float64 {
	if p.threshold > 0 {
		return 1 - p.threshold
	}
	read := p.end(p.predict())
	return float64(max(64*min(read, p.total-read), p.total)) / (float64(64*p.total) * p.failureCost)
}

// record moves the prediction after some items, of which it failed for some.
func (p *predictor) record(items, failures int) {
	allowed := p.tolerance() * float64(items)
	if allowed == 0 {
		return
	}
	p.steps++
	gain := 0.03 + 4/(4+p.steps) // find the level quickly, then hold it
	step := gain * (float64(failures)/allowed - 1)
	// A bad run costs one stage at most. At the last, the rest is a debt that delays the next try.
	if step > 1 && p.predict() < p.count-2 {
		step = 1
	}
	if p.predicted += step; p.predicted < 0 {
		p.predicted = 0
	}
}
