package trees_test

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/sets"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/trees"
	"github.com/nearby-go/nearby/vector"
)

// metricTrees returns every metric tree with the given common fields.
func metricTrees(leafSize, pivots int) []bnb.Builder {
	return []bnb.Builder{
		trees.Adaptive{LeafSize: leafSize, Pivots: pivots},
		trees.VP{LeafSize: leafSize, Pivots: pivots},
		trees.MVP{LeafSize: leafSize, Pivots: max(pivots, -3*pivots)},
		trees.BK{LeafSize: leafSize, Pivots: pivots},
		trees.PostOffice{LeafSize: leafSize, Pivots: pivots},
		trees.GH{LeafSize: leafSize, Pivots: pivots},
		trees.Bisector{LeafSize: leafSize, Pivots: pivots},
		trees.Bisector{LeafSize: leafSize, Pivots: pivots, Monotone: true},
		trees.GNAT{LeafSize: leafSize, Pivots: pivots},
	}
}

// each tests all the builders, or in a short run a third, which varies from test to test.
func each(t *testing.T, builders []bnb.Builder, test func(*testing.T, bnb.Builder)) {
	for i, b := range builders {
		if testing.Short() && len(builders) > 3 && i%3 != len(t.Name())%3 {
			continue
		}
		t.Run(fmt.Sprintf("%T%+v", b, b), func(t *testing.T) {
			t.Parallel()
			test(t, b)
		})
	}
}

