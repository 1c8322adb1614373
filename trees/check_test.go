package trees_test

import (
	"bytes"
	"context"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/trees"
)

// A record's field is NaN where it is missing.
type record [3]float64

// skipping is L1 on complete records, and no metric once a field is missing.
func skipping(a, b record) (sum float64) {
	for i := range a {
		if gap := math.Abs(a[i] - b[i]); !math.IsNaN(gap) {
			sum += gap
		}
	}
	return sum
}

func records(n int, widths record, whole bool) []record {
	all := make([]record, n)
	for i, p := range uniform(n, 3) {
		for j := range p {
			all[i][j] = p[j] * widths[j]
			if whole {
				all[i][j] = math.Floor(all[i][j])
			}
		}
	}
	return all
}

// silentlyWrong counts the queries, each lacking a field, that get neither the right answer nor a counterexample.
func silentlyWrong(t *testing.T, x *index.Index[record], items, queries []record) (wrong int) {
	for i, q := range queries {
		q[i%len(q)] = math.NaN()
		got, err := x.Nearest(q, 1)
		if blamed, ok := errors.AsType[*bnb.ItemError](err); ok && errors.Is(err, bnb.ErrNotMetric) {
			a, b := items[blamed.Items[0]], items[blamed.Items[1]]
			sides := []float64{skipping(q, a), skipping(q, b), skipping(a, b)}
			if slices.Sort(sides); sides[2] <= sides[0]+sides[1] {
				t.Fatalf("%v: but the sides are %v", err, sides)
			}
			continue
		}
		if err != nil {
			t.Fatal(err)
		}
		if slices.ContainsFunc(items, func(item record) bool { return skipping(q, item) < got[0].Distance }) {
			wrong++
		}
	}
	return wrong
}

func TestQueriesThatBreakTheAxiomsFail(t *testing.T) {
	const queries = 300
	for name, c := range map[string]struct {
		n      int
		widths record
		whole  bool
		missed int // at most
	}{
		"equal fields":   {20_000, record{1, 1, 1}, false, 0},
		"unequal fields": {20_000, record{80, 1000, 10_000}, false, 10},
		"whole numbers":  {20_000, record{100, 100, 100}, true, 0},
		"few records":    {300, record{1, 1, 1}, false, 30},
	} {
		m := metric.Func(skipping)
		if c.whole {
			m = metric.Func(func(a, b record) int { return int(skipping(a, b)) })
		}
		items := records(c.n, c.widths, c.whole)
		builders := []bnb.Builder{trees.Adaptive{}}
		if name == "equal fields" {
			builders = metricTrees(0, 0)
		}
		t.Run(name, func(t *testing.T) {
			each(t, builders, func(t *testing.T, b bnb.Builder) {
				wrong := silentlyWrong(t, build(t, items, m, b), items, records(queries, c.widths, c.whole))
				if wrong > c.missed {
					t.Errorf("%d of %d answers are wrong", wrong, queries)
				}
			})
		})
	}
}

// Without shared pivots a search meets fewer triangles, but a few queries are enough.
func TestTreesWithoutSharedPivotsCheckTheirQueries(t *testing.T) {
	items, queries := records(2000, record{1, 1, 1}, false), records(20, record{1, 1, 1}, false)
	for _, b := range []bnb.Builder{trees.VP{Pivots: -1}, trees.GNAT{Pivots: -1}, trees.PostOffice{Pivots: -1}} {
		x := build(t, items, metric.Func(skipping), b)
		if !slices.ContainsFunc(queries, func(q record) bool {
			_, err := x.Nearest(record{q[0], q[1], math.NaN()}, 5)
			return errors.Is(err, bnb.ErrNotMetric)
		}) {
			t.Errorf("%T notices nothing", b)
		}
	}
}

