package kd_test

import (
	"maps"
	"math"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/index/join"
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
			checkKDPairs(t, m, rapid.SliceOfN(c.coordinate, c.dim, c.dim))
		})
	}
}

// The shortlist has spare places for dead items, but not for all the nearest.
func TestKDWhenTheNearestAreDeleted(t *testing.T) {
	items := make([][]float32, 600)
	for i := range items {
		items[i] = []float32{float32(i * 37 % 101), float32(i * 53 % 89)}
	}
	x, err := index.New(items, vector.L2[float32]{}, trees.KD{LeafSize: 16})
	for i := 0; i < 20 && err == nil; i++ {
		nearest, _ := x.Nearest(items[1], 1)
		err = x.Delete(nearest[0].ID)
		proptest.Index(t, x, items[1:2])
	}
	if err != nil {
		t.Fatal(err)
	}
}

func TestKDPairsUnderOtherMetrics(t *testing.T) {
	points := rapid.SliceOfN(rapid.Map(rapid.IntRange(1, 40), func(i int) float32 { return float32(i) / 3 }), 3, 3)
	for _, m := range []metric.Metric[[]float32]{vector.L1[float32]{}, vector.Lp[float32]{P: 3}, vector.Cosine[float32]{}, vector.InnerProduct[float32]{}} {
		checkKDPairs(t, m, points)
	}
}

// checkKDPairs joins enough points for two levels of nodes and two tasks.
func checkKDPairs[T any](t *testing.T, m metric.Metric[T], points *rapid.Generator[T]) {
	items := make([]T, 530)
	for i := range items {
		items[i] = points.Example(i)
	}
	x, err := index.New(items, m, trees.KD{LeafSize: 16})
	if err != nil {
		t.Fatal(err)
	}
	hits, err := x.Nearest(items[0], 5)
	if err != nil {
		t.Fatal(err)
	}
	radius, surplus := hits[4].Distance, map[join.Pair]int{}
	for pair, err := range join.Pairs(t.Context(), x, radius) {
		if surplus[pair]++; err != nil {
			t.Fatal(err)
		}
	}
	for b := range items {
		for a := range b {
			if d := m.Distance(items[a], items[b]); d <= radius {
				surplus[join.Pair{Left: a, Right: b, Distance: d}]--
			}
		}
	}
	if maps.DeleteFunc(surplus, func(_ join.Pair, n int) bool { return n == 0 }); len(surplus) > 0 {
		t.Errorf("%T within %v: pairs too many or too few: %v", m, radius, surplus)
	}
}
