package sets_test

import (
	"bytes"
	"cmp"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/hooks"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/sets"
)

var jaccard = sets.Jaccard[int]{}

// smallSets come in any order and with repeats, as a literal may.
var smallSets = rapid.Map(rapid.SliceOfN(rapid.IntRange(0, 20), 0, 12), func(s []int) sets.Set[int] { return s })

func build[T any](t *testing.T, items []T, m metric.Metric[T]) *index.Index[T] {
	t.Helper()
	x, err := nearby.New(items, m)
	if err != nil {
		t.Fatal(err)
	}
	return x
}

func wantError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("the error is %v, want %q", err, want)
	}
}

func TestOf(t *testing.T) {
	elements := []int{3, 1, 3, 2}
	if got := sets.Of(elements...); !slices.Equal(got, []int{1, 2, 3}) || !slices.Equal(elements, []int{3, 1, 3, 2}) {
		t.Errorf("the set is %v, and the elements are now %v", got, elements)
	}
}

func TestGrams(t *testing.T) {
	for _, c := range []struct {
		s    string
		n    int
		want []string
	}{
		{"banana", 3, []string{"ana", "ban", "nan"}},
		{"abc", 3, []string{"abc"}},
		{"ab", 3, []string{"ab"}},
		{"", 3, []string{""}},
		{"ab", math.MaxInt, []string{"ab"}},
		{"ab", math.MinInt, []string{"a", "b"}},
		{"café日", 2, []string{"af", "ca", "fé", "é日"}},
		{"a\xe9\xe8", 2, []string{"a\xe9", "\xe9\xe8"}},
	} {
		if got := sets.Grams(c.s, c.n); !slices.Equal(got, c.want) {
			t.Errorf("Grams(%q, %d) = %q, want %q", c.s, c.n, got, c.want)
		}
	}
}

func TestGramsAreTheSetOfTheRuns(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		runes, n := rapid.SliceOfN(rapid.SampledFrom([]rune("\x00aé日")), 12, 200).Draw(t, "runes"), rapid.IntRange(1, 12).Draw(t, "n")
		var runs []string
		for i := range len(runes) - n + 1 {
			runs = append(runs, string(runes[i:i+n]))
		}
		if got, want := sets.Grams(string(runes), n), sets.Of(runs...); !slices.Equal(got, want) {
			t.Fatalf("the grams are %q, want %q", got, want)
		}
	})
}

func TestJaccardValues(t *testing.T) {
	for _, c := range []struct {
		item, query sets.Set[int]
		want        float64
	}{
		{nil, sets.Of[int](), 0},
		{nil, sets.Of(1), 1},
		{sets.Of(1), nil, 1},
		{sets.Of(1, 2), sets.Of(3), 1},
		{sets.Of(1, 2, 3), sets.Of(1, 2, 3, 4), 0.25},
		{sets.Of(1, 2, 3, 4, 5, 6, 7), sets.Of(1, 2, 3, 4, 5, 6, 7, 8, 9, 10), 0.3},
		{sets.Set[int]{2, 1, 2}, sets.Set[int]{3, 3, 1, 2, 0}, 0.5},
	} {
		hits, err := build(t, []sets.Set[int]{c.item}, jaccard).Within(c.query, c.want)
		if d := jaccard.Distance(c.query, c.item); d != c.want || err != nil || len(hits) != 1 || hits[0].Distance != d {
			t.Errorf("%v to %v: distance %v, hits %v, error %v; want %v", c.query, c.item, d, hits, err, c.want)
		}
	}
}

// Every triple of subsets of five elements. In floating point the sum may round down once.
func TestJaccardTriangleInequality(t *testing.T) {
	subsets := []sets.Set[int]{nil}
	for e := range 5 {
		for _, s := range subsets {
			subsets = append(subsets, append(slices.Clone(s), e))
		}
	}
	for _, a := range subsets {
		for _, b := range subsets {
			for _, c := range subsets {
				if jaccard.Distance(a, c) > jaccard.Distance(a, b)+jaccard.Distance(b, c)+0x1p-52 {
					t.Fatalf("%v to %v is shorter by way of %v", a, c, b)
				}
			}
		}
	}
}

func TestJaccardIsExact(t *testing.T) {
	proptest.Metric(t, jaccard, smallSets)
	proptest.Builder(t, nearby.Auto(jaccard), jaccard, smallSets)
}

// documents returns sets of up to so many elements, of which the low ones are
// the most common. Many are earlier ones with a few changes.
func documents(n, size int, distinct uint64) []sets.Set[int] {
	random := rand.New(rand.NewPCG(1, distinct))
	zipf := rand.NewZipf(random, 1.01, 4, distinct)
	items := make([]sets.Set[int], n)
	for i := range items {
		var elements []int
		fresh := random.IntN(size)
		if i%2 == 1 {
			elements, fresh = slices.Clone(items[random.IntN(i)]), fresh/8
			elements = slices.DeleteFunc(elements, func(int) bool { return random.IntN(16) == 0 })
		}
		for range fresh {
			elements = append(elements, int(zipf.Uint64()))
		}
		items[i] = sets.Of(elements...)
	}
	return items
}

func TestJaccardIndexAtSize(t *testing.T) {
	for name, items := range map[string][]sets.Set[int]{
		"common elements": documents(3000, 40, 200),
		"rare elements":   documents(6000, 16, 1e9),
		"large sets":      documents(150, 3000, 1e7),
	} {
		t.Run(name, func(t *testing.T) {
			n := len(items) - 12
			proptest.MetricOn(t, jaccard, items[:min(30, n/20)])
			proptest.Index(t, build(t, items[:n], jaccard), append(items[n-4:], nil, sets.Of(-1, -2), sets.Of(-1, 0)))
		})
	}
}