func build[T any](t *testing.T, items []T, m metric.Metric[T], b bnb.Builder) *index.Index[T] {
	t.Helper()
	x, err := index.New(items, m, b)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

// calls returns the mean number of distance calls of some queries.
func calls[T any](t *testing.T, x *index.Index[T], queries []T, query index.Query) (mean float64) {
	t.Helper()
	var r index.Result[T]
	for _, q := range queries {
		if err := x.SearchInto(&r, q, query); err != nil {
			t.Fatal(err)
		}
		mean += float64(r.Calls) / float64(len(queries))
	}
	return mean
}

func uniform(n, dim int) [][]float64 {
	random, points := rand.New(rand.NewPCG(uint64(n), uint64(dim))), make([][]float64, n)
	for i := range points {
		for range dim {
			points[i] = append(points[i], random.Float64())
		}
	}
	return points
}

var (
	euclid  = metric.Func(vector.L2[float64]{}.Distance) // with no promises
	line    = metric.Func(func(a, b float64) float64 { return math.Abs(a - b) })
	hamming = metric.Func(func(a, b uint16) int { return bits.OnesCount16(a ^ b) })
)

func TestAgainstBruteForce(t *testing.T) {
	points := rapid.SliceOfN(rapid.Float64Range(-10, 10), 3, 3)
	t.Run("defaults", func(t *testing.T) {
		each(t, []bnb.Builder{trees.Adaptive{}, trees.Linear{}}, func(t *testing.T, b bnb.Builder) { proptest.Builder(t, b, euclid, points) })
	})
	t.Run("four-point", func(t *testing.T) {
		grid := rapid.SliceOfN(rapid.Map(rapid.IntRange(-20, 20), func(i int) float64 { return float64(i) / 10 }), 2, 2)
		each(t, metricTrees(1, -1), func(t *testing.T, b bnb.Builder) { proptest.Builder(t, b, vector.L2[float64]{}, grid) })
	})
	t.Run("integer", func(t *testing.T) {
		each(t, metricTrees(3, 2), func(t *testing.T, b bnb.Builder) { proptest.Builder(t, b, hamming, rapid.Uint16()) })
	})
	t.Run("other fields", func(t *testing.T) {
		builders := []bnb.Builder{
			trees.MVP{LeafSize: 2, Rings: 5}, trees.BK{LeafSize: 2, Rings: 256}, trees.GNAT{LeafSize: 2, Degree: 3},
			trees.PostOffice{LeafSize: 2, Delta: 0.01}, trees.VP{LeafSize: math.MaxInt, Pivots: 100},
		}
		each(t, builders, func(t *testing.T, b bnb.Builder) {
			proptest.Index(t, build(t, uniform(600, 3), euclid, b), uniform(4, 3))
		})
	})
}

// On a line every triangle is flat, so each bound is as tight as it can be.
func TestRoundingLosesNothing(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	jitter := func(a, b float64) float64 { // as much error as a metric may have
		wobble := float64((math.Float64bits(a)+math.Float64bits(b))*0x9e3779b97f4a7c15>>63)*2 - 1
		return math.Abs(a-b) * (1 + 0.99*bnb.Rounding*wobble)
	}
	whole := metric.Func(func(a, b float64) int64 { return int64(math.Abs(a - b)) })
	cases := map[string]struct {
		m    metric.Metric[float64]
		draw func() float64
	}{
		"tenths":       {line, func() float64 { return float64(random.IntN(300)) / 10 }},
		"jitter":       {fourPoint[float64]{metric.Func(jitter)}, func() float64 { return float64(random.IntN(3)*1000) + float64(random.IntN(100))/1000 }},
		"huge":         {fourPoint[float64]{line}, func() float64 { return random.Float64() * math.MaxFloat64 }},
		"subnormal":    {fourPoint[float64]{line}, func() float64 { return float64(random.IntN(500)) * math.SmallestNonzeroFloat64 }},
		"every scale":  {fourPoint[float64]{line}, func() float64 { return math.Ldexp(random.Float64(), random.IntN(2000)-1000) }},
		"outliers":     {whole, func() float64 { return float64(random.Int64N(100) << (random.IntN(33) / 32 * 40)) }},
		"big integers": {whole, func() float64 { return float64(random.Int64N(1 << 20)) }},
	}
	for name, c := range cases {
		items := make([]float64, 306)
		for i := range items {
			items[i] = c.draw()
		}
		t.Run(name, func(t *testing.T) {
			each(t, metricTrees(4, 2), func(t *testing.T, b bnb.Builder) { proptest.Index(t, build(t, items[6:], c.m, b), items[:12]) })
		})
	}
}

type fourPoint[T any] struct{ metric.Metric[T] }

func (m fourPoint[T]) Traits() metric.Traits[T] { return metric.Traits[T]{Owner: m, FourPoint: true} }

func TestEveryMetricUnderEveryTree(t *testing.T) {
	small := rapid.IntRange(0, 15)
	underEveryTree(t, vector.L1[float32]{}, rapid.SliceOfN(rapid.Float32Range(-9, 9), 4, 4))
	underEveryTree(t, vector.Haversine{}, rapid.Custom(func(t *rapid.T) vector.LatLon {
		return vector.LatLon{Lat: rapid.Float64Range(-90, 90).Draw(t, "lat"), Lon: rapid.Float64Range(-180, 180).Draw(t, "lon")}
	}))
	underEveryTree(t, vector.Hamming64{}, rapid.Uint64())
	underEveryTree(t, vector.Hamming{}, rapid.SliceOfN(rapid.Byte(), 3, 3))
	underEveryTree(t, strs.Levenshtein{}, rapid.StringMatching("[abé]{0,8}"))
	underEveryTree(t, strs.Damerau{}, rapid.StringMatching("[abé]{0,8}"))
	underEveryTree(t, sets.Jaccard[int]{}, rapid.Map(rapid.SliceOf(small), func(e []int) sets.Set[int] { return sets.Of(e...) }))
	underEveryTree(t, sets.Hausdorff(line), rapid.SliceOfN(rapid.Float64Range(0, 9), 1, 4))
}

func underEveryTree[T any](t *testing.T, m metric.Metric[T], generator *rapid.Generator[T]) {
	items := rapid.SliceOfN(generator, 303, 303).Example(1)
	t.Run(fmt.Sprintf("%T", m), func(t *testing.T) {
		each(t, metricTrees(6, 0), func(t *testing.T, b bnb.Builder) { proptest.Index(t, build(t, items[2:], m, b), items[:3]) })
	})
}

// In many dimensions, most candidates go through the backlog.
func TestLongSearches(t *testing.T) {
	for _, dim := range []int{10, 60} {
		each(t, metricTrees(0, 0), func(t *testing.T, b bnb.Builder) {
			proptest.Index(t, build(t, uniform(2000, dim), euclid, b), uniform(2, dim))
		})
	}
}
