package trees_test

import (
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/trees"
	"github.com/nearby-go/nearby/vector"
)

// Package vector tries the tree under each of its metrics. These are the inputs that strain float32.
func TestKD(t *testing.T) {
	near := func(centre, spread float64) *rapid.Generator[float64] {
		return rapid.Map(rapid.IntRange(-1000, 1000), func(i int) float64 { return centre + spread*float64(i)/1000 })
	}
	for name, c := range map[string]struct {
		dim        int
		coordinate *rapid.Generator[float64]
	}{
		"grid":           {3, rapid.SampledFrom([]float64{0, 1, 2, 3})},
		"line":           {1, near(0, 1)},
		"tight clusters": {2, rapid.OneOf(near(1e9, 1), near(-1e9, 1e-3), near(0, 1e-30))},
		"outliers":       {2, rapid.OneOf(near(0, 1), near(0, 1), near(0, 1), near(0, 1), rapid.Float64Range(-1e300, 1e300))},
		"denormal":       {5, near(0, 1000*math.SmallestNonzeroFloat64)},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			var m metric.Metric[[]float64] = vector.L2[float64]{}
			proptest.Builder(t, trees.KD{LeafSize: 16 * (c.dim - 1)}, m, rapid.SliceOfN(c.coordinate, c.dim, c.dim))
		})
	}
}
