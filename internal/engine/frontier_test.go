package engine

import (
	"math"
	"slices"
	"testing"
)

func TestDepthFirstTakesAllSiblingsInOrder(t *testing.T) {
	var f frontier
	f.reset(&Goal{K: 1, DepthFirst: true})
	children := map[float64][]float64{0: {3, 1, 4, 2, 5}, 2: {7, 8, 6}}
	var order []float64
	for next, ok := (entry{}), true; ok; next, ok = f.pop(math.Inf(1)) {
		order = append(order, next.bound)
		for _, bound := range children[next.bound] {
			f.entries = append(f.entries, entry{bound: bound})
		}
	}
	if want := []float64{0, 1, 2, 6, 7, 8, 3, 4, 5}; !slices.Equal(order, want) {
		t.Errorf("the bounds come as %v, want %v", order, want)
	}
}
