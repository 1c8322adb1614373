package trees_test

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/trees"
)

func upTo(n int) []int {
	items := make([]int, n)
	for i := range items {
		items[i] = i
	}
	return items
}

func TestBuildsStaySmallOnDegenerateData(t *testing.T) {
	unless := func(same bool, d int) int {
		if same {
			return 0
		}
		return d
	}
	for name, distance := range map[string]func(a, b int) int{
		"three values": func(a, b int) int { return max(a%3-b%3, b%3-a%3) },
		"equidistant":  func(a, b int) int { return unless(a == b, 1) },
		"sorted":       func(a, b int) int { return max(a-b, b-a) },
		"a star":       func(a, b int) int { return unless(a == b, a+b) }, // everything is nearer to the lower pivot
	} {
		t.Run(name, func(t *testing.T) {
			n := 2000
			if !testing.Short() && (name == "three values" || name == "equidistant") {
				n = 200_000
			}
			nearest := map[int][]int{1: upTo(n), n / 2: upTo(n)}
			for q, ids := range nearest {
				slices.SortFunc(ids, func(a, b int) int { return cmp.Or(distance(q, a)-distance(q, b), a-b) })
			}
			each(t, metricTrees(0, 0), func(t *testing.T, b bnb.Builder) {
				var count atomic.Int64
				x := build(t, upTo(n), metric.Func(func(a, b int) int { count.Add(1); return distance(a, b) }), b)
				if got, most := float64(count.Load())/float64(n), 12*math.Log2(float64(n)); got > most {
					t.Errorf("the build takes %.0f calls an item, want at most %.0f", got, most)
				}
				for q, want := range nearest {
					got, err := x.Nearest(q, 40)
					if !slices.EqualFunc(got, want[:40], func(hit index.Neighbor[int], id int) bool { return hit.ID == id }) {
						t.Errorf("near %d: got %v and %v, want %v", q, got, err, want[:40])
					}
				}
			})
		})
	}
}

// sharing returns n distinct points, of which all but the last few lie at distance 0 from each other under flat.
func sharing(n, few int) [][]float64 {
	points := uniform(n, 3)
	for _, p := range points[:n-few] {
		p[0], p[1] = 0.5, 0.5
	}
	return points
}

var flat = metric.Func(func(a, b []float64) float64 { return euclid.Distance(a[:2], b[:2]) })

func TestItemsAtDistance0ThatWouldLoseATieAreNotMeasured(t *testing.T) {
	each(t, metricTrees(0, 0), func(t *testing.T, b bnb.Builder) {
		for _, few := range []int{0, 5000} {
			points := sharing(10_000, few)
			if got := calls(t, build(t, points, flat, b), points[4000:4003], index.Nearest(5)); got > 300 {
				t.Errorf("%v calls, with %d items elsewhere", got, few)
			}
		}
	})
}

// The fault lies at one item, so that the sample of triples misses it.
func TestBuildsCheckTheirTriangles(t *testing.T) {
	const odd = 1234
	m := metric.Func(func(a, b int) int {
		if a != b && (a == odd || b == odd) {
			return 1
		}
		return max(a-b, b-a)
	})
	if _, err := index.New(upTo(3000), m, trees.Linear{}); err != nil {
		t.Fatal(err)
	}
	each(t, slices.Concat(metricTrees(0, 0), metricTrees(8, -1)[1:]), func(t *testing.T, b bnb.Builder) {
		_, err := index.New(upTo(3000), m, b)
		if blamed, ok := errors.AsType[*bnb.ItemError](err); !ok || !errors.Is(err, bnb.ErrNotMetric) || !slices.Contains(blamed.Items, odd) {
			t.Errorf("got %v, want a triangle with item %d", err, odd)
		}
	})
}

func TestRefusals(t *testing.T) {
	refuses := func(m metric.Metric[float64], b bnb.Builder, want string) {
		if _, err := index.New([]float64{0, 1, 2}, m, b); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%T%+v: got %v, want an error with %q", b, b, err, want)
		}
	}
	for _, b := range metricTrees(0, 0) {
		refuses(metric.Similarity(math.Max), b, "use nearby.New, or else trees.Linear")
		refuses(metric.Func(func(a, b float64) float64 { return (a - b) * (a - b) }), b, "triangle inequality")
	}
	refuses(line, trees.VP{LeafSize: -1}, "LeafSize is -1")
	refuses(line, trees.MVP{Pivots: -1}, "Pivots is negative")
	refuses(line, trees.MVP{Rings: 1}, "Rings is 1")
	refuses(line, trees.BK{Rings: -2}, "Rings is -2")
	refuses(line, trees.GNAT{Degree: 1000}, "Degree is 1000")
	refuses(line, trees.PostOffice{Delta: math.NaN()}, "Delta is NaN")
}

func TestBuildsRepeatAndSurviveSaving(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	items, queries := uniform(1500, 3), uniform(2, 3)
	var count atomic.Int64
	m := metric.Func(func(a, b []float64) float64 { count.Add(1); return euclid.Distance(a, b) })
	for _, b := range append(metricTrees(0, 0), trees.Linear{}) {
		var files [2]bytes.Buffer
		for i, threads := range []int{1, 4} {
			runtime.GOMAXPROCS(threads)
			if err := build(t, items, m, b).Save(&files[i]); err != nil {
				t.Fatal(err)
			}
		}
		if !bytes.Equal(files[0].Bytes(), files[1].Bytes()) {
			t.Errorf("%T: the tree depends on the number of threads", b)
		}
		count.Store(0)
		x, err := index.Load(&files[0], m, b)
		if err != nil || count.Load() >= int64(len(items)) {
			t.Fatalf("%T: loading takes %d calls, and gives the error %v", b, count.Load(), err)
		}
		proptest.Index(t, x, queries)
	}
}

