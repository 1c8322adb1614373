package dds_test

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/dds"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/vector"
)

type (
	point  = []float64
	result = index.Result[point]
)

var (
	l2       = vector.L2[float64]{}
	l1       = vector.L1[float64]{}
	linf     = vector.LInf[float64]{}
	lopsided = vector.Sum[float64]{Term: func(dim int, a, b float64) float64 { return max(a-b, 0) * float64(1+dim%3) }}
	norms    = map[string]metric.Metric[point]{"l2": l2, "l1": l1, "linf": linf}
)

// A shape makes a random point.
type shape func(r *rand.Rand, dim int) point

func each(coordinate func(r *rand.Rand, i int) float64) shape {
	return func(r *rand.Rand, dim int) point {
		p := make(point, dim)
		for i := range p {
			p[i] = coordinate(r, i)
		}
		return p
	}
}

var uniform = each(func(r *rand.Rand, _ int) float64 { return r.Float64() })

// smooth is a random walk, so its dimensions are correlated.
func smooth(r *rand.Rand, dim int) point {
	p := make(point, dim)
	for i := range p {
		p[i] = 0.98*p[max(i-1, 0)] + r.NormFloat64()
	}
	return p
}

// moved multiplies and then shifts each point, by amounts that are drawn for it.
func (s shape) moved(draw func(r *rand.Rand) (factor, shift float64)) shape {
	return func(r *rand.Rand, dim int) point {
		p := s(r, dim)
		factor, shift := draw(r)
		for i := range p {
			p[i] = p[i]*factor + shift
		}
		return p
	}
}

func (s shape) times(factor float64) shape {
	return s.moved(func(*rand.Rand) (float64, float64) { return factor, 0 })
}

// sometimes multiplies a share of the points.
func (s shape) sometimes(share, factor float64) shape {
	return s.moved(func(r *rand.Rand) (float64, float64) {
		if r.Float64() < share {
			return factor, 0
		}
		return 1, 0
	})
}

func (s shape) draw(seed uint64, n, dim int) []point {
	r, points := rand.New(rand.NewPCG(seed, 0)), make([]point, n)
	for i := range points {
		points[i] = s(r, dim)
	}
	return points
}

// shapes are those on which the codes should keep rejecting.
var shapes = map[string]shape{
	"uniform":      uniform,
	"huge":         uniform.times(1e300),
	"tiny":         uniform.times(1e-250),
	"offset":       uniform.moved(func(*rand.Rand) (float64, float64) { return 1, 1e12 }),
	"columns":      each(func(r *rand.Rand, i int) float64 { return r.Float64() * math.Pow(10, float64(i%7)) }),
	"heavy tails":  each(func(r *rand.Rand, _ int) float64 { return r.NormFloat64() / math.Sqrt(r.ExpFloat64()) }),
	"outliers":     uniform.sometimes(0.003, 1e200),
	"mostly zero":  uniform.sometimes(0.8, 0),
	"far clusters": uniform.moved(func(r *rand.Rand) (float64, float64) { return 1, 1e5 * float64(r.IntN(2)) }),
}

func build(t testing.TB, items []point, m metric.Metric[point], scan dds.Scan) *index.Index[point] {
	t.Helper()
	x, err := index.New(items, m, scan)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

// work returns the mean distance calls and dimensions of some searches.
func work(t *testing.T, x *index.Index[point], queries []point, query index.Query) (calls, dimensions int) {
	t.Helper()
	var r result
	for _, q := range queries {
		if err := x.SearchInto(&r, q, query); err != nil {
			t.Fatal(err)
		}
		calls, dimensions = calls+int(r.Calls), dimensions+int(r.Dimensions)
	}
	return calls / len(queries), dimensions / len(queries)
}

func TestProperties(t *testing.T) {
	for name, m := range map[string]metric.Metric[point]{
		"l2": l2, "l1": l1, "linf": linf, "sum": lopsided, "product": vector.InnerProduct[float64]{},
		"l1.2": vector.Lp[float64]{P: 1.2}, "l3": vector.Lp[float64]{P: 3},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			// These have every exponent, so most sets mix sizes that differ by far.
			proptest.Builder(t, dds.Scan{}, m, rapid.SliceOfN(rapid.Float64Range(-1e150, 1e150), 9, 9))
		})
	}
	t.Run("bytes", func(t *testing.T) {
		proptest.Builder(t, dds.Scan{Threshold: 0.7}, vector.L2[uint8]{}, rapid.SliceOfN(rapid.Uint8Range(0, 3), 18, 18))
	})
}

