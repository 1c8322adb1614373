package sets

import (
	"cmp"

	"github.com/nearby-go/nearby/metric"
)

// Jaccard is the share of two sets' elements that only one of them has: 0 for
// equal sets, empty ones too, and 1 for disjoint sets. It is one division of two
// integers, so one element in four is at exactly 0.25.
type Jaccard[E cmp.Ordered] struct{}

// Distance returns 1 - |a ∩ b| / |a ∪ b|.
func (Jaccard[E]) Distance(a, b Set[E]) float64 {
	a, b = a.ascending(new(Set[E])), b.ascending(new(Set[E]))
	shared := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch cmp.Compare(a[i], b[j]) {
		case 0:
			shared++
			i++
			j++
		case -1:
			i++
		default:
			j++
		}
	}
	return jaccard(shared, len(a), len(b))
}

// jaccard is the distance between sets of sizes a and b. Rounding keeps the
// order of quotients, so a bound that comes from here needs no slack.
func jaccard(shared, a, b int) float64 {
	union := a - shared + b
	return float64(union-shared) / float64(max(union, 1))
}

// Traits states the metric's promises; see [metric.Traits].
func (m Jaccard[E]) Traits() metric.Traits[Set[E]] {
	return metric.Traits[Set[E]]{Owner: m, Name: "jaccard", Proven: true, Pack: packSets[E], Builder: builder{}}
}
