package medoids

import (
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"
	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/index/join"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/trees"
)

type point struct{ x, y float64 }

func taxi(a, b point) float64 { return math.Abs(a.x-b.x) + math.Abs(a.y-b.y) }

var metrics = rapid.SampledFrom([]metric.Metric[point]{
	metric.Func(taxi),
	metric.NonMetric(func(a, b point) float64 { return max(a.x-b.x, 0) + math.Abs(a.y-2*b.y) }),
	metric.NonMetric(func(a, b point) float64 { // a site serves only clients close by
		if taxi(a, b) > 20 {
			return math.Inf(1)
		}
		return taxi(a, b)
	}),
	metric.Similarity(func(a, b point) float64 { return a.x*b.x - a.y*b.y }),
})

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

func build(items []point, m metric.Metric[point]) *index.Index[point] {
	return must(index.New(items, m, trees.Linear{}))
}

// drawIndex returns an index of up to n items, whose ids start after a gap.
func drawIndex(t *rapid.T, m metric.Metric[point], n int) *index.Index[point] {
	side := rapid.IntRange(0, rapid.SampledFrom([]int{1, 50}).Draw(t, "side"))
	item := rapid.Custom(func(t *rapid.T) point { return point{float64(side.Draw(t, "x")), float64(side.Draw(t, "y"))} })
	n = rapid.SampledFrom([]int{1, 3, n / 2, n}).Draw(t, "size")
	x := build(rapid.SliceOfN(item, n, n).Draw(t, "items"), m)
	must(x.Insert(item.Draw(t, "inserted")))
	if err := x.Delete(0); err != nil {
		t.Fatal(err)
	}
	return x
}

func weight(id int) float64 { return float64(id % 3) }

// served is the Choice of some sites, by brute force.
func served(clients, sites *index.Index[point], ids []int) Choice {
	c := Choice{IDs: ids}
	for id, item := range clients.All() {
		best := join.Pair{Distance: math.Inf(1)}
		for _, site := range ids {
			at, _ := sites.Item(site)
			if d := sites.Metric().Distance(item, at); d < best.Distance || d == best.Distance && site == id && sites == clients {
				best = join.Pair{Left: id, Right: site, Distance: d}
			}
		}
		if !math.IsInf(best.Distance, 1) {
			c.Nearest = append(c.Nearest, best)
		}
		if weight(id) > 0 {
			c.Cost += weight(id) * best.Distance
		}
	}
	return c
}

func optimum(clients, sites *index.Index[point], k int, chosen []int) float64 {
	if len(chosen) == k {
		return served(clients, sites, chosen).Cost
	}
	least := math.Inf(1)
	for id := range sites.All() {
		if len(chosen) == 0 || id > chosen[len(chosen)-1] {
			least = min(least, optimum(clients, sites, k, append(chosen, id)))
		}
	}
	return least
}

// drawChoice solves a random problem, and checks that the answer is what it claims to be.
func drawChoice(t *rapid.T, n int) (c Choice, clients, sites *index.Index[point]) {
	m, k := metrics.Draw(t, "metric"), rapid.IntRange(1, n+1).Draw(t, "k")
	clients = drawIndex(t, m, n)
	if sites = clients; rapid.Bool().Draw(t, "separate") {
		sites = drawIndex(t, m, n)
	}
	c = must(Among(t.Context(), clients, sites, k, Weights(weight)))
	if ids := slices.Compact(slices.Sorted(slices.Values(c.IDs))); len(ids) != min(k, sites.Len()) || !slices.Equal(ids, c.IDs) {
		t.Fatalf("chose %v for k = %d of %d sites", c.IDs, k, sites.Len())
	}
	if diff := cmp.Diff(served(clients, sites, c.IDs), c, cmpopts.EquateEmpty()); diff != "" {
		t.Fatal(diff)
	}
	return c, clients, sites
}

func TestSmallProblemsAreSolvedToTheOptimum(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c, clients, sites := drawChoice(t, 10)
		if want := optimum(clients, sites, len(c.IDs), nil); c.Cost != want {
			t.Fatalf("the cost is %v, want %v", c.Cost, want)
		}
	})
}

func limitCells(t *testing.T, cells int) {
	old := maxCells
	t.Cleanup(func() { maxCells = old })
	maxCells = cells
}

func TestChoicesWithoutATableAreConsistent(t *testing.T) {
	limitCells(t, 200)
	rapid.Check(t, func(t *rapid.T) { drawChoice(t, 60) })
}

// towns returns points of uneven density, and a few remote ones.
func towns(n int) []point {
	random, items := rand.New(rand.NewPCG(3, 4)), make([]point, n)
	for i := range items {
		town := float64(random.IntN(1 + random.IntN(12)))
		items[i] = point{9*town + random.NormFloat64()*(1+town/4), 30*math.Sin(town) + random.NormFloat64()}
	}
	items[n/2], items[n/3] = point{5000, 0}, point{0, 5000}
	return items
}

func TestChoicesWithoutATableAreGood(t *testing.T) {
	x, ks := build(towns(400), metric.Func(taxi)), []int{1, 10, 60}
	if testing.Short() {
		ks = ks[:2]
	}
	for _, k := range ks {
		t.Run("", func(t *testing.T) {
			want := must(Find(t.Context(), x, k)).Cost
			limitCells(t, 100*100)
			if got := must(Find(t.Context(), x, k)).Cost; got > 1.03*want {
				t.Errorf("for k = %d the cost is %v, but %v with a table", k, got, want)
			}
		})
	}
}

