package sets

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/metric"
)

// Jaccard is the share of two sets' elements that only one of them has: 0 for
// equal sets, empty ones too, and 1 for disjoint sets. It is one division of two
// integers, so one element in four is at exactly 0.25.
type Jaccard[E cmp.Ordered] struct{}

// Distance returns 1 - |a ∩ b| / |a ∪ b|.
func (Jaccard[E]) Distance(a, b Set[E]) float64 {
	a, b = a.ascending(), b.ascending()
	shared := 0
	for i, j := 0, 0; i < len(a) && j < len(b); {
		switch cmp.Compare(a[i], b[j]) {
		case 0:
			shared, i, j = shared+1, i+1, j+1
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

var errNaN = errors.New("the set has a NaN, which cannot be an element")

func packSets[E cmp.Ordered](items []Set[E]) (metric.Store[Set[E]], error) {
	var total int64
	for _, set := range items {
		total += int64(len(set))
	}
	if total > math.MaxInt32 {
		return metric.Store[Set[E]]{}, fmt.Errorf("the sets have %d elements in all, more than the limit of %d", total, math.MaxInt32)
	}
	f := &family{starts: make([]int32, 1, len(items)+1), tokens: make([]int32, 0, total)}
	elements, tokens := make([]E, 0, total), make(map[E]int32, min(total, 1024))
	for i, set := range items {
		set = set.ascending()
		for _, e := range set {
			token, ok := tokens[e]
			if !ok {
				if isNaN(e) {
					return metric.Store[Set[E]]{}, &bnb.ItemError{Items: []int{i}, Err: errNaN}
				}
				token = int32(len(tokens))
				tokens[e] = token
			}
			f.tokens = append(f.tokens, token)
		}
		elements, f.starts = append(elements, set...), append(f.starts, int32(len(f.tokens)))
	}
	f.distinct = len(tokens)

	item := func(i int) Set[E] { return elements[f.starts[i]:f.starts[i+1]:f.starts[i+1]] }
	newProbe := func() (bnb.Probe, func(Set[E]) error) {
		p := f.newProbe()
		return p, func(query Set[E]) error {
			query = query.ascending()
			p.reset(len(query))
			for _, e := range query {
				if token, ok := tokens[e]; ok {
					p.add(token)
				} else if isNaN(e) {
					return errNaN
				}
			}
			return nil
		}
	}
	return metric.Store[Set[E]]{Item: item, Probe: newProbe, Data: f}, nil
}

func isNaN[E cmp.Ordered](e E) bool { return e != e }
