package kd_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/index/join"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/trees"
	"github.com/nearby-go/nearby/vector"
)

// A layout puts n points in the plane, nearly all with as many neighbours as in a clean square.
type layout struct {
	name string
	// place is given a point of the unit square and its number. It returns where
	// the point goes, and how much the gaps between neighbours there have shrunk.
	place func(x, y float64, i, n int) (float64, float64)
	// shrink is the side of a square that would be as dense as the densest part.
	shrink float64
	// fits32 is set where float32 can hold the points.
	fits32 bool
}

// squares cuts the points into so many squares, on a diagonal.
func squares(count func(n int) int, apart float64) func(x, y float64, i, n int) (float64, float64) {
	return func(x, y float64, i, n int) (float64, float64) {
		side, corner := 1/math.Sqrt(float64(count(n))), apart*float64(i%count(n))
		return corner + side*x, corner + side*y
	}
}

// outliers scatters one point in so many over a far larger square.
func outliers(oneIn int, side float64) func(x, y float64, i, n int) (float64, float64) {
	return func(x, y float64, i, _ int) (float64, float64) {
		if i%oneIn == 7 {
			return side * (2*x - 1), side * (2*y - 1)
		}
		return x, y
	}
}

func eight(int) int { return 8 }

var layouts = []layout{
	{"clean", func(x, y float64, _, _ int) (float64, float64) { return x, y }, 1, true},
	{"eight squares", squares(eight, 1e7), 1, false},
	{"bursts of timestamps", squares(eight, 1e11), 1, false},
	{"squares of 40 points", squares(func(n int) int { return n / 40 }, 1e5), 1, false},
	{"squares of 300 points", squares(func(n int) int { return n / 300 }, 1e5), 1, false},
	{"squares within squares", func(x, y float64, i, _ int) (float64, float64) {
		return x/4 + 1e4*float64(i&1) + 1e9*float64(i>>1&1), y/4 + 1e6*float64(i>>2&1) + 1e11*float64(i>>3&1)
	}, 1, false},
	{"ever smaller squares", func(x, y float64, i, _ int) (float64, float64) {
		side := math.Pow(1e-7, float64(i%4))
		return side * (1 + x/2), side * (1 + y/2)
	}, 1e-21, true},
	{"a few outliers", outliers(3000, 1e12), 1, true},
	{"many outliers", outliers(50, 1e7), 1, true},
	{"sentinels", outliers(3000, 3e38), 1, true},
}

func pointsOf[F vector.Element](l layout, n int, seed uint64) [][]F {
	random := rand.New(rand.NewPCG(seed, 1))
	flat := make([]F, 2*n)
	for i := range n {
		x, y := l.place(random.Float64(), random.Float64(), i, n)
		flat[2*i], flat[2*i+1] = F(x), F(y)
	}
	return slices.Collect(slices.Chunk(flat, 2))
}

// radius gives a point of the densest part about three pairs.
func (l layout) radius(n int) float64 { return l.shrink / math.Sqrt(float64(n)) }

// A meter builds a k-d tree, and counts the distances that its joins measure.
type meter struct{ calls atomic.Int64 }

func (m *meter) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	h, err := trees.KD{}.Build(sp)
	from := sp.From
	sp.From = func(item int, use func(bnb.Probe)) {
		from(item, func(p bnb.Probe) { use(meteredProbe{p.(bnb.PointProbe), m}) })
	}
	return h, err
}

type meteredProbe struct {
	bnb.PointProbe
	*meter
}

func (p meteredProbe) Distance(item int, limit float64) float64 {
	p.calls.Add(1)
	return p.PointProbe.Distance(item, limit)
}

// work returns the mean number of nodes and distances of some searches.
func work[T any](t *testing.T, x *index.Index[T], queries []T, query index.Query) (mean float64) {
	t.Helper()
	var r index.Result[T]
	for _, q := range queries {
		if err := x.SearchInto(&r, q, query); err != nil {
			t.Fatal(err)
		}
		mean += float64(r.Nodes+r.Calls) / float64(len(queries))
	}
	return mean
}

func TestScalesKeepTheirTree(t *testing.T) {
	testScales[float64](t, layouts)
	testScales[float32](t, slices.DeleteFunc(slices.Clone(layouts), func(l layout) bool { return !l.fits32 }))
}

