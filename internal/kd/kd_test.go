package kd_test

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"math"
	"reflect"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/index/join"
	"github.com/nearby-go/nearby/internal/hooks"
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

// Leaves of the usual size take the kernel's walk. It must cope with dead neighbours,
// with more ties than its list has places, and with ties in more leaves than it has tags for.
func TestDescents(t *testing.T) {
	grid, ring := uniform(6000, 3), uniform(6000, 3)
	for i, p := range grid {
		p[0], p[1], p[2] = float32(i%20), float32(i/20%20), float32(i/400)
		sin, cos := math.Sincos(float64(i))
		ring[i][0], ring[i][1], ring[i][2] = float32(sin), float32(cos), 0
	}
	metrics := []metric.Metric[[]float32]{vector.L2[float32]{}, vector.L1[float32]{}, vector.LInf[float32]{}}
	for _, points := range [][][]float32{uniform(6000, 3), grid, ring} {
		for _, m := range metrics {
			x, loop := must(index.New(points, m, trees.KD{})), must(index.New(points, m, trees.Linear{}))
			for round := range 3 {
				for _, q := range [][]float32{points[2210], {0, 0, 0}, {0.5, 0.5, 0.5}, {1e4, 0, 0}} {
					for _, query := range []index.Query{index.Nearest(1), index.Nearest(11), index.Nearest(15), index.Nearest(10).Within(0.05)} {
						if got, want := must(x.Search(q, query)), must(loop.Search(q, query)); !reflect.DeepEqual(got, want) {
							t.Fatalf("%T near %v: got %v, want %v", m, q, got, want)
						}
					}
				}
				for _, hit := range must(loop.Nearest(points[2210], 2+4*round)) {
					must(0, errors.Join(x.Delete(hit.ID), loop.Delete(hit.ID)))
				}
			}
		}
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

func TestGraphUnderOtherMetrics(t *testing.T) {
	points := uniform(700, 2)
	for _, m := range []metric.Metric[[]float32]{vector.L1[float32]{}, vector.Cosine[float32]{}, vector.InnerProduct[float32]{}} {
		checkGraph(t, must(index.New(points, m, trees.KD{LeafSize: 16})), points, 4)
	}
}

// checkGraph compares some of the k-nearest graph with brute force.
func checkGraph[T any](t *testing.T, x *index.Index[T], items []T, k int) {
	t.Helper()
	var got []join.Pair
	for pair, err := range join.Graph(t.Context(), x, index.Nearest(k)) {
		got = append(got, must(pair, err))
	}
	for left := 0; left < len(items); left += 7 {
		var want []join.Pair
		for right, item := range items {
			if right != left {
				want = append(want, join.Pair{Left: left, Right: right, Distance: x.Metric().Distance(items[left], item)})
			}
		}
		slices.SortStableFunc(want, func(a, b join.Pair) int { return cmp.Compare(a.Distance, b.Distance) })
		if edges := got[left*k:][:k]; !slices.Equal(edges, want[:k]) {
			t.Fatalf("%T, %s: got %v, want %v", x.Metric(), x.Structure(), edges, want[:k])
		}
	}
}

// An ending is a context that ends once it has been asked so often.
type ending struct {
	context.Context
	left *int
}

func (e ending) Err() error {
	if *e.left--; *e.left < 0 {
		return context.Canceled
	}
	return nil
}

// In 20 dimensions a search reads every leaf, and measures nothing until the end.
func TestASearchStopsWithItsContext(t *testing.T) {
	points := uniform(20_000, 20)
	x := must(index.New(points, vector.L2[float32]{}, trees.KD{}))
	for _, query := range []index.Query{index.Nearest(5), index.Within(0.7)} {
		left := 8
		_, err := x.SearchContext(ending{t.Context(), &left}, points[0], query)
		if !errors.Is(err, context.Canceled) || left < -5 {
			t.Errorf("got %v, after %d more looks at the context", err, -left)
		}
	}
}

func TestAJoinThatFindsNothingCanBeStopped(t *testing.T) {
	x := must(index.New(uniform(20_000, 30), vector.L2[float32]{}, trees.KD{}))
	tasks, _ := hooks.Of(x).SelfJoin(0.6)
	for pair := range tasks[0] {
		if pair != (bnb.Pair{}) {
			t.Fatalf("found %v", pair)
		}
		return
	}
	t.Error("the task gave no chance to stop it")
}

// These queries take a long shortlist, or in the grid overflow it with ties.
func TestManyNeighbours(t *testing.T) {
	grid := uniform(5000, 3)
	for _, p := range grid {
		p[0], p[1], p[2] = float32(int(p[0]*4)), float32(int(p[1]*4)), p[2]*1e-9
	}
	for _, points := range [][][]float32{uniform(5000, 3), grid} {
		x := must(index.New(points, vector.L2[float32]{}, trees.KD{}))
		loop := must(index.New(points, vector.L2[float32]{}, trees.Linear{}))
		if err := errors.Join(x.Delete(1), loop.Delete(1)); err != nil {
			t.Fatal(err)
		}
		odd := func(id int) bool { return id%2 == 1 }
		for _, query := range []index.Query{index.Nearest(257), index.Nearest(1000), index.Nearest(4999), index.Nearest(400).Where(odd), index.Nearest(400).Within(0.2)} {
			for _, q := range [][]float32{points[0], points[1], {1e6, 0, 0}} {
				if got, want := must(x.Search(q, query)), must(loop.Search(q, query)); !reflect.DeepEqual(got, want) {
					t.Fatalf("near %v: %d neighbours, which are not the loop's %d", q, len(got), len(want))
				}
			}
		}
	}
}
