package index_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/dds"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/trees"
	"github.com/nearby-go/nearby/vector"
)

type point = []float64

var (
	l2     = metric.Metric[point](vector.L2[float64]{})
	opaque = metric.Func(l2.Distance)

	metricTrees = []bnb.Builder{
		trees.Linear{}, trees.Adaptive{}, trees.VP{}, trees.MVP{}, trees.BK{}, trees.PostOffice{},
		trees.GH{}, trees.Bisector{}, trees.Bisector{Monotone: true}, trees.GNAT{},
	}
)

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

func failure[T any](_ T, err error) error { return err }

type maker func([]point) (*index.Index[point], error)

// everyStructure runs a test on each way to index points by Euclidean distance.
func everyStructure(t *testing.T, test func(*testing.T, maker)) {
	run := func(name string, m metric.Metric[point], builders ...bnb.Builder) {
		for _, b := range builders {
			t.Run(fmt.Sprintf("%s %T", name, b), func(t *testing.T) {
				test(t, func(items []point) (*index.Index[point], error) { return index.New(items, m, b) })
			})
		}
	}
	run("l2", l2, append([]bnb.Builder{trees.KD{}, dds.Scan{}, nearby.Auto(l2)}, metricTrees...)...)
	run("func", opaque, metricTrees...)
}

func uniform(n, dim int) []point {
	random, points := rand.New(rand.NewPCG(uint64(n), uint64(dim))), make([]point, n)
	for i := range points {
		for range dim {
			points[i] = append(points[i], random.Float64())
		}
	}
	return points
}

func ids[T any](hits []index.Neighbor[T]) (ids []int) {
	for _, hit := range hits {
		ids = append(ids, hit.ID)
	}
	return ids
}

func count(from, to, step int) (ids []int) {
	for id := from; id < to; id += step {
		ids = append(ids, id)
	}
	return ids
}

func TestHardCases(t *testing.T) {
	copies := uniform(100, 2)
	for id := 20; id < 100; id += 2 {
		copies[id] = point{0.5, 0.5}
	}
	three := []point{{2}, {0}, {1}}
	cases := map[string]struct {
		items []point
		q     point
		query index.Query
		want  []int
	}{
		"copies":                {copies, point{0.5, 0.5}, index.Nearest(40), count(20, 100, 2)},
		"copies, but for one":   {copies, point{0.5, 0.5}, index.Nearest(39).Where(func(id int) bool { return id != 20 }), count(22, 100, 2)},
		"ties":                  {[]point{{0, 0}, {0, 1}, {1, 0}, {1, 1}}, point{0.5, 0.5}, index.Nearest(2), []int{0, 1}},
		"an irrational radius":  {[]point{{0, 0, 0}, {1, 1, 1}}, point{0, 0, 0}, index.Within(1.7320508075688772), []int{0, 1}},
		"a decimal radius":      {[]point{{0.1}, {0.4}}, point{0.2}, index.Within(0.2), []int{0, 1}},
		"a whole radius":        {[]point{{0, 0}, {5, 12}}, point{0, 0}, index.Within(13), []int{0, 1}},
		"k above the size":      {three, point{0}, index.Nearest(10), []int{1, 2, 0}},
		"the largest k":         {three, point{0}, index.Nearest(math.MaxInt), []int{1, 2, 0}},
		"almost the largest k":  {three, point{0}, index.Nearest(math.MaxInt - 1), []int{1, 2, 0}},
		"k of 0":                {three, point{0}, index.Nearest(0), nil},
		"the zero query":        {three, point{0}, index.Query{}, nil},
		"the zero query, begun": {three, point{0}, index.Query{}.Nearest(2), []int{1, 2}},
		"no items":              {nil, point{0}, index.Nearest(1), nil},
		"two filters and radii": {three, point{0}, index.Within(0).Within(1).Where(func(id int) bool { return id > 0 }).Where(func(id int) bool { return id != 1 }), []int{2}},
	}
	everyStructure(t, func(t *testing.T, build maker) {
		for name, c := range cases {
			x := must(build(c.items))
			for _, strategy := range []bnb.Strategy{bnb.BestFirst, bnb.DepthFirst} {
				query := c.query.Strategy(strategy)
				batch := must(x.Batch(t.Context(), []point{c.q, c.q}, query))
				got := [][]int{ids(must(x.Search(c.q, query))), ids(batch[0]), ids(batch[1])}
				if diff := cmp.Diff([][]int{c.want, c.want, c.want}, got); diff != "" || len(batch) != 2 {
					t.Errorf("%s: %s", name, diff)
				}
			}
		}
	})
}

