package dds

import (
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
)

// plain is the paper's scan, over the coordinates themselves. No term is negative, so
//
//	the sum of the first terms ≤ the distance.
type plain struct {
	plan
	items, terms int
}

const (
	// plainUnit is the fewest terms that are worth a call of their own.
	plainUnit = 4
	// plainRun is the number of items under one prediction. Fewer would make the ratio of successes too coarse.
	plainRun = 64
)

func newPlain(data bnb.Terms, items int, threshold float64) *plain {
	return &plain{plan{newStages(data.Terms(), plainUnit), threshold}, items, data.Terms()}
}

func (p *plain) String() string { return p.describe("plain coordinates") }

// Layout implements [bnb.Flat].
func (p *plain) Layout() (string, []any) { return "dds-plain/2", []any{&p.stages, &p.threshold} }

// startAgain is the cost of a failure, which sums the terms from the first.
func startAgain(read, rest float64) float64 { return read + rest }

// Expand reads the predicted dimensions of each item, and the rest where those do not reject it.
func (p *plain) Expand(search *bnb.Search, _ bnb.Node) {
	s := (*engine.Search)(search)
	probe := s.Probe().(bnb.TermProbe)
	predictor := p.newPredictor(startAgain)
	for first := 0; first < p.items && s.Radius() >= 0; first += plainRun {
		predicted := p.dimsAt(predictor.predict())
		read, failures := 0, 0
		for item := first; item < min(first+plainRun, p.items) && !s.Stopped(); item++ {
			if !s.Admits(item) {
				continue
			}
			read++
			if predicted == p.terms {
				s.Scan(item)
			} else if !(probe.Partial(item, predicted) > s.Radius()) { // a NaN goes on, for the search to report
				s.Scan(item)
				failures++
			}
		}
		predictor.record(read, failures)
		s.Stats().Dimensions += int64(read*predicted + failures*(p.terms-predicted))
	}
}