func TestALoadedTreeChecksItsQueriesAndNamesIDs(t *testing.T) {
	m, items := metric.Func(skipping), records(3000, record{1, 1, 1}, false)
	x := build(t, items, m, trees.Adaptive{})
	for id := range 1000 { // so that ids are not the tree's numbers
		if err := x.Delete(id); err != nil {
			t.Fatal(err)
		}
	}
	var file bytes.Buffer
	if err := x.Save(&file); err != nil {
		t.Fatal(err)
	}
	x, err := index.Load(&file, m, trees.Adaptive{})
	if err != nil {
		t.Fatal(err)
	}
	if wrong := silentlyWrong(t, x, items, records(50, record{1, 1, 1}, false)); wrong > 1 {
		t.Errorf("%d answers are wrong", wrong)
	}
}

// A build that passes may have seen none of a function's grain. Its queries come as close to the items as they can.
func TestQueriesAreNotRefusedForAGrain(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	near := func(v []float32, spread float64) []float32 {
		moved, square := make([]float64, len(v)), 0.0
		for i, x := range v {
			moved[i] = float64(x) + spread*random.NormFloat64()/math.Sqrt(float64(len(v)))
			square += moved[i] * moved[i]
		}
		unit := make([]float32, len(v))
		for i, x := range moved {
			unit[i] = float32(x / math.Sqrt(square))
		}
		return unit
	}
	dot := func(a, b []float32) (sum float32) {
		for i := range a {
			sum += float32(a[i] * b[i])
		}
		return sum
	}
	angle := func(a, b []float32) float64 {
		return math.Acos(max(-1, min(float64(dot(a, b))/math.Sqrt(float64(dot(a, a)*dot(b, b))), 1)))
	}
	squares := func(a, b []float32) float64 { return math.Sqrt(float64(max(dot(a, a)+dot(b, b)-2*dot(a, b), 0))) }
	mixed := func(a, b []float32) float64 { return angle(a, b) + 1e-3*math.Abs(float64(a[0]-b[0])) }
	built := 0
	for _, f := range []func(a, b []float32) float64{angle, squares, mixed} {
		for _, shape := range [][2]int{{40, 2}, {40, 3}, {200, 3}, {1500, 2}, {1500, 3}, {1500, 6}, {100, 32}, {1200, 32}} {
			for _, spread := range []float64{3, 0.1, 0.02, 0.005, 0.002, 0.001, 0} {
				centre := near(make([]float32, shape[1]), 1)
				items := make([][]float32, shape[0])
				for i := range items {
					items[i] = near(centre, spread)
				}
				x, err := index.New(items, metric.Func(f), trees.Adaptive{LeafSize: 8})
				if err != nil {
					continue
				}
				built++
				for i := range 60 {
					q := near(items[i%len(items)], []float64{0, 1e-4, 4e-4, 2e-3, spread, 10}[i%6])
					if _, err := x.Nearest(q, 3); err != nil {
						t.Fatalf("%v items and dimensions, spread %v: %v", shape, spread, err)
					}
				}
			}
		}
	}
	if built < 60 {
		t.Errorf("only %d builds passed", built)
	}
}

func TestCheckingQueriesCostsAMetricNoCall(t *testing.T) {
	points := uniform(3020, 3)
	for _, b := range metricTrees(0, 0) {
		var count atomic.Int64
		m := metric.Func(func(a, b []float64) float64 {
			if len(a) == 3 && len(b) == 3 {
				count.Add(1)
			}
			return euclid.Distance(a[:3], b[:3])
		})
		x := build(t, points[20:], m, b)
		count.Store(0)
		for _, q := range points[:20] {
			calls(t, x, [][]float64{append(q, 0)}, index.Nearest(10))
		}
		if count.Load() > 0 {
			t.Errorf("%T: searches measured %d pairs of items", b, count.Load())
		}
	}
}

// The tree is one leaf, and the filter admits nothing, so no distance is measured.
func TestAVeryLargeLeafStopsWithItsContext(t *testing.T) {
	x := build(t, uniform(50_000, 1), euclid, trees.VP{LeafSize: math.MaxInt, Pivots: 1})
	ctx, cancel := context.WithCancel(t.Context())
	asked := 0
	query := index.Within(1).Where(func(int) bool {
		if asked++; asked == 100 {
			cancel()
		}
		return false
	})
	if _, err := x.SearchContext(ctx, []float64{0}, query); !errors.Is(err, context.Canceled) || asked > 5000 {
		t.Errorf("got %v, after the filter was asked %d times", err, asked)
	}
}
