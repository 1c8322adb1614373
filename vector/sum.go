package vector

import (
	"errors"
	"fmt"
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/dds"
	"github.com/nearby-go/nearby/metric"
)

// Sum is a distance of your own that has a term for each dimension, such as the
// Canberra or χ² distance. It need obey no axiom: a search drops an item once its
// first terms exceed the radius. Put the most telling dimensions first.
type Sum[F Element] struct {
	// Term is what a dimension adds, for the query's coordinate a and an item's b.
	// It must never be negative. A build or search that meets such a term fails.
	Term func(dim int, a, b F) float64
}

// Distance implements [metric.Metric]. It is NaN if a term is negative.
func (m Sum[F]) Distance(a, b []F) (sum float64) {
	for dim, y := range sameLength(a, b) {
		term := m.Term(dim, a[dim], y)
		if term < 0 {
			return math.NaN()
		}
		sum += term
	}
	return sum
}

// Traits states the metric's promises.
func (m Sum[F]) Traits() metric.Traits[[]F] {
	return metric.Traits[[]F]{Owner: m, NoTriangle: true, Pack: m.pack, Builder: dds.Scan{}}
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
	for i := 1; i < len(items); i += 1 + len(items)/256 {
		for _, pair := range [][]int{{i - 1, i}, {i, i - 1}} {
			for dim, x := range items[pair[0]] {
				if term := m.Term(dim, x, items[pair[1]][dim]); !(term >= 0) {
					return packed, &bnb.ItemError{Items: pair, Err: fmt.Errorf("their term in dimension %d is %v, but must be at least 0", dim, term)}
				}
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
