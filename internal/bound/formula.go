// Package bound searches one distance on the structures of others.
//
// It is branch and bound once more. A distance that grows with some simpler ones,
// its fields, is at least what its [Formula] gives for their lower bounds. So the
// fields' own structures propose candidates, each in an engine of its own, until
// that bound on all other items exceeds the radius. Any structure serves unchanged.
package bound

import (
	"cmp"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/engine"
)

// A Formula is the [bnb.Space.Data] of a distance that is made of others.
// The probes of such a space are of type *[Probe].
type Formula struct {
	Fields []Field

	// Value returns the distance, given the fields'. It never falls as one of those grows.
	// A field that the query lacks is NaN.
	Value func(distances []float64) float64
	// Loose says that Value gives only a lower bound.
	Loose bool
	// Reach, for a single field, returns a distance of that field's beyond which
	// Value either exceeds the radius or grows no more.
	Reach func(radius float64) float64

	// Witnesses has an item for each value that some items have and others may lack.
	Witnesses []int
}

// A Probe measures a formula's distance.
type Probe struct {
	bnb.Probe
	// Fields appends the probe of each field, which is aimed at the same query, or
	// nil where the query lacks the value.
	Fields func(dst []bnb.Probe) []bnb.Probe
	// Parts are all the probes that it measures with.
	Parts []bnb.Probe
}

// StopWith implements [engine.SlowProbe].
func (p *Probe) StopWith(stopped func() bool) {
	for _, part := range p.Parts {
		if slow, ok := part.(engine.SlowProbe); ok {
			slow.StopWith(stopped)
		}
	}
}

// A Faulter is a part that gives NaN when it finds a fault.
type Faulter interface {
	// Fault returns the last one, once.
	Fault() error
}

// Explain implements [engine.Explainer].
func (p *Probe) Explain(int) (err error) {
	for _, part := range p.Parts {
		if faulter, ok := part.(Faulter); ok {
			err = cmp.Or(faulter.Fault(), err)
		}
	}
	return err
}

// Witnesses returns those of a store's data, if that is a formula.
func Witnesses(data any) []int {
	if formula, ok := data.(*Formula); ok {
		return slices.Clip(formula.Witnesses)
	}
	return nil
}

// Check is [bnb.Space.Check] that also checks the fields of a formula, and tries
// each bound on so many pairs. A costly distance is measured for no more than those.
func Check(sp, larger *bnb.Space, pairs int) error {
	formula, ok := sp.Data.(*Formula)
	if !ok {
		return sp.Check(larger)
	}
	for i := range formula.Fields {
		f := &formula.Fields[i]
		var largerField *bnb.Space
		if larger != nil {
			largerField = larger.Data.(*Formula).Fields[i].Space
		}
		err := Check(f.Space, largerField, pairs)
		if err == nil && f.Verify != nil {
			err = f.Verify(pairs)
		}
		if err != nil {
			return drive.Renumber(err, f.item)
		}
	}
	if len(formula.Fields) == 1 || sp.NoTriangle { // no tree will rest on the whole
		return nil
	}
	return sp.Check(larger)
}