func TestFewCalls(t *testing.T) {
	// Clusters so tight that the shared pivots cannot see into them.
	random, clusters := rand.New(rand.NewPCG(1, 1)), uniform(10_050, 3)
	for _, p := range clusters {
		p[0], p[1], p[2] = p[0]*1e-7+float64(random.IntN(3)), p[1]*1e-7, p[2]*1e-7
	}
	inSight := uniform(10_050, 2) // but their rounding is as large as the gaps between neighbours
	for i, p := range inSight {
		p[0] += 1000 * float64(i%8)
	}
	for name, c := range map[string]struct {
		points [][]float64
		query  index.Query
		most   float64
	}{
		"4-d":                 {uniform(10_050, 4), index.Nearest(1), 20},
		"8-d":                 {uniform(10_050, 8), index.Nearest(10), 350},
		"near duplicates":     {uniform(10_050, 100), index.Within(0.05), 30},
		"tight clusters":      {clusters, index.Nearest(1), 150},
		"clusters in sight":   {inSight, index.Nearest(1), 60},
		"a filter of one id":  {uniform(10_050, 8), index.Nearest(1).Where(func(id int) bool { return id == 7 }), 1},
		"a filter of a third": {uniform(10_050, 4), index.Nearest(1).Where(func(id int) bool { return id%3 == 0 }), 20},
	} {
		x := build(t, c.points[50:], euclid, trees.Adaptive{})
		if got := calls(t, x, c.points[:50], c.query); got > c.most+1e-9 {
			t.Errorf("%s: %.1f calls, want at most %v", name, got, c.most)
		}
	}
}

// A search that postponed its candidates before it had a radius would go through the whole tree.
func TestAFilteredSearchStaysNearTheQuery(t *testing.T) {
	points, asked := uniform(20_001, 2), 0
	query := index.Nearest(5).Where(func(id int) bool { asked++; return id%64 == 0 })
	if calls(t, build(t, points[1:], euclid, trees.Adaptive{}), points[:1], query); asked > 2000 {
		t.Errorf("the filter was asked about %d items", asked)
	}
}

func TestNearDuplicatesAreFoundWhereNeighboursNeedAScan(t *testing.T) {
	points, queries := uniform(20_000, 100), uniform(50, 100)
	for i, q := range queries {
		for j := range q {
			q[j] = points[i][j] + (q[j]-0.5)/50
		}
	}
	if got := calls(t, build(t, points, euclid, trees.Adaptive{}), queries, index.Nearest(1)); got > 1000 {
		t.Errorf("%v calls", got)
	}
}

func TestTyposAreFoundInASmallDictionary(t *testing.T) {
	random, words := rand.New(rand.NewPCG(1, 1)), make([]string, 1000)
	for i := range words {
		for range 8 + random.IntN(2) {
			words[i] += string('a' + random.Int32N(20))
		}
	}
	var typos []string
	for _, word := range words[:50] {
		typos = append(typos, word[:3]+"z"+word[4:])
	}
	edits := metric.Func(func(a, b string) int { return int(strs.Levenshtein{}.Distance(a, b)) })
	x := build(t, words, edits, trees.Adaptive{})
	if got := calls(t, x, typos, index.Nearest(1)); got > 150 {
		t.Errorf("%v calls", got)
	}
	proptest.Index(t, x, typos[:3])
}

func TestManyItemsAtDistance0DoNotMakeTheTreeGiveUp(t *testing.T) {
	x := build(t, sharing(10_000, 1000), flat, trees.Adaptive{})
	if got := calls(t, x, uniform(20, 3), index.Nearest(10)); got > 100 {
		t.Errorf("%v calls", got)
	}
}

func TestHilbertExclusionSavesCalls(t *testing.T) {
	points := uniform(3050, 6)
	promising := fourPoint[[]float64]{euclid}
	each(t, metricTrees(4, -1)[5:], func(t *testing.T, b bnb.Builder) {
		with := calls(t, build(t, points[50:], promising, b), points[:50], index.Nearest(5))
		without := calls(t, build(t, points[50:], euclid, b), points[:50], index.Nearest(5))
		if with > 0.95*without {
			t.Errorf("%.0f calls with the four-point property, and %.0f without", with, without)
		}
	})
}

// The items are the n unit vectors, all √2 apart. A query is a point near the
// origin, drawn a little towards one of them. All the others are equally far
// from it, so no pivot but that one says anything, and on average a search must
// try half of the items to find it. In fact they try all, to be sure.
func TestEveryTreeNeedsLinearlyManyCallsOnASimplex(t *testing.T) {
	const n = 300
	items, queries := make([][]float64, n), make([][]float64, n)
	for i := range items {
		items[i], queries[i] = make([]float64, n), make([]float64, n)
		items[i][i], queries[i][i] = 1, 0.1
	}
	each(t, metricTrees(4, 0), func(t *testing.T, b bnb.Builder) {
		if got := calls(t, build(t, items, euclid, b), queries[:20], index.Nearest(1)); got < n/2 {
			t.Errorf("%v calls", got)
		}
	})
}

func TestAWarmSearchAllocatesNothing(t *testing.T) {
	points := uniform(2001, 10)
	for _, b := range metricTrees(0, 0) {
		x, least := build(t, points[1:], euclid, b), math.Inf(1)
		var r index.Result[[]float64]
		for range 10 { // the race detector makes pools forget at random
			least = min(least, testing.AllocsPerRun(1, func() { _ = x.SearchInto(&r, points[0], index.Nearest(10)) }))
		}
		if least > 0 {
			t.Errorf("%T: %v allocations", b, least)
		}
	}
}
