package vector

import (
	"errors"
	"fmt"
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/dds"
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/metric"
)

// Sum is a distance of your own that has a term for each dimension, such as the
// Canberra or χ² distance. It need obey no axiom: a search drops an item once its
// first terms exceed the radius. Put the most telling dimensions first.
type Sum[F Element] struct {
	// Term is what a dimension adds, for the query's coordinate a and an item's b.
	// It must never be negative. A build or search that meets such a term fails, unless
	// rounding explains it, as for -1e-16; that counts as 0. A term of +Inf rules the item out.
	Term func(dim int, a, b F) float64
}

// Distance implements [metric.Metric]. It is NaN if a term is negative, or finite terms overflow.
func (m Sum[F]) Distance(a, b []F) (sum float64) {
	for dim, y := range sameLength(a, b) {
		term := m.Term(dim, a[dim], y)
		if term >= 0 {
			sum += term
		} else if !roundsToZero(term, a[dim], y) {
			return math.NaN()
		}
	}
	if math.IsInf(sum, 1) && !m.rulesOut(a, b) {
		return math.NaN()
	}
	return sum
}

// roundsToZero reports whether a negative term can be a difference of logarithms, coordinates
// or their squares that should have been 0. It allows for thousands of roundings.
func roundsToZero[F Element](term float64, a, b F) bool {
	size := 1 + math.Abs(kernel.Value(a)) + math.Abs(kernel.Value(b))
	return -term/size/size <= 0x1p13*unit
}

func (m Sum[F]) rulesOut(a, b []F) bool {
	for dim, y := range b {
		if math.IsInf(m.Term(dim, a[dim], y), 1) {
			return true
		}
	}
	return false
}

// checkTerms names the first term of two vectors that is not allowed.
func (m Sum[F]) checkTerms(a, b []F) error {
	for dim, y := range b {
		if term := m.Term(dim, a[dim], y); !(term >= 0) && !roundsToZero(term, a[dim], y) {
			return fmt.Errorf("the term in dimension %d, for %v and %v, is %v, but must be at least 0", dim, a[dim], y, term)
		}
	}
	return nil
}

// Traits states the metric's promises.
func (m Sum[F]) Traits() metric.Traits[[]F] {
	return metric.Traits[[]F]{Owner: m, NoTriangle: true, NonNegative: true, Pack: m.pack, Builder: dds.Scan{}}
}

func (m Sum[F]) pack(items [][]F) (metric.Store[[]F], error) {
	if m.Term == nil {
		return metric.Store[[]F]{}, errors.New("a vector.Sum needs a Term, but it is nil")
	}
	packed, err := (&geometry[F]{owner: m}).pack(items)
	if err != nil {
		return packed, err
	}
	// A search sees only some terms, so look for negative ones now, both ways round.
	const sample = 256
	for i := 1; i < len(items); i += 1 + len(items)/sample {
		for _, pair := range [][]int{{i - 1, i}, {i, i - 1}} {
			if err := m.checkTerms(items[pair[0]], items[pair[1]]); err != nil {
				return packed, &bnb.ItemError{Items: pair, Err: err}
			}
		}
	}
	rows := packed.Data.(*store[F])
	packed.Data = terms(rows.width)
	packed.Probe = func() (bnb.Probe, func([]F) error) {
		p := &probe[F]{store: rows}
		return sumProbe[F]{p}, p.aim
	}
	return packed, nil
}

// terms implements bnb.Terms. It hides the store, as a sum has no norm.
type terms int

func (n terms) Terms() int { return int(n) }

// A sumProbe implements bnb.TermProbe.
type sumProbe[F Element] struct{ *probe[F] }

func (p sumProbe[F]) Partial(item, n int) float64 {
	return p.owner.Distance(p.query[:n], p.row(item)[:n])
}

// Explain implements engine.Explainer.
func (p sumProbe[F]) Explain(item int) error {
	return p.owner.(Sum[F]).checkTerms(p.query, p.row(item))
}
