package dds

import (
	"fmt"
	"math/bits"
)

// A plan is what a scan's predictions go by.
type plan struct {
	stages    []int32 // the numbers of dimensions that a prediction can be; the last is all
	threshold float64 // the user's, or 0
}

// newStages returns 1, 2, 3, 4, 6, 8, 12, … units, while that saves enough to be worth a test, and then all.
func newStages(dims, unit int) (stages []int32) {
	leastSaving := max(dims/8, unit/2)
	for n := 1; n*unit+leastSaving <= dims; {
		stages = append(stages, int32(n*unit))
		nextPower := 1 << bits.Len(uint(n))
		n += max(nextPower/4, 1)
	}
	return append(stages, int32(dims))
}

func checkThreshold(threshold float64) error {
	if !(threshold >= 0 && threshold <= 1) {
		return fmt.Errorf("the prediction threshold is %v, but must be from 0 to 1", threshold)
	}
	return nil
}

func (p plan) last() int { return len(p.stages) - 1 }

// dimsAt returns the number of dimensions up to the end of a stage.
func (p plan) dimsAt(stage int) int { return int(p.stages[stage]) }

func (p plan) describe(data string) string {
	if p.threshold == 0 {
		return "DDS over " + data
	}
	return fmt.Sprintf("DDS over %s, threshold %v", data, p.threshold)
}

// A predictor says how many dimensions it will take to reject the next items.
// As in the paper it starts at all of them, goes up when the ratio of successes
// is below the threshold, and down when it is above.
//
// The paper moves by one dimension for each item, by the ratio since the start.
// In steps of a whole stage and run that swings from end to end. So the ratio is
// the last run's, and the step is a fraction of a stage, in proportion to the
// miss. Over a scan, the ratio then comes out at the threshold.
type predictor struct {
	plan
	failure   failure
	predicted float64 // in stages
	runs      float64 // since the first that failed too often
}

// A failure says what it costs to go on with an item that the prediction did not reject.
type failure func(read, rest float64) (dimensions float64)

const (
	// failureShare is what failures may cost, beside the dimensions that a prediction
	// reads or saves. TestAdaptiveThresholdIsNearTheBest holds it to the best fixed threshold.
	failureShare = 0.7
	// leastGain is the step, in stages, for a miss of 1 once the prediction has settled.
	leastGain = 0.03
)

func (p plan) newPredictor(cost failure) predictor {
	return predictor{plan: p, failure: cost, predicted: float64(p.last()) + 0.5}
}

// predict returns a stage.
func (p *predictor) predict() int { return int(min(p.predicted, float64(p.last()))) }

// tolerance returns 1 - the threshold. Unless that is fixed, it lets failures cost
// nearly as much as the dimensions that the prediction reads, or those that it saves if
// they are fewer. A little is always allowed, or it would never try fewer.
func (p *predictor) tolerance() float64 {
	if p.threshold > 0 {
		return 1 - p.threshold
	}
	read := float64(p.dimsAt(p.predict()))
	rest := float64(p.dimsAt(p.last())) - read
	return failureShare * max(min(read, rest), 1) / p.failure(read, rest)
}

// record moves the prediction after a run of items, of which it failed for some.
func (p *predictor) record(items, failures int) {
	allowed := p.tolerance() * float64(items)
	if allowed == 0 {
		return
	}
	miss := float64(failures)/allowed - 1
	if miss > 0 || p.runs > 0 {
		p.runs++
	}
	gain := leastGain + 2/(2+p.runs) // find the level quickly, then hold it
	step := miss * gain
	// A bad run costs one stage at most. At the last, the rest is a debt that delays the next try.
	if p.predict() < p.last()-1 {
		step = min(step, 1)
	}
	p.predicted = max(p.predicted+step, 0)
}
