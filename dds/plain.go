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
	items int
}

func (p *plain) String() string { return p.describe("plain coordinates") }

// Layout implements [bnb.Flat].
func (p *plain) Layout() (string, []any) { return "dds-plain/2", []any{&p.stages, &p.threshold} }

// Expand reads the predicted dimensions of each item, and the rest where those do not reject it.
func (p *plain) Expand(search *bnb.Search, _ bnb.Node) {
	s := (*engine.Search)(search)
	const run = 64
	probe, all := s.Probe().(bnb.TermProbe), p.dimsAt(p.last())
	predictor := p.newPredictor(float64(all) / 2) // a failure starts again from the first term
	for first := 0; first < p.items && s.Radius() >= 0; first += run {
		predicted, read, failures := p.dimsAt(predictor.predict()), 0, 0
		for item := first; item < min(first+run, p.items); item++ {
			if !s.Admits(item) {
				continue
			}
			if read++; predicted == all {
				s.Scan(item)
			} else if !(probe.Partial(item, predicted) > s.Radius()) { // a NaN goes on, for the search to report
				s.Scan(item)
				failures++
			}
		}
		predictor.record(read, failures)
		s.Stats().Dimensions += int64(read*predicted + failures*(all-predicted))
	}
}
