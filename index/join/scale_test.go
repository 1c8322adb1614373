package join

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/trees"
	"github.com/nearby-go/nearby/vector"
)

// scatter returns n points, of which the i-th lies in a square with a corner at(i).
func scatter(n int, side float64, at func(i int) point) []point {
	random, items := rand.New(rand.NewPCG(5, 6)), make([]point, n)
	for i := range items {
		items[i] = point{at(i).x + side*random.Float64(), at(i).y + side*random.Float64()}
	}
	return items
}

// size returns a number of items, or a fifth in a short run.
func size(n int) int {
	if testing.Short() {
		return n / 5
	}
	return n
}

func origin(int) point { return point{} }

func plane(items []point) *index.Index[point] {
	coordinates := func(p point) []float64 { return []float64{p.x, p.y} }
	return must(index.New(items, metric.By(coordinates, vector.L2[float64]{}), trees.KD{}))
}

// counted returns an index, and the distance calls since it was built.
func counted(items []point) (*index.Index[point], *atomic.Int64) {
	calls := new(atomic.Int64)
	x := must(index.New(items, metric.Func(func(a, b point) float64 { calls.Add(1); return euclid(a, b) }), trees.VP{}))
	calls.Store(0)
	return x, calls
}

func TestGroupsOfCrowdsTakeFewSteps(t *testing.T) {
	if testing.Short() {
		t.Skip("a crowd needs many items")
	}
	const n = 20_000
	row := func(groups int, gap float64) func(int) point {
		return func(i int) point { return point{float64(i%groups) * gap, 0} }
	}
	for name, c := range map[string]struct {
		items  []point
		groups int
	}{
		"copies":           {scatter(n, 0, origin), 1},
		"copies of many":   {scatter(n, 0, row(40, 1.000001)), 40},
		"a chain of heaps": {scatter(n, 0, row(10, 1)), 1},
		"close clusters":   {scatter(n, 0.5, row(2, 1.51)), 2},
		"a wide cluster":   {scatter(n, 4, origin), 1},
	} {
		t.Run(name, func(t *testing.T) {
			x, calls := counted(c.items)
			groups := must(collect(Groups(t.Context(), x, 1)))
			if len(groups) != c.groups {
				t.Fatalf("found %d groups, want %d", len(groups), c.groups)
			}
			for first, group := range groups {
				if len(group) != n/c.groups || slices.ContainsFunc(group, func(id int) bool { return id%c.groups != first }) {
					t.Errorf("group %d is wrong", first)
				}
			}
			if calls.Load() > 200*n {
				t.Errorf("took %d distance calls for each item", calls.Load()/n)
			}
		})
	}
}

func TestGroupsDoNotDependOnTheOrder(t *testing.T) {
	items := slices.Concat(scatter(1500, 60, origin), scatter(500, 2, origin))
	want := components(plane(items), 1)
	ids := rand.New(rand.NewPCG(7, 8)).Perm(len(items))
	mixed := make([]point, len(items))
	for i, id := range ids {
		mixed[i] = items[id]
	}
	got := must(collect(Groups(t.Context(), plane(mixed), 1)))
	for _, group := range got {
		for i := range group {
			group[i] = ids[group[i]]
		}
		slices.Sort(group)
	}
	slices.SortFunc(got, slices.Compare)
	same(t, texts(got), texts(want))
}

func TestClosestPairsTakeFewSteps(t *testing.T) {
	const n = 10_000
	for name, items := range map[string][]point{
		"copies":      scatter(n, 0, origin),
		"ever closer": scatter(n, 0, func(i int) point { return point{math.Sqrt(float64(i)), 0} }),
	} {
		x, calls := counted(items)
		pairs := must(collect(ClosestPairs(t.Context(), x, 5)))
		if len(pairs) != 5 || calls.Load() > 100*n {
			t.Errorf("%s: %d pairs took %d distance calls for each item", name, len(pairs), calls.Load()/n)
		}
	}
}

func TestReverseSearchDoesNotScan(t *testing.T) {
	// A dense town, the country around it, and one remote client whose reach covers all.
	x, calls := counted(slices.Concat(scatter(5000, 1, origin), scatter(5000, 100, origin), []point{{1e6, 0}}))
	r := must(NewReverseGraph(t.Context(), x, 3))
	for _, site := range []point{{0.5, 0.5}, {50, 50}} {
		calls.Store(0)
		found := must(r.Search(site))
		if len(found) == 0 || calls.Load() > 500 {
			t.Errorf("%d clients of %v took %d distance calls", len(found), site, calls.Load())
		}
	}
}

func TestMemoryDoesNotGrowWithTheOutput(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	restoreLimits(t)
	limits.hits = 1 << 14
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	const n = 2000 // one block, whose answers would take 128 MB
	x, before, pairs := plane(scatter(n, 1, origin)), heap(), 0
	for p, err := range Between(t.Context(), x, x, index.Within(2)) {
		must(p, err)
		if pairs++; pairs%(n*n/4) == 1 {
			if grown := heap() - before; grown > 20<<20 {
				t.Fatalf("the heap grew by %d MB", grown>>20)
			}
		}
	}
	if pairs != n*n {
		t.Errorf("got %d pairs", pairs)
	}
}

func TestAScanMeasuresEachPairAboutOnce(t *testing.T) {
	const n = 500
	var calls atomic.Int64
	x := must(index.New(scatter(n, 9, origin), metric.NonMetric(func(a, b point) float64 { calls.Add(1); return euclid(a, b) }), trees.Linear{}))
	if must(collect(Pairs(t.Context(), x, 0.1))); calls.Load() > n*n*0.6 {
		t.Errorf("%d items took %d distance calls", n, calls.Load())
	}
}
