package metric

import (
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/bound"
	"github.com/nearby-go/nearby/internal/identity"
)

// Scaled multiplies m's distances by a weight, which must be finite and not negative.
// It keeps the structure and the promises of m.
func Scaled[T any](weight float64, m Metric[T]) Metric[T] { return scaled[T]{weight, m} }

type scaled[T any] struct {
	weight float64
	inner  Metric[T]
}

func (m scaled[T]) Distance(a, b T) float64 { return scale(m.weight, m.inner.Distance(a, b)) }

func scale(weight, d float64) float64 {
	if weight == 0 && !math.IsNaN(d) {
		return 0
	}
	return float64(weight * d) // the conversion keeps a compiler from fusing it with a sum
}

// unscale returns a distance such that any greater one scales to more than the radius.
func unscale(weight, radius float64) float64 {
	const (
		tiny     = 0x1p-900 // for a product that would round to 0
		rounding = 0x1p-50  // of the product and of the quotient
	)
	if weight == 0 {
		return math.Inf(-1) // the distance never grows
	}
	return above(radius+tiny, rounding) / weight
}

// above returns x, raised by a share of its magnitude. It keeps an infinity.
func above(x, share float64) float64 { return max(x*(1+share), x*(1-share)) }

func (m scaled[T]) Identity() identity.Func[T] { return identity.Under[T](m.inner) }

func (m scaled[T]) Traits() Traits[T] {
	weight := m.weight
	if !(weight >= 0) || math.IsInf(weight, 1) {
		return refusing(m, "metric.Scaled has the weight %v, but needs one that is finite and not negative", weight)
	}
	inner := partTraits(m.inner)
	t := derive(m, inner, func(t term[T]) term[T] {
		part := *t.Formula
		formula := part
		formula.Value = func(distances []float64) float64 { return scale(weight, part.Value(distances)) }
		formula.Reach = func(radius float64) float64 { return part.Reach(unscale(weight, radius)) }
		return t.wrap(&formula, func(p bnb.Probe) bnb.Probe { return &scaledProbe{p, weight} })
	})
	t.Name = nameOf("scaled", weight, inner.Name)
	t.Integer = t.Integer && weight == math.Trunc(weight)
	return t
}

type scaledProbe struct {
	inner  bnb.Probe
	weight float64
}

func (p *scaledProbe) Distance(item int, limit float64) float64 {
	limit = max(unscale(p.weight, limit), 0)
	d := p.inner.Distance(item, limit)
	if d > limit {
		return abandoned(scale(p.weight, d), d)
	}
	return scale(p.weight, d)
}

// abandoned keeps a result finite if the part's distance is, which past its limit may be any large number.
func abandoned(result, part float64) float64 { return min(result, max(part, math.MaxFloat64)) }

// Capped is the lesser of m's distance and a limit, which must be finite and not negative.
// In a [Sum] it keeps one wrong field from outweighing the others. It keeps the
// structure of m, and a true metric stays one.
func Capped[T any](limit float64, m Metric[T]) Metric[T] { return capped[T]{limit, m} }

type capped[T any] struct {
	limit float64
	inner Metric[T]
}

func (m capped[T]) Distance(a, b T) float64 { return min(m.limit, m.inner.Distance(a, b)) }

func (m capped[T]) Identity() identity.Func[T] { return identity.Under[T](m.inner) }

func (m capped[T]) Traits() Traits[T] {
	limit := m.limit
	if !(limit >= 0) || math.IsInf(limit, 1) {
		return refusing(m, "metric.Capped has the limit %v, but needs one that is finite and not negative", limit)
	}
	below := math.Nextafter(limit, math.Inf(-1)) // the greatest distance that the cap leaves alone
	inner := partTraits(m.inner)
	t := derive(m, inner, func(t term[T]) term[T] {
		part := *t.Formula
		formula := part
		formula.Value = func(distances []float64) float64 { return min(limit, part.Value(distances)) }
		formula.Reach = func(radius float64) float64 { return part.Reach(min(radius, below)) }
		return t.wrap(&formula, func(p bnb.Probe) bnb.Probe { return &cappedProbe{p, limit, max(below, 0)} })
	})
	t.Name = nameOf("capped", limit, inner.Name)
	t.Integer = t.Integer && limit == math.Trunc(limit)
	t.FourPoint = false
	return t
}

type cappedProbe struct {
	inner      bnb.Probe
	cap, below float64
}

func (p *cappedProbe) Distance(item int, limit float64) float64 {
	return min(p.cap, p.inner.Distance(item, min(limit, p.below)))
}

// wrap returns the term with another formula over the same fields, and its measuring wrapped to match.
func (t term[T]) wrap(formula *bound.Formula, measure func(bnb.Probe) bnb.Probe) term[T] {
	inner := t.probe
	t.Formula = formula
	t.probe = func() (*bound.Probe, func(T) error) {
		p, aim := inner()
		return &bound.Probe{Probe: measure(p.Probe), Fields: p.Fields, Parts: p.Parts}, aim
	}
	return t
}