func TestBadInput(t *testing.T) {
	everyStructure(t, func(t *testing.T, build maker) {
		expect := func(want string, err error) {
			t.Helper()
			if err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("got the error %v, want one with %q", err, want)
			}
		}
		x, q := must(build(uniform(50, 2))), point{0, 0}
		expect("k is -1", failure(x.Nearest(q, -1)))
		expect("radius is NaN", failure(x.Within(q, math.NaN())))
		expect("radius is -1", failure(x.Within(q, -1)))
		expect("epsilon is -1", failure(x.Search(q, index.Nearest(1).Approximate(-1))))
		expect("budget is -1", failure(x.Search(q, index.Nearest(1).Budget(-1))))
		expect("no strategy 7", failure(x.Search(q, index.Nearest(1).Strategy(7))))
		for _, bad := range []float64{math.NaN(), math.Inf(1), math.Inf(-1)} {
			items := uniform(50, 2)
			items[7][1] = bad
			expect("item 7: ", failure(build(items)))
			expect("item 57: ", failure(x.InsertAll(items)))
			expect("item 3: ", x.Update(3, items[7]))
			expect("query", failure(x.Nearest(items[7], 1)))
			expect("query 7: ", failure(x.Batch(t.Context(), items, index.Nearest(1))))
			for _, err := range x.Stream(items[7], index.Nearest(1)) {
				expect("query", err)
			}
		}
		if got := ids(must(x.Within(q, 9))); len(got) != 50 || must(x.Insert(q)) != 50 {
			t.Errorf("after the errors the index has the ids %v", got)
		}
	})
}

func TestTheCallersSliceIsNeitherChangedNorKept(t *testing.T) {
	everyStructure(t, func(t *testing.T, build maker) {
		items, q := uniform(300, 2), point{0.3, 0.3}
		x := must(build(items))
		if !cmp.Equal(items, uniform(300, 2)) {
			t.Fatal("New changed the slice")
		}
		must(x.Insert(items[0]))
		want := must(must(build(append(uniform(300, 2), uniform(300, 2)[0]))).Within(q, 2))
		for i := range items {
			if x.Metric() == l2 { // which copies the rows too
				clear(items[i])
			}
			items[i] = q
		}
		if diff := cmp.Diff(want, must(x.Within(q, 2))); diff != "" {
			t.Error(diff)
		}
	})
}

func TestLongAnswersAreInOrder(t *testing.T) {
	random, items := rand.New(rand.NewPCG(1, 2)), make([]float64, 3000)
	for name, draw := range map[string]func() float64{
		"whole":        func() float64 { return float64(random.IntN(5)) },
		"few values":   func() float64 { return float64(random.IntN(5)) - 2.5 },
		"signed zeros": func() float64 { return math.Copysign(0, random.NormFloat64()) },
		"every scale":  func() float64 { return math.Ldexp(random.NormFloat64(), random.IntN(2000)-1000) },
	} {
		for i := range items {
			items[i] = draw()
		}
		x := must(index.New(items, score{}, shuffled{}))
		want := count(0, len(items), 1)
		slices.SortStableFunc(want, func(a, b int) int { return int(max(min((items[a]-items[b])*1e300*1e300, 1), -1)) })
		for _, k := range []int{30, 49, 500, math.MaxInt} {
			if got := ids(must(x.Nearest(0, k))); !slices.Equal(got, want[:min(k, len(want))]) {
				t.Errorf("%s, k = %d: the order is wrong", name, k)
			}
		}
	}
}

// Under score, an item is its own distance from any query.
type score struct{}

func (score) Distance(_, item float64) float64 { return item }
func (m score) Traits() metric.Traits[float64] {
	return metric.Traits[float64]{Owner: m, NoTriangle: true}
}

type shuffled []int

func (shuffled) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	return shuffled(rand.New(rand.NewPCG(3, 4)).Perm(sp.Len)), nil
}

