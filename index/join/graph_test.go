package join

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/hooks"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/trees"
	"github.com/nearby-go/nearby/vector"
)

// coordinates are hard for float32 in different ways.
var coordinates = rapid.SampledFrom([]func(*rand.Rand) float64{
	(*rand.Rand).NormFloat64,
	func(r *rand.Rand) float64 { return float64(r.IntN(12)) },
	func(r *rand.Rand) float64 { return float64(r.IntN(5)) + 1e-8*r.Float64() },
	func(r *rand.Rand) float64 { return 1e4*float64(r.IntN(2)) + 1e-2*r.Float64() },
	func(r *rand.Rand) float64 { return math.Exp(15 * r.NormFloat64() * r.Float64()) },
	func(r *rand.Rand) float64 { return 1e-30 * r.Float64() },
})

func checkGraph[T any](t *rapid.T, m metric.Metric[T], item func() T) {
	items := make([]T, rapid.SampledFrom([]int{2, 13, 40, 200}).Draw(t, "size"))
	for i := range items {
		items[i] = item()
	}
	x := must(index.New(items, m, trees.KD{LeafSize: rapid.SampledFrom([]int{0, 16}).Draw(t, "leaf")}))
	switch rapid.IntRange(0, 5).Draw(t, "change") {
	case 0:
		x = must(x.Subset(x.IDs()[1:]))
	case 1:
		must(x.Insert(item()))
	case 2:
		must(0, x.Delete(1))
	}
	k := rapid.SampledFrom([]int{1, 5, 10, 13, 37}).Draw(t, "k")
	same(t, must(collect(Graph(t.Context(), x, index.Nearest(k)))), everyPair(x, x, k, func(p Pair) bool { return p.Left != p.Right }))
}

func vectors[F float32 | float64](dim int, next func() float64) func() []F {
	return func() []F {
		v := make([]F, dim)
		for i := range v {
			v[i] = F(next())
		}
		return v
	}
}

func TestGraphOfAKDTree(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		random, coordinate := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), coordinates.Draw(t, "coordinates")
		next, dim := func() float64 { return coordinate(random) }, rapid.IntRange(1, 4).Draw(t, "dim")
		switch rapid.IntRange(0, 3).Draw(t, "metric") {
		case 0:
			checkGraph(t, vector.L2[float32]{}, vectors[float32](dim, next))
		case 1:
			checkGraph(t, vector.L2[float64]{}, vectors[float64](dim, next))
		case 2:
			checkGraph(t, vector.Cosine[float64]{}, vectors[float64](dim, func() float64 { return next() + 1e-3 }))
		default:
			checkGraph(t, vector.Haversine{}, func() vector.LatLon { return vector.LatLon{Lat: math.Mod(next(), 90), Lon: math.Mod(next(), 180)} })
		}
	})
}

// The tree's own tasks must settle nearly all items, the copies too.
func TestGraphOfALargeKDTree(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes a large tree")
	}
	items := append(scatter(4200, 0, origin), scatter(5000, 1, origin)...)
	x, settled := plane(items), 0
	for _, task := range hooks.Of(x).SelfGraph(*hooks.Goal(new(index.Nearest(10)))) {
		for range task {
			settled++
		}
	}
	if settled < 9100 {
		t.Errorf("the tree settled %d items", settled)
	}
	same(t, must(collect(Graph(t.Context(), x, index.Nearest(10)))), must(collect(Graph(t.Context(), x, index.Nearest(10).Within(9)))))
}

func TestGraphOfAKDTreeStops(t *testing.T) {
	x := plane(append(scatter(100, 1, origin), scatter(20, 0, origin)...))
	for stop := range x.Len() {
		ctx, cancel := context.WithCancel(t.Context())
		var last error
		for p, err := range Graph(ctx, x, index.Nearest(1)) {
			if last = err; p.Left == stop {
				cancel()
			}
		}
		if cancel(); !errors.Is(last, context.Canceled) {
			t.Errorf("cancelling at item %d gave %v", stop, last)
		}
		for p, err := range Graph(t.Context(), x, index.Nearest(1)) {
			if must(p, err).Left == stop {
				break // the runtime panics if a pair follows
			}
		}
	}
}