func TestJaccardJoinYieldsEachPairOnce(t *testing.T) {
	for _, items := range [][]sets.Set[int]{nil, documents(700, 30, 100), documents(1100, 8, 1e9)} {
		var all []bnb.Pair
		for a := range items {
			for b := a + 1; b < len(items); b++ {
				if d := jaccard.Distance(items[a], items[b]); d < 0.9 {
					all = append(all, bnb.Pair{A: a, B: b, Distance: d})
				}
			}
		}
		x := build(t, items, jaccard)
		for _, radius := range []float64{0, 0.25, 0.5, 0.8} {
			var got []bnb.Pair
			tasks, _ := hooks.Of(x).SelfJoin(radius)
			for _, task := range tasks {
				got = slices.AppendSeq(got, task)
			}
			got = slices.DeleteFunc(got, func(p bnb.Pair) bool { return p == bnb.Pair{} })
			slices.SortFunc(got, func(p, q bnb.Pair) int { return cmp.Or(p.A-q.A, p.B-q.B) })
			want := slices.DeleteFunc(slices.Clone(all), func(p bnb.Pair) bool { return p.Distance > radius })
			if !slices.Equal(got, want) {
				t.Errorf("%d sets, radius %v: got %d pairs, want %d, or others", len(items), radius, len(got), len(want))
			}
		}
	}
}

func TestJaccardSaved(t *testing.T) {
	items := documents(1000, 20, 1e4)
	var file bytes.Buffer
	if err := build(t, items, jaccard).Save(&file); err != nil {
		t.Fatal(err)
	}
	x, err := nearby.Load(&file, jaccard)
	if err != nil {
		t.Fatal(err)
	}
	for id, item := range x.All() {
		if !slices.Equal(item, items[id]) {
			t.Fatalf("set %d came back as %v, want %v", id, item, items[id])
		}
	}
	proptest.Index(t, x, items[:5])
}

// So many sets are packed and indexed in stretches.
func TestJaccardIsTheSameOnAnyNumberOfCores(t *testing.T) {
	items := make([]sets.Set[int], 40_000)
	for i := range items {
		items[i] = sets.Set[int]{i / 9, i % 7, i % 1000, i % 5}
	}
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	var files [2]bytes.Buffer
	for i, cores := range []int{1, 3} {
		runtime.GOMAXPROCS(cores)
		x := build(t, items, jaccard)
		if err := x.Save(&files[i]); err != nil {
			t.Fatal(err)
		}
		for _, id := range []int{9, 20_000, 39_999} {
			if hits, _ := x.Within(items[id], 0); len(hits) != 1 || hits[0].ID != id || !slices.Equal(hits[0].Item, sets.Of(items[id]...)) {
				t.Errorf("on %d cores, set %d finds %v", cores, id, hits)
			}
		}
	}
	if !bytes.Equal(files[0].Bytes(), files[1].Bytes()) {
		t.Error("the saved indexes differ")
	}
}

func TestJaccardRefusesNaN(t *testing.T) {
	items := []sets.Set[float64]{sets.Of(1.0), sets.Of(2, math.NaN())}
	_, err := nearby.New(items, sets.Jaccard[float64]{})
	wantError(t, err, "item 1: the set has a NaN")
	_, err = build(t, items[:1], sets.Jaccard[float64]{}).Nearest(items[1], 1)
	wantError(t, err, "query: the set has a NaN")
	_, err = nearby.New(append(slices.Repeat(items[:1], 70_000), items[1]), sets.Jaccard[float64]{}) // in a later core's stretch
	wantError(t, err, "item 70000: the set has a NaN")
}

func TestJaccardLetsGoOfTheText(t *testing.T) {
	type tag string
	text := tag(strings.Repeat("ab", 1000))
	set, _ := build(t, []sets.Set[tag]{{text[:2]}}, sets.Jaccard[tag]{}).Item(0)
	if set[0] != "ab" || unsafe.StringData(string(set[0])) == unsafe.StringData(string(text)) {
		t.Errorf("the set is %q, want a copy of the element", set)
	}
}

func TestJaccardCopiesSets(t *testing.T) {
	items := []sets.Set[int]{sets.Of(1, 2)}
	x := build(t, items, jaccard)
	items[0][0] = 0
	if hits, _ := x.Within(sets.Of(1, 2), 0); len(hits) != 1 || !slices.Equal(hits[0].Item, []int{1, 2}) {
		t.Errorf("after an overwrite the hits are %v", hits)
	}
}

// Sets that tie are ruled out by their ids, among smaller sets as among larger ones.
func TestJaccardMeasuresFewOfManyTies(t *testing.T) {
	items := make([]sets.Set[int], 5000)
	for i := range items {
		items[i] = sets.Of(-1, -2, -3, i)
	}
	for name, items := range map[string][]sets.Set[int]{"near-copies": items, "equal": awkward(5000, 40, 1)} {
		x := build(t, items, jaccard)
		for _, q := range []sets.Set[int]{items[4000], sets.Of(-1, -2), sets.Of(-1, -2, -3, -4, 4000, 4001)} {
			var r index.Result[sets.Set[int]]
			if err := x.SearchInto(&r, q, index.Nearest(5)); err != nil || r.Calls > 10 {
				t.Errorf("%s: %v takes %d calls, with the error %v", name, q, r.Calls, err)
			}
			proptest.Index(t, x, []sets.Set[int]{q})
		}
	}
}
