// Package metric says what a distance is, and what it may promise.
//
// Any function becomes a [Metric] through [Func], and [By] measures records by
// one of their fields. [Sum], [Scaled], [Capped] and [Optional] weigh several fields,
// and [Bounded] gives a costly distance the structure of a cheap one.
// Packages vector, strs and sets have ready-made metrics.
package metric

import (
	"golang.org/x/exp/constraints"
)

// A Metric measures the distance between two items. Unless its [Traits] say
// otherwise, it obeys these axioms, up to the relative error [bnb.Rounding]:
//
//	d(a, b) ≥ 0
//	d(a, a) = 0
//	d(a, b) = d(b, a)
//	d(a, c) ≤ d(a, b) + d(b, c)
//
// Distinct items may be at distance 0. An index calls Distance from many
// goroutines at once, with the query first.
type Metric[T any] interface {
	Distance(a, b T) float64
}

// A Number is what a user's function may return.
type Number interface {
	constraints.Integer | constraints.Float
}

// Func makes a metric of a function that obeys the axioms.
func Func[T any, D Number](f func(a, b T) D) Metric[T] {
	return function[T, D]{f: f, sign: 1}
}

// NonMetric makes a distance of a function that need not obey any axiom.
// An index searches it exactly, by measuring every item.
func NonMetric[T any, D Number](f func(a, b T) D) Metric[T] {
	return function[T, D]{f: f, sign: 1, noTriangle: true}
}

// NonNegative is [NonMetric] for a function that is never below 0.
// A [Sum] then need not measure it for the items that its other parts rule out.
func NonNegative[T any, D Number](f func(a, b T) D) Metric[T] {
	return function[T, D]{f: f, sign: 1, noTriangle: true, nonNegative: true}
}

// Similarity is [NonMetric] for a score that is higher for closer items.
// A score s is the distance -s, so the radius -3 finds scores of 3 and more.
func Similarity[T any, D Number](f func(a, b T) D) Metric[T] {
	return function[T, D]{f: f, sign: -1, noTriangle: true}
}

type function[T any, D Number] struct {
	f           func(a, b T) D
	sign        float64
	noTriangle  bool
	nonNegative bool
}

func (m function[T, D]) Distance(a, b T) float64 {
	return m.sign*float64(m.f(a, b)) + 0 // the sum turns -0 into 0
}

func (m function[T, D]) Traits() Traits[T] {
	t := Traits[T]{Owner: m, Integer: D(1)/2 == 0, NoTriangle: m.noTriangle}
	unsigned := D(0)-1 > 0
	t.NonNegative = m.nonNegative || unsigned && m.sign > 0
	if f, ok := any(m.f).(func(a, b T) float64); ok && m.sign > 0 {
		t.Pack = plain(f) // one call less for each distance
	}
	return t
}