// TestRounding gives each item's own distance back as the radius. In one or two
// dimensions the errors of the codes line up, so the bounds have nothing to spare.
func TestRounding(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		name := rapid.SampledFrom([]string{"l2", "l1", "linf"}).Draw(t, "norm")
		size := rapid.SampledFrom([]float64{5e-324 * 300, 1e-310, 1e-40, 1, 1e40, 1e300}).Draw(t, "size")
		away := rapid.SampledFrom([]float64{1e-9, 1, 3, 1e3, 1e6}).Draw(t, "away")
		seed, dim := rapid.Uint64().Draw(t, "seed"), rapid.SampledFrom([]int{1, 2, 11}).Draw(t, "dim")
		items, q := uniform.times(size).sometimes(0.1, away).draw(seed, 300, dim), uniform.times(size*away).draw(seed+1, 1, dim)[0]
		m := norms[name]
		x, err := index.New(items, m, dds.Scan{})
		if err != nil {
			t.Fatal(err)
		}
		nearest := slices.MinFunc(items, func(a, b point) int { return cmp.Compare(m.Distance(q, a), m.Distance(q, b)) })
		if hits, err := x.Within(q, m.Distance(q, nearest)); err != nil || len(hits) == 0 { // it is on the side of a box
			t.Fatalf("the least distance as a radius gives %v and the error %v", hits, err)
		}
		for id := 0; id < len(items); id += 3 {
			only := index.Within(m.Distance(q, items[id])).Where(func(other int) bool { return other == id })
			if hits, err := x.Search(q, only); err != nil || len(hits) != 1 {
				t.Fatalf("item %d at its own distance gives %v and the error %v", id, hits, err)
			}
		}
	})
}

func TestShapes(t *testing.T) {
	const n, dim = 3000, 21
	for name, shape := range shapes {
		for norm, m := range norms {
			t.Run(name+" "+norm, func(t *testing.T) {
				t.Parallel()
				x, queries := build(t, shape.draw(1, n, dim), m, dds.Scan{}), shape.draw(2, 20, dim)
				if calls, _ := work(t, x, queries, index.Nearest(5)); calls > n/15 {
					t.Errorf("a query measures %d of %d items", calls, n)
				}
				if !testing.Short() {
					checkBatch(t, x, queries[:3])
					proptest.Index(t, x, append(queries[:1], uniform.times(-1e305).draw(3, 1, dim)...))
				}
			})
		}
	}
}

// Under the inner product, one long item makes every query a far one.
func TestFarQueries(t *testing.T) {
	const n, dim = 2000, 70
	items, queries := append(normal.draw(1, n, dim), normal.times(100).draw(2, 1, dim)...), normal.times(1000).draw(3, 4, dim)
	for name, m := range map[string]metric.Metric[point]{"l2": l2, "product": vector.InnerProduct[float64]{}} {
		x := build(t, items, m, dds.Scan{})
		if calls, _ := work(t, reload(t, x), queries, index.Nearest(5)); calls > n/15 {
			t.Errorf("%s: a query measures %d of %d items", name, calls, n)
		}
		checkBatch(t, reload(t, x), queries)
	}
}

// All but one of this far query's coordinates round to 0, and the errors line up with one item.
func TestFarQueryRounding(t *testing.T) {
	const n, dim = 2000, 70
	ones, q := slices.Repeat(point{1}, dim), slices.Repeat(point{4.9}, dim)
	q[0] = 1270
	items := append(each(func(r *rand.Rand, _ int) float64 { return float64(2*r.IntN(2) - 1) }).draw(1, n, dim), ones)
	if hits, err := build(t, items, l2, dds.Scan{}).Within(q, l2.Distance(q, ones)); err != nil || len(hits) != 1 || hits[0].ID != n {
		t.Errorf("the nearest item's distance as a radius gives %v and the error %v", hits, err)
	}
}

