// Package bound searches one distance on the structures of others.
//
// It is branch and bound once more. A distance that grows with some simpler ones,
// its fields, is at least what its [Formula] gives for their lower bounds. So the
// fields' own structures propose candidates, each in an engine of its own, until
// that bound on all other items exceeds the radius. Any structure serves unchanged.
package bound

import (
	"cmp"
	"math"
	"slices"
	"sync/atomic"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/engine"
)

// A Formula is the [bnb.Space.Data] of a distance that is made of others.
// The probes of such a space are of type *[Probe].
type Formula struct {
	Fields []Field

	// Value returns the distance, given the fields'. It never falls as one of those grows.
	Value func(distances []float64) float64
	// Loose says that Value gives only a lower bound.
	Loose bool
	// Reach, for a single field, returns a distance of that field's beyond which
	// Value either exceeds the radius or grows no more.
	Reach func(radius float64) float64

	// Witnesses has an item for each value that some items have and others may lack.
	Witnesses []int
}

// A Field is one of the distances in a formula.
type Field struct {
	Space   *bnb.Space
	Builder bnb.Builder // nil if its metric suggests none
	Items   []int32     // the formula's number for each of the field's items; nil if that is the same

	// Signed says that distances may well be negative. If they only should not be,
	// Negative is set once a probe has seen one.
	Signed   bool
	Negative *atomic.Bool

	// Verify, if not nil, tries so many pairs for a bound that exceeds its distance.
	Verify func(pairs int) error

	// A field with no Space is a list of Items that lack a value. They are at the
	// distance Cost, and all others are infinitely far.
	Cost float64
}

// A Probe measures a formula's distance.
type Probe struct {
	bnb.Probe
	// Fields appends the probe of each field, which is aimed at the same query, or
	// nil where the query lacks the value. A list of items gets any probe, or nil.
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

// item returns the formula's number for one of the field's items.
func (f *Field) item(own int) int {
	if f.Items == nil {
		return own
	}
	return int(f.Items[own])
}

// Among returns the field for a formula of more items, in which its own formula's have these numbers.
func (f Field) Among(items []int32) Field {
	if f.Items == nil {
		f.Items = items
		return f
	}
	outer := make([]int32, len(f.Items))
	for i, item := range f.Items {
		outer[i] = items[item]
	}
	f.Items = outer
	return f
}

// Witnesses returns those of a store's data, if that is a formula.
func Witnesses(data any) []int {
	if formula, ok := data.(*Formula); ok {
		return slices.Clip(formula.Witnesses)
	}
	return nil
}

// beyond returns the least distance of the field's that exceeds d.
func (f *Field) beyond(d float64) float64 {
	if f.Space.Integer {
		return math.Floor(d) + 1
	}
	return math.Nextafter(d, math.Inf(1))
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
		if f.Space == nil {
			continue
		}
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
