package sets

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/nearby-go/nearby/internal/perm"
)

// A Weighted is a sparse vector: Elements[i] has the weight Weights[i], and all
// other elements have 0. Weights are finite, and may be negative.
//
// The elements may come in any order, and the weights of a repeated one add up.
// A vector whose elements ascend, as those from [TFIDF.Weigh] do, is measured fastest.
type Weighted[E cmp.Ordered] struct {
	Elements []E
	Weights  []float32
}

// canonical returns v with ascending elements and no repeats, or says what is wrong with it.
func (v Weighted[E]) canonical() (Weighted[E], error) {
	if len(v.Elements) != len(v.Weights) {
		return v, fmt.Errorf("the vector has %d elements but %d weights; give each element one", len(v.Elements), len(v.Weights))
	}
	if !ascends(v.Elements) {
		v = v.merged()
	}
	if hasNaN(v.Elements) {
		return v, errNaN
	}
	for i, weight := range v.Weights {
		if !(math.Abs(float64(weight)) <= math.MaxFloat32) {
			return v, fmt.Errorf("the element %v has the weight %v, but weights must be finite", v.Elements[i], weight)
		}
	}
	return v, nil
}

// merged returns a sorted copy of v, in which the weights of equal elements are added up.
func (v Weighted[E]) merged() Weighted[E] {
	order := perm.Identity[int](len(v.Elements))
	slices.SortFunc(order, func(i, j int) int { return cmp.Or(cmp.Compare(v.Elements[i], v.Elements[j]), i-j) })
	out := Weighted[E]{make([]E, 0, len(order)), make([]float32, 0, len(order))}
	for _, i := range order {
		last := len(out.Elements) - 1
		if last >= 0 && out.Elements[last] == v.Elements[i] {
			out.Weights[last] += v.Weights[i]
			continue
		}
		out.Elements = append(out.Elements, v.Elements[i])
		out.Weights = append(out.Weights, v.Weights[i])
	}
	return out
}

// squaredLength adds up the squares in order. A product of two float32s is exact
// in float64, so such sums are the same with and without fused arithmetic.
func squaredLength(weights []float32) (sum float64) {
	for _, weight := range weights {
		sum += float64(weight) * float64(weight)
	}
	return sum
}
