package nearby_test

import (
	"maps"
	"slices"
	"testing"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/vector"
)

// checkKernels searches so many items that each structure takes its tuned paths.
func (k kind[T]) checkKernels(t *testing.T) {
	const n = 6000
	items, queries := sample(1, n, k.make), sample(2, 9, k.make)
	x, model := indexOf(t, items, k.metric, k.builders()[0]), maps.Collect(slices.All(items))
	batch, err := x.Batch(t.Context(), queries, index.Nearest(10))
	if err != nil {
		t.Fatal(err)
	}
	for i, q := range queries[:2] {
		want := byLoop(k.metric, model, q)
		nearest, _ := x.Nearest(q, 10)
		if !sameNeighbors(nearest, want[:10]) || !sameNeighbors(batch[i], want[:10]) {
			t.Errorf("%s: the nearest to %v are %v, and in a batch %v; want %v", x.Structure(), q, nearest, batch[i], want[:10])
		}
		for _, radius := range []float64{want[0].Distance, want[200].Distance} {
			inside := slices.DeleteFunc(slices.Clone(want), func(hit index.Neighbor[T]) bool { return hit.Distance > radius })
			if got, err := x.Within(q, radius); !sameNeighbors(got, inside) {
				t.Errorf("%s: %d items lie within %v of %v, with the error %v; want %d", x.Structure(), len(got), radius, q, err, len(inside))
			}
		}
	}
}

// TestEveryMetricOnItsKernels is what CI runs on emulated CPUs, beside the kernels' own tests.
func TestEveryMetricOnItsKernels(t *testing.T) {
	if testing.Short() {
		t.Skip("it builds large indexes")
	}
	weighted, _ := vector.WeightedL2[float32]([]float64{1, 3})
	mahalanobis, _ := vector.Mahalanobis[float64]([][]float64{{2, 1}, {1, 2}})
	for _, k := range slices.Concat(kinds, []anyKind{
		kind[[]float32]{"l2", vector.L2[float32]{}, someVector[float32](3), nil},
		kind[[]float32]{"l2-wide", vector.L2[float32]{}, someVector[float32](140), nil},
		kind[[]float64]{"l1-wide", vector.L1[float64]{}, someVector[float64](140), nil},
		kind[[]float32]{"linf", vector.LInf[float32]{}, someVector[float32](40), nil},
		kind[[]float32]{"lp", vector.Lp[float32]{P: 3}, someVector[float32](6), nil},
		kind[[]float32]{"weighted", weighted, someVector[float32](2), nil},
		kind[[]float64]{"mahalanobis", mahalanobis, someVector[float64](2), nil},
	}) {
		t.Run(k.String(), k.checkKernels)
	}
}