// The largest coordinates differ by more than a float64 holds.
func TestBothEnds(t *testing.T) {
	items := uniform.moved(func(r *rand.Rand) (float64, float64) { return 1e300, 1.7e308 * float64(2*r.IntN(2)-1) }).draw(1, 600, 3)
	for name, m := range norms {
		x := build(t, items, m, dds.Scan{})
		for _, id := range []int{0, 1, 2, 3, 599} {
			hits, err := x.Within(items[id], 1e290)
			// The other end may be measured, and is then too far for a distance.
			if err != nil && !strings.Contains(err.Error(), "not a finite number") || err == nil && (len(hits) != 1 || hits[0].ID != id) {
				t.Errorf("%s: item %d finds %v, with the error %v", name, id, hits, err)
			}
		}
	}
}

func TestProjections(t *testing.T) {
	const n, dim = 4200, 500
	items, queries := shape(smooth).sometimes(0.001, 1e9).draw(1, n, dim), shape(smooth).draw(2, 9, dim)
	for want, m := range map[string]metric.Metric[point]{"principal axes": l2, "groups of dimensions": l1} {
		t.Run(want, func(t *testing.T) {
			t.Parallel()
			x := build(t, items, m, dds.Scan{})
			if got := x.Structure(); !strings.Contains(got, want) {
				t.Errorf("the structure is %q", got)
			}
			if calls, dimensions := work(t, x, queries, index.Nearest(5)); calls > n/20 || dimensions > n*dim/2 {
				t.Errorf("a query measures %d items and reads %d dimensions of each", calls, dimensions/n)
			}
			if checkBatch(t, x, queries); !testing.Short() {
				proptest.Index(t, reload(t, x), items[5:6])
			}
		})
	}
}

// checkBatch compares a batch that fills several tiles with brute force.
func checkBatch(t *testing.T, x *index.Index[point], queries []point) {
	t.Helper()
	answers, err := x.Batch(t.Context(), slices.Repeat(queries, 2*runtime.GOMAXPROCS(0)), index.Nearest(3))
	if err != nil {
		t.Fatal(err)
	}
	for i, q := range queries {
		var want []float64
		for _, item := range x.All() {
			want = append(want, x.Metric().Distance(q, item))
		}
		slices.Sort(want)
		for j := i; j < len(answers); j += len(queries) {
			if !slices.EqualFunc(answers[j], want[:3], func(n index.Neighbor[point], d float64) bool { return n.Distance == d }) {
				t.Fatalf("query %d finds %v, want the distances %v", j, answers[j], want[:3])
			}
		}
	}
}

func reload(t *testing.T, x *index.Index[point]) *index.Index[point] {
	t.Helper()
	var file bytes.Buffer
	if err := x.Save(&file); err != nil {
		t.Fatal(err)
	}
	loaded, err := index.Load(&file, x.Metric(), dds.Scan{})
	if err != nil {
		t.Fatal(err)
	}
	return loaded
}

func TestThresholdSteers(t *testing.T) {
	if testing.Short() {
		t.Skip("the prediction takes many items to settle")
	}
	const n, dim = 12_000, 64
	fading := each(func(r *rand.Rand, i int) float64 { return r.Float64() / float64(40+i) })
	items, queries := fading.draw(1, n, dim), fading.draw(2, 3, dim)
	squares := vector.Sum[float64]{Term: func(_ int, a, b float64) float64 { return (a - b) * (a - b) }}
	for name, m := range map[string]metric.Metric[point]{"codes": l2, "plain": squares} {
		read := map[float64]int{}
		for _, threshold := range []float64{0, 0.01, 0.7, 1} {
			x := build(t, items, m, dds.Scan{Threshold: threshold})
			calls, dimensions := work(t, x, queries, index.Nearest(1))
			read[threshold] = dimensions
			checkBatch(t, x, queries)
			if name == "plain" && threshold == 0.7 && (calls < n/5 || calls > 2*n/5) {
				t.Errorf("at a threshold of 0.7, the prediction fails for %d of %d items", calls, n)
			}
		}
		// A threshold of 1 reads everything at first. Among plain coordinates, too low a one starts again too often.
		plainWrong := read[0.7] >= read[0.01] || read[1] != n*dim || read[0] > read[0.7]*11/10
		if max(read[0], read[0.7]) >= read[1] || name == "plain" && plainWrong || name == "codes" && read[0.01] >= read[0.7] {
			t.Errorf("%s: the dimensions read at each threshold are %v", name, read)
		}
	}
}

