package join

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/trees"
	"github.com/nearby-go/nearby/vector"
)

// An index shows its structure only the distinct items once it has a few hundred.
func TestJoinsAmongCopies(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := worlds.Draw(t, "world")
		distinct := rapid.SliceOfN(points(20), 1, 30).Draw(t, "items")
		x := must(index.New(slices.Repeat(distinct, 300)[:260], w.Metric, rapid.SampledFrom(w.builders).Draw(t, "builder")))
		for id := range rapid.IntRange(0, 2).Draw(t, "writes") {
			must(0, x.Delete(2*id))
			must(0, x.Update(2*id+1, points(20).Draw(t, "item")))
		}
		r := rapid.SampledFrom(w.radii).Draw(t, "radius")
		same(t, texts(must(collect(Groups(t.Context(), x, r)))), texts(components(x, r)))

		var want []Pair
		for a, from := range x.All() {
			for b, to := range x.All() {
				if p := (Pair{a, b, w.Distance(from, to)}); a < b && p.Distance < math.Inf(1) && (len(want) < 20 || p.Distance < want[19].Distance) {
					want = append(want, p)
					slices.SortStableFunc(want, func(p, q Pair) int { return cmp.Compare(p.Distance, q.Distance) })
					want = want[:min(len(want), 20)]
				}
			}
		}
		same(t, must(collect(ClosestPairs(t.Context(), x, 20))), want)
	})
}

// shortJoins are those whose output is short, however many items are equal.
func shortJoins[T any](radius float64) map[string]func(context.Context, *index.Index[T]) error {
	return map[string]func(context.Context, *index.Index[T]) error{
		"Between": func(ctx context.Context, x *index.Index[T]) error { return drain(Between(ctx, x, x, index.Nearest(2))) },
		"Graph":   func(ctx context.Context, x *index.Index[T]) error { return drain(Graph(ctx, x, index.Nearest(1))) },
		"Groups":  func(ctx context.Context, x *index.Index[T]) error { return drain(Groups(ctx, x, radius)) },
		"Closest": func(ctx context.Context, x *index.Index[T]) error { return drain(ClosestPairs(ctx, x, 100)) },
		"Reverse": func(ctx context.Context, x *index.Index[T]) error { return failure(NewReverseGraph(ctx, x, 2)) },
	}
}

func drain[V any](seq func(func(V, error) bool)) (err error) {
	for _, err = range seq {
		if err != nil {
			break
		}
	}
	return err
}

// repeats are ways for n items to repeat: each says which item the i-th is.
var repeats = map[string]func(i, n int) int{
	"none":     func(i, _ int) int { return i },
	"all":      func(_, _ int) int { return 0 },
	"one in 2": func(i, _ int) int { return i * (i % 2) },
	"100 each": func(i, n int) int { return i % (n / 100) },
}

func repeated[T any](items []T, which func(i, n int) int) []T {
	all := make([]T, len(items))
	for i := range all {
		all[i] = items[which(i, len(items))]
	}
	return all
}

func TestCopiesCostNoMoreDistances(t *testing.T) {
	items := scatter(size(5000), 100, origin)
	for join, run := range shortJoins[point](1) {
		calls := map[string]int64{}
		for name, which := range repeats {
			x, counter := counted(repeated(items, which))
			must(0, run(t.Context(), x))
			calls[name] = counter.Load()
		}
		for name, n := range calls {
			if n > 2*calls["none"] {
				t.Errorf("%s takes %d distances where %s repeat, and %d where none do", join, n, name, calls["none"])
			}
		}
	}
}

// The context ends at one distance after another, and so in every phase: samples, floods and builds too.
func TestCancellingInEveryPhase(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	restoreLimits(t)
	limits.crowd, limits.sampling = 8, 8
	items := slices.Concat(scatter(400, 30, origin), scatter(200, 2, origin), scatter(100, 0, origin))
	var left atomic.Int64
	cancel := func() {}
	x := must(index.New(items, metric.Func(func(a, b point) float64 {
		if left.Add(-1) <= 0 {
			cancel()
		}
		return euclid(a, b)
	}), trees.VP{}))
	for name, run := range shortJoins[point](1) {
		for last := int64(1); last == 1 || left.Load() <= 0; last += last/4 + 1 {
			var err error
			synctest.Test(t, func(t *testing.T) { // which waits for a build in the background
				var ctx context.Context
				ctx, cancel = context.WithCancel(t.Context())
				left.Store(last)
				err = run(ctx, x)
			})
			if after := -left.Load(); after > 0 && !errors.Is(err, context.Canceled) || after > 64 {
				t.Errorf("%s gave %v, %d distances after its context ended at number %d", name, err, after, last)
			}
		}
	}
}

func liveHeap() int64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

func TestBuffersHaveOneBoundForAllCores(t *testing.T) {
	if testing.Short() {
		t.Skip("it takes millions of pairs to fill them")
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	equal, near := make([]uint64, 20_000), make([]uint64, 20_000)
	for i := range near {
		near[i] = uint64(i) * 0x9e3779b97f4a7c15
		if i%2 == 0 {
			near[i] = 1<<(i/2%64) | 1<<(i/128%64) | 1<<(i%61)
		}
	}
	for radius, items := range map[float64][]uint64{0: equal, 6: near, 40: near} {
		x := must(nearby.New(items, vector.Hamming64{}))
		for _, cores := range []int{8, 64} {
			runtime.GOMAXPROCS(cores)
			liveHeap() // it takes two collections to empty a pool
			before, most, pairs := liveHeap(), int64(0), 0
			for p, err := range Pairs(t.Context(), x, radius) {
				must(p, err)
				pairs++
				if pairs%1_000_000 == 0 {
					most = max(most, liveHeap()-before)
				}
				if pairs == 4_000_000 {
					break
				}
			}
			t.Logf("radius %v, %d cores: %d MB", radius, cores, most>>20)
			if pairs < 4_000_000 || most > 80<<20 {
				t.Errorf("at radius %v on %d cores, %d pairs took %d MB", radius, cores, pairs, most>>20)
			}
		}
	}
}

// No way of repeating should take more than three times as long as none, at either size.
func BenchmarkCopies(b *testing.B) {
	for _, n := range []int{50_000, 500_000} {
		var items [][]float64
		for _, p := range scatter(n, math.Sqrt(float64(n)), origin) {
			items = append(items, []float64{p.x, p.y})
		}
		for name, which := range repeats {
			x := must(nearby.New(repeated(items, which), vector.L2[float64]{}))
			for join, run := range shortJoins[[]float64](1) {
				b.Run(fmt.Sprintf("%s/n=%d/%s", join, n, name), func(b *testing.B) {
					for b.Loop() {
						must(0, run(b.Context(), x))
					}
				})
			}
		}
	}
}

// The time should level off once items have more neighbours than a crowd, and grow only with n.
func BenchmarkCrowds(b *testing.B) {
	for _, n := range []int{50_000, 500_000} {
		for _, neighbors := range []float64{3, 100, 1000, 10_000} {
			x := plane(scatter(n, math.Sqrt(math.Pi*float64(n)/neighbors), origin))
			b.Run(fmt.Sprintf("n=%d/neighbors=%v", n, neighbors), func(b *testing.B) {
				for b.Loop() {
					must(0, drain(Groups(b.Context(), x, 1)))
				}
			})
		}
	}
}