func (order shuffled) Expand(s *bnb.Search, _ bnb.Node) {
	for _, item := range order {
		s.Scan(item)
	}
}

// sparseScan scans by the filter where that is sparse.
type sparseScan struct{ sparse *bool }

func (c sparseScan) Build(*bnb.Space) (bnb.Hierarchy, error) { return c, nil }

func (c sparseScan) Expand(s *bnb.Search, _ bnb.Node) {
	*c.sparse = (*engine.Search)(s).ScanIfSparse(1)
	if !*c.sparse {
		s.ScanEvery()
	}
}

func TestSparseFilters(t *testing.T) {
	var sparse bool
	const n = 10_003
	x := must(index.New(make([]float64, n), score{}, sparseScan{&sparse}))
	for _, step := range []int{1, 2, 5, 16, 1001, 5001} {
		got := ids(must(x.Search(0, index.Nearest(100).Where(func(id int) bool { return id%step == 0 }))))
		if !slices.Equal(got, count(0, min(n, 100*step), step)) || sparse != (step > 100) {
			t.Errorf("one in %d gave %d results, with sparse %v", step, len(got), sparse)
		}
	}
}

func TestCountersCountTheCalls(t *testing.T) {
	var calls atomic.Int64
	m := metric.Func(func(a, b point) float64 { calls.Add(1); return l2.Distance(a, b) })
	x := must(index.New(uniform(5000, 2), m, trees.VP{}))
	work := func(query index.Query) index.Result[point] {
		var r index.Result[point]
		calls.Store(0)
		if err := x.SearchInto(&r, point{0.5, 0.5}, query); err != nil || r.Calls != calls.Load() || r.Nodes == 0 {
			t.Fatalf("counted %+v for %d calls, with the error %v", r.Stats, calls.Load(), err)
		}
		return r
	}
	exact, rough, cut := work(index.Nearest(50)), work(index.Nearest(50).Approximate(1)), work(index.Nearest(50).Budget(20))
	if !exact.Exact || rough.Exact || cut.Exact || exact.Calls > 500 || rough.Calls >= exact.Calls || cut.Calls != 20 {
		t.Errorf("exact %v after %d calls, rough %v after %d, cut %v after %d", exact.Exact, exact.Calls, rough.Exact, rough.Calls, cut.Exact, cut.Calls)
	}
	if enough := work(index.Nearest(50).Budget(int(exact.Calls))); !enough.Exact {
		t.Error("a search that ends within its budget is not exact")
	}
	calls.Store(0)
	for hit, err := range x.Stream(point{0.5, 0.5}, index.Within(9)) {
		must(hit, err)
		break
	}
	if calls.Load() >= exact.Calls {
		t.Errorf("the first of a stream took %d calls", calls.Load())
	}
}

func TestBatchStopsWhenCancelled(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	x := must(nearby.New(uniform(100, 2), l2))
	var asked atomic.Int64
	query := index.Within(9).Where(func(int) bool { asked.Add(1); cancel(); return true })
	if _, err := x.Batch(ctx, uniform(100_000, 2), query); !errors.Is(err, context.Canceled) || asked.Load() > 100_000 {
		t.Errorf("got the error %v after %d items", err, asked.Load())
	}
}

func TestAPanicReachesTheCaller(t *testing.T) {
	var broken atomic.Bool
	m := metric.Func(func(a, b point) float64 {
		if broken.Load() {
			panic("broken")
		}
		return l2.Distance(a, b)
	})
	items := uniform(2000, 2)
	x := must(nearby.New(items, m))
	broken.Store(true)
	for name, call := range map[string]func() error{
		"Batch":  func() error { return failure(x.Batch(t.Context(), items, index.Nearest(1))) },
		"Update": func() error { return x.Update(5, items[0]) },
	} {
		func() {
			defer func() {
				if got := recover(); got != "broken" {
					t.Errorf("%s: recovered %v", name, got)
				}
			}()
			t.Errorf("%s returned %v", name, call())
		}()
	}
	broken.Store(false)
	if err := x.Delete(6); err != nil || !slices.Equal(ids(must(x.Nearest(items[5], 1))), []int{5}) {
		t.Errorf("the panic changed the index: %v", err)
	}
}