// bothWays runs a test with a table of all distances, and without.
func bothWays(t *testing.T, test func(*testing.T)) {
	t.Run("table", test)
	limitCells(t, 1600)
	t.Run("sample", test)
}

func TestEveryMedoidIsItsOwnClient(t *testing.T) {
	x := build([]point{{1, 1}, {1, 1}, {1, 1}, {5, 5}}, metric.Func(taxi))
	c := must(Find(t.Context(), x, 3))
	for _, id := range c.IDs {
		if c.Nearest[id] != (join.Pair{Left: id, Right: id}) || c.Cost != 0 {
			t.Errorf("the choice is %+v", c)
		}
	}
}

// No site serves a client on another island, so the smallest needs one as much as the largest.
func TestEveryIslandGetsASite(t *testing.T) {
	items := towns(200)
	for i := range items {
		items[i].y = float64(max(i-190, 0))
	}
	x := build(items, metric.NonMetric(func(a, b point) float64 {
		if a.y != b.y {
			return math.Inf(1)
		}
		return math.Abs(a.x - b.x)
	}))
	bothWays(t, func(t *testing.T) {
		for _, k := range []int{10, 12} {
			if c := must(Find(t.Context(), x, k)); len(c.Nearest) != 200 || math.IsInf(c.Cost, 1) {
				t.Errorf("%d sites serve %d clients for %v", k, len(c.Nearest), c.Cost)
			}
		}
		if c := must(Find(t.Context(), x, 7)); len(c.Nearest) != 197 || !math.IsInf(c.Cost, 1) {
			t.Errorf("7 sites serve %d clients for %v", len(c.Nearest), c.Cost)
		}
	})
}

// The context ends at one distance after another, and so in every phase.
func TestCancellingEndsTheDistances(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	bothWays(t, func(t *testing.T) {
		for last := int64(1); ; last += last/2 + 1 {
			ctx, cancel := context.WithCancel(t.Context())
			var left atomic.Int64
			left.Store(math.MaxInt64)
			x := must(index.New(towns(200), metric.Func(func(a, b point) float64 {
				if left.Add(-1) <= 0 {
					cancel()
				}
				return taxi(a, b)
			}), trees.VP{}))
			left.Store(last)
			_, err := Find(ctx, x, 5)
			cancel()
			if left.Load() > 0 {
				return
			}
			if !errors.Is(err, context.Canceled) || left.Load() < -100 {
				t.Fatalf("got %v, %d distances after the context ended at number %d", err, -left.Load(), last)
			}
		}
	})
}

func TestCoresDoNotChangeTheChoice(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	x := build(towns(200), metric.Func(taxi))
	bothWays(t, func(t *testing.T) {
		runtime.GOMAXPROCS(1)
		want := must(Find(t.Context(), x, 9))
		runtime.GOMAXPROCS(5)
		if diff := cmp.Diff(want, must(Find(t.Context(), x, 9))); diff != "" {
			t.Error(diff)
		}
	})
}

func TestProgressAndCancelling(t *testing.T) {
	x := build(towns(200), metric.Func(taxi))
	bothWays(t, func(t *testing.T) {
		var seen []float64
		must(Find(t.Context(), x, 5, Progress(func(done float64) { seen = append(seen, done) })))
		if len(seen) < 3 || !slices.IsSorted(seen) || seen[len(seen)-1] != 1 {
			t.Errorf("progress went %v", seen)
		}
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		if _, err := Find(ctx, x, 5, Progress(func(float64) { cancel() })); !errors.Is(err, context.Canceled) {
			t.Errorf("got %v after cancelling", err)
		}
	})
}

func TestAPanicReachesTheCaller(t *testing.T) {
	bothWays(t, func(t *testing.T) {
		var armed atomic.Bool
		x := build(towns(200), metric.Func(func(a, b point) float64 {
			if armed.Load() {
				panic("boom")
			}
			return taxi(a, b)
		}))
		armed.Store(true)
		defer func() {
			if got := recover(); got != "boom" {
				t.Errorf("recovered %v", got)
			}
		}()
		must(Find(t.Context(), x, 5))
	})
}

func TestBadInput(t *testing.T) {
	x, empty := build(towns(20), metric.Func(taxi)), build(nil, metric.Func(taxi))
	holed := build([]point{{0, 0}, {1, 0}, {2, 0}}, metric.NonMetric(func(a, b point) float64 { return -1 / (a.x + 2 - b.x) }))
	weigh := func(w float64) Option {
		return Weights(func(id int) float64 { return map[int]float64{7: w}[id] })
	}
	failure := func(_ Choice, err error) error { return err }
	for want, err := range map[string]error{
		"k is 0":                                 failure(Find(t.Context(), x, 0)),
		"no sites":                               failure(Among(t.Context(), x, empty, 1)),
		"item 7: its weight is -1":               failure(Find(t.Context(), x, 2, weigh(-1))),
		"item 7: its weight is NaN":              failure(Find(t.Context(), x, 2, weigh(math.NaN()))),
		"its weight 1e+300":                      failure(Find(t.Context(), x, 2, weigh(1e300))),
		"item 0: its distance to site 2 is -Inf": failure(Find(t.Context(), holed, 1)),
	} {
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got the error %v, want %q", err, want)
		}
	}
	if c, err := Find(t.Context(), empty, 3); err != nil || len(c.IDs) > 0 {
		t.Errorf("an empty index gave %v, %v", c, err)
	}
}
