package nearby_test

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
	"path/filepath"
	"slices"
	"testing"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/index/join"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/sets"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/vector"
)

// withCopies replaces a share of the items by copies of the first few.
func withCopies[T any](items []T, share float64, originals int) []T {
	items, random := slices.Clone(items), rand.New(rand.NewPCG(5, 6))
	for i := originals; i < len(items); i++ {
		if random.Float64() < share {
			items[i] = items[random.IntN(originals)]
		}
	}
	return items
}

// checkCopies compares all that an index of many copies can do with brute force.
func (k kind[T]) checkCopies(t *testing.T) {
	items := withCopies(sample(1, 400, k.make), 0.5, 5)
	queries := []T{items[0], sample(2, 1, k.make)[0]}
	builders := k.builders()
	if testing.Short() {
		builders = builders[:1]
	}
	for _, b := range builders {
		x := indexOf(t, items, k.metric, b)
		proptest.Index(t, x, queries)
		checkSparseFilter(t, x, queries[0])
		checkJoins(t, x)
		proptest.Index(t, loaded(t, saved(t, x), k.metric), queries[:1])

		path := filepath.Join(t.TempDir(), "index")
		if err := x.SaveFile(path); err != nil {
			t.Fatal(err)
		}
		mapped, err := nearby.Open(path, k.metric)
		if err != nil {
			t.Fatal(err)
		}
		want, _ := x.Nearest(queries[0], 60)
		if got, err := mapped.Nearest(queries[0], 60); !sameNeighbors(got, want) {
			t.Errorf("the mapped file gives %v, %v, want %v", got, err, want)
		}
		mapped.Close()

		for id := range 20 { // the first copies among them
			if err := x.Delete(id); err != nil {
				t.Fatal(err)
			}
		}
		proptest.Index(t, x, queries[:1])
		checkSparseFilter(t, x, queries[0])
		checkJoins(t, x)
	}
}

func checkSparseFilter[T any](t *testing.T, x *index.Index[T], q T) {
	t.Helper()
	passes, items := func(id int) bool { return id%37 == 2 }, maps.Collect(x.All())
	maps.DeleteFunc(items, func(id int, _ T) bool { return !passes(id) })
	got, err := x.Search(q, index.Nearest(4).Where(passes))
	if want := byLoop(x.Metric(), items, q)[:4]; !sameNeighbors(got, want) {
		t.Errorf("%s: a sparse filter gives %v, %v; want %v", x.Structure(), got, err, want)
	}
}

// checkJoins compares Graph and Pairs with a loop.
func checkJoins[T any](t *testing.T, x *index.Index[T]) {
	t.Helper()
	const k = 3
	order := func(a, b join.Pair) int {
		return cmp.Or(a.Left-b.Left, cmp.Compare(a.Distance, b.Distance), a.Right-b.Right)
	}
	var all, graph []join.Pair
	for left, a := range x.All() {
		from := len(all)
		for right, b := range x.All() {
			if left != right {
				all = append(all, join.Pair{Left: left, Right: right, Distance: x.Metric().Distance(a, b)})
			}
		}
		slices.SortFunc(all[from:], order)
		graph = append(graph, all[from:from+k]...)
	}
	collect := func(pairs func(func(join.Pair, error) bool)) (got []join.Pair) {
		for p, err := range pairs {
			if err != nil {
				t.Fatal(err)
			}
			got = append(got, p)
		}
		slices.SortFunc(got, order)
		return got
	}
	if !slices.Equal(collect(join.Graph(t.Context(), x, index.Nearest(k))), graph) {
		t.Errorf("%s: the graph differs from a loop's", x.Structure())
	}
	radius := slices.MaxFunc(graph[:20*k], func(a, b join.Pair) int { return cmp.Compare(a.Distance, b.Distance) }).Distance / 2
	all = slices.DeleteFunc(all, func(p join.Pair) bool { return p.Left > p.Right || p.Distance > radius })
	if got := collect(join.Pairs(t.Context(), x, radius)); !slices.Equal(got, all) {
		t.Errorf("%s: %d pairs within %v differ from a loop's %d", x.Structure(), len(got), radius, len(all))
	}
}

func TestCopies(t *testing.T) {
	for _, k := range kinds {
		t.Run(k.String(), k.checkCopies)
	}
}

// A search among copies measures one of them, also where only their keys are equal.
func TestCopiesAreMeasuredOnce(t *testing.T) {
	type photo struct {
		Name  string
		Place vector.LatLon
	}
	photos := make([]photo, 5000)
	for i, place := range withCopies(sample(1, len(photos), somePlace), 0.3, 1) {
		photos[i] = photo{fmt.Sprint(i), place}
	}
	for _, inner := range []metric.Metric[vector.LatLon]{vector.Haversine{}, metric.Func(vector.Haversine{}.Distance)} {
		m := metric.By(func(p photo) vector.LatLon { return p.Place }, inner)
		x := indexOf(t, photos, m, nearby.Auto(m))
		for _, x := range []*index.Index[photo]{x, loaded(t, saved(t, x), m)} {
			var r index.Result[photo]
			if err := x.SearchInto(&r, photos[0], index.Within(0)); err != nil || len(r.Neighbors) < 1400 || r.Calls > 100 {
				t.Fatalf("%d copies took %d calls, with the error %v", len(r.Neighbors), r.Calls, err)
			}
			for _, hit := range r.Neighbors {
				if hit.Item != photos[hit.ID] {
					t.Fatalf("id %d came with %v", hit.ID, hit.Item)
				}
			}
		}
	}
}

// BenchmarkCopies builds an index and finds everyone's nearest neighbour, with a share of the items all equal.
func BenchmarkCopies(b *testing.B) {
	point := func(r *rand.Rand) []float32 { return []float32{r.Float32(), r.Float32(), r.Float32()} }
	word := func(r *rand.Rand) string { return letters(r, "a b c d e f g h i j k l", 7) }
	benchmarkCopies(b, "points", 50_000, point, vector.L2[float32]{})
	benchmarkCopies(b, "embeddings", 2000, someVector[float32](64), vector.Cosine[float32]{})
	benchmarkCopies(b, "function", 5000, point, metric.Func(vector.L2[float32]{}.Distance))
	benchmarkCopies(b, "words", 2000, word, strs.Levenshtein{})
	benchmarkCopies(b, "hashes", 2000, (*rand.Rand).Uint64, vector.Hamming64{})
	benchmarkCopies(b, "sets", 2000, func(r *rand.Rand) sets.Set[string] { return sets.Grams(word(r), 3) }, sets.Jaccard[string]{})
}

func benchmarkCopies[T any](b *testing.B, name string, small int, draw func(*rand.Rand) T, m metric.Metric[T]) {
	for _, n := range []int{small, 10 * small} {
		for _, share := range []float64{0, 0.02, 1} {
			b.Run(fmt.Sprintf("%s/n=%d/share=%v", name, n, share), func(b *testing.B) {
				items := withCopies(sample(1, n, draw), share, 1)
				for b.Loop() {
					for _, err := range join.Graph(b.Context(), indexOf(b, items, m, nearby.Auto(m)), index.Nearest(1)) {
						if err != nil {
							b.Fatal(err)
						}
					}
				}
			})
		}
	}
}