func testScales[F vector.Element](t *testing.T, layouts []layout) {
	const n = 12_000
	var clean []float64
	for _, l := range layouts {
		points, m := pointsOf[F](l, n, 1), new(meter)
		x, err := index.New(points, vector.L2[F]{}, m)
		if err != nil {
			t.Fatal(err)
		}
		queries := slices.Concat(points[8:108], pointsOf[F](l, n, 2)[100:200])
		costs := []float64{work(t, x, queries, index.Nearest(1)), work(t, x, queries, index.Nearest(10)), work(t, x, queries, index.Within(l.radius(n)))}
		pairs := drain(t, join.Pairs(t.Context(), x, l.radius(n)))
		if calls := int(m.calls.Swap(0)); calls > pairs+pairs/2 {
			t.Errorf("%s, %T: a join measures %d pairs to find %d", l.name, points[0], calls, pairs)
		}
		if edges := drain(t, join.Graph(t.Context(), x, index.Nearest(1))); edges != n || m.calls.Load() > 3*n {
			t.Errorf("%s, %T: a graph measures %d pairs to find %d", l.name, points[0], m.calls.Load(), edges)
		}
		if clean == nil {
			clean = costs
		}
		for i, cost := range costs {
			if cost > 3*clean[i] {
				t.Errorf("%s, %T: searches cost %.1f, and on clean points %.1f", l.name, points[0], costs, clean)
			}
		}
	}
}

func TestScalesAreSearchedExactly(t *testing.T) {
	for _, l := range layouts {
		points := pointsOf[float64](l, 900, 1)
		x, err := index.New(points, vector.L2[float64]{}, trees.KD{LeafSize: 32})
		if err != nil {
			t.Fatal(err)
		}
		proptest.Index(t, x, [][]float64{points[0], points[7], {5e6, 0.5}})
		checkGraph(t, x, points, 3)
	}
}

func TestCleanPointsStayInFloat32(t *testing.T) {
	points := pointsOf[float64](layouts[0], 20_000, 1)
	for i := range 500 {
		points[i] = points[0]
	}
	x, err := index.New(points, vector.L2[float64]{}, trees.KD{})
	if err != nil || strings.Contains(x.Structure(), "float64") {
		t.Errorf("got %s and the error %v", x.Structure(), err)
	}
}

// In float32 all the points are equally far from such a query.
func TestAFarQueryKeepsItsTree(t *testing.T) {
	const n = 40_000
	x, err := index.New(pointsOf[float32](layouts[0], n, 1), vector.L2[float32]{}, trees.KD{})
	if err != nil {
		t.Fatal(err)
	}
	for _, k := range []int{10, 300} {
		if got := work(t, x, [][]float32{{1e7, 1e7}, {-1e7, 3e6}}, index.Nearest(k)); got > float64(500+5*k) {
			t.Errorf("the nearest %d cost %v", k, got)
		}
	}
}

func TestDistinctItemsAtOnePointAreNotAllMeasured(t *testing.T) {
	points := pointsOf[float64](layouts[0], 40_000, 1)
	for _, p := range points[:len(points)/2] {
		p[0] = 0.5
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(points), func(i, j int) { points[i], points[j] = points[j], points[i] })
	x, err := index.New(points, must(vector.WeightedL2[float64]([]float64{1, 0})), trees.KD{})
	if err != nil {
		t.Fatal(err)
	}
	queries := [][]float64{{0.5, 7}}
	if got := work(t, x, queries, index.Nearest(10)); got > 1000 {
		t.Errorf("a search costs %v", got)
	}
	if !testing.Short() {
		proptest.Index(t, x, queries)
	}
}

func drain(tb testing.TB, pairs func(func(join.Pair, error) bool)) (n int) {
	for _, err := range pairs {
		if err != nil {
			tb.Fatal(err)
		}
		n++
	}
	return n
}

// BenchmarkScales times each job for one point. No layout should take more than
// three times as long as the clean one.
func BenchmarkScales(b *testing.B) {
	for _, n := range []int{50_000, 500_000} {
		for _, l := range layouts {
			b.Run(fmt.Sprint(n, "/float64/", l.name), func(b *testing.B) { benchmarkLayout[float64](b, l, n) })
			if l.fits32 {
				b.Run(fmt.Sprint(n, "/float32/", l.name), func(b *testing.B) { benchmarkLayout[float32](b, l, n) })
			}
		}
	}
}

func benchmarkLayout[F vector.Element](b *testing.B, l layout, n int) {
	points, queries := pointsOf[F](l, n, 1), pointsOf[F](l, n, 2)[:10_000]
	var x *index.Index[[]F]
	var r index.Result[[]F]
	timeJobs(b, []job{
		{"build", n, func() { x = must(index.New(points, vector.L2[F]{}, trees.KD{})) }},
		{"search", len(queries), func() {
			for _, q := range queries {
				must(0, x.SearchInto(&r, q, index.Nearest(10)))
			}
		}},
		{"join", n, func() { drain(b, join.Pairs(context.Background(), x, l.radius(n))) }},
		{"graph", n, func() { drain(b, join.Graph(context.Background(), x, index.Nearest(1))) }},
	})
}