func TestApproximateSearch(t *testing.T) {
	const k = 10
	x, queries := build(t, uniform.draw(1, 10_000, 40), l2, dds.Scan{}), uniform.draw(2, 10, 40)
	calls, dimensions := work(t, x, queries, index.Nearest(k))
	for _, c := range []struct {
		query              index.Query
		dimensions, recall int // in percent
		exact              bool
	}{
		{index.Nearest(k).Approximate(0.5), 92, 60, false},
		{index.Nearest(k).Budget(k + 2), 35, 50, false},
		{index.Nearest(k).Budget(30), 90, 90, false}, // enough calls, but not enough leaves
		{index.Nearest(k).Budget(70), 110, 100, true},
	} {
		if less, read := work(t, x, queries, c.query); less > calls || 100*read > c.dimensions*dimensions {
			t.Errorf("%v takes %d calls and %d dimensions, against %d and %d", c.query, less, read, calls, dimensions)
		}
		var r result
		found := 0
		for _, q := range queries {
			exact, _ := x.Nearest(q, k)
			if err := x.SearchInto(&r, q, c.query); err != nil || r.Exact != c.exact {
				t.Errorf("%v gives Exact %v and the error %v", c.query, r.Exact, err)
			}
			for _, hit := range r.Neighbors {
				if hit.Distance <= exact[k-1].Distance {
					found++
				}
			}
		}
		if 100*found < c.recall*len(queries)*k {
			t.Errorf("%v finds %d of %d neighbours", c.query, found, len(queries)*k)
		}
	}
}

// Every corner of a cube is as far from its centre, so the scan soon stops ranking them.
func TestAllTie(t *testing.T) {
	const n, dim = 9000, 24
	items := each(func(r *rand.Rand, _ int) float64 { return float64(r.IntN(2)) }).draw(1, n, dim)
	items[n/2][0] = 1e-9 // nearer, by less than the codes can tell
	for name, m := range map[string]metric.Metric[point]{"l2": l2, "l1": l1} {
		hits, err := build(t, items, m, dds.Scan{}).Nearest(slices.Repeat(point{0.5}, dim), 3)
		if err != nil || len(hits) != 3 || hits[0].ID != n/2 || hits[1].ID != 0 || hits[2].ID != 1 {
			t.Errorf("%s finds %v, with the error %v", name, hits, err)
		}
	}
}

func TestRepeatable(t *testing.T) {
	items := shape(smooth).draw(1, 20_000, 17)
	var files [2]bytes.Buffer
	for i := range files {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1 + 2*i))
		if err := build(t, items, l2, dds.Scan{}).Save(&files[i]); err != nil {
			t.Fatal(err)
		}
	}
	if !bytes.Equal(files[0].Bytes(), files[1].Bytes()) {
		t.Error("one core and three build different indexes")
	}
}

func TestErrors(t *testing.T) {
	items := uniform.draw(1, 40, 3)
	signed := vector.Sum[float64]{Term: func(_ int, a, b float64) float64 { return a - b }}
	for _, c := range []struct {
		m    metric.Metric[point]
		scan dds.Scan
		want string
	}{
		{l2, dds.Scan{Threshold: 1.5}, "threshold is 1.5"},
		{l2, dds.Scan{Threshold: -1}, "threshold is -1"},
		{l2, dds.Scan{Threshold: math.NaN()}, "threshold is NaN"},
		{metric.Func(l2.Distance), dds.Scan{}, "decomposes over dimensions"},
		{vector.Sum[float64]{}, dds.Scan{}, "needs a Term"},
		{signed, dds.Scan{}, "term in dimension"},
	} {
		if _, err := index.New(items, c.m, c.scan); !strings.Contains(fmt.Sprint(err), c.want) {
			t.Errorf("the error is %v, want one with %q", err, c.want)
		}
	}

	belowZero := vector.Sum[float64]{Term: func(_ int, a, b float64) float64 { return a * b }}
	if _, err := build(t, items, belowZero, dds.Scan{}).Nearest(point{-1, 0, 0}, 1); !strings.Contains(fmt.Sprint(err), "the term in dimension 0, for -1 and") {
		t.Errorf("a query that makes a term negative gives the error %v", err)
	}
}
