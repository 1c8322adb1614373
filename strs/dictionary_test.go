package strs

import (
	"bytes"
	"cmp"
	"errors"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/index/join"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/trees"
)

// metrics has each metric with the typos that suit it.
var metrics = map[metric.Metric[string]]typos{
	Hamming{}: replaced, Levenshtein{}: shifted, Damerau{}: swapped, Indel{}: shifted,
	Normalized{}: shifted, Ratio{}: shifted, JaroWinkler{}: swapped, Prefix{}: shifted,
}

func nameOf(m metric.Metric[string]) string { return metric.TraitsOf(m).Name }

func eachMetric(t *testing.T, test func(*testing.T, typos, metric.Metric[string])) {
	for m, e := range metrics {
		t.Run(nameOf(m), func(t *testing.T) {
			t.Parallel()
			test(t, e, m)
		})
	}
}

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// texts draws strings that go together under the typos.
func texts(e typos) *rapid.Generator[string] {
	letters, shortest := []string{"a", "b", "c", "é", "語", "\xe9"}, 7
	if e != replaced {
		letters, shortest = append(letters, "\xa9", "\xc3", strings.Repeat("ab", 15)), 0
	}
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(letters), shortest, 7), func(s []string) string { return strings.Join(s, "") })
}

func TestProperties(t *testing.T) {
	eachMetric(t, func(t *testing.T, e typos, m metric.Metric[string]) {
		proptest.Metric(t, m, texts(e))
		proptest.Builder(t, builder{}, m, texts(e))
	})
}

func TestUnderEveryTree(t *testing.T) {
	eachMetric(t, func(t *testing.T, e typos, m metric.Metric[string]) {
		if metric.TraitsOf(m).NoTriangle {
			t.Skip("no tree can search it")
		}
		items, queries := mixture(e)
		for _, b := range []bnb.Builder{
			trees.VP{}, trees.MVP{}, trees.BK{}, trees.PostOffice{}, trees.GH{},
			trees.Bisector{}, trees.Bisector{Monotone: true}, trees.GNAT{}, trees.Linear{},
		} {
			proptest.Index(t, must(index.New(items[:150], m, b)), queries[len(queries)-3:])
		}
	})
}

// families returns n strings of about one length, each a few edits from an earlier one or new.
func (w writer) families(e typos, n, size, spread int) []string {
	items := make([]string, n)
	for i := range items {
		if items[i] = w.word(size); i > 0 && w.IntN(4) > 0 {
			items[i] = w.garble(items[w.IntN(i)], e, w.IntN(spread))
		}
	}
	return items
}

// Each radius has its own tables, and each pair must be found by one of few lookups.
func TestEveryRadiusFindsWhatIsJustWithinIt(t *testing.T) {
	eachMetric(t, func(t *testing.T, e typos, m metric.Metric[string]) {
		for _, c := range []struct{ alphabet, size, tables int }{{5, 3, 5}, {5, 7, 5}, {5, 8, 11}, {2, 4, 2}, {2, 7, 5}, {5, 4, 2}, {3, 20, 11}, {5, 23, 22}, {1, 70, 22}, {0, 140, 22}} {
			w := writer{rand.New(rand.NewPCG(1, 1)), alphabets[c.alphabet]}
			items := w.families(replaced, 1300, c.size, 16)
			d := build(m, items)
			tables := d.groups[len(d.groups)-1].tables
			if len(d.buckets) > 0 && int(tables) < c.tables {
				t.Fatalf("%+v has only %d tables", c, tables)
			}
			x := must(nearby.New(items, m))
			tries := 600
			if testing.Short() || tables == 0 {
				tries = 100
			}
			for range tries {
				id := w.IntN(len(items))
				q := w.garble(items[id], e, w.IntN(min(c.size/2+2, 13)))
				r := m.Distance(q, items[id])
				if !slices.ContainsFunc(must(x.Within(q, r)), func(h index.Neighbor[string]) bool { return h.ID == id }) {
					t.Fatalf("%q within %v did not find %q", q, r, items[id])
				}
			}
		}
	})
}

func build(m metric.Metric[string], items []string) *dictionary {
	store := must(metric.TraitsOf(m).Pack(items))
	return must(builder{}.Build(&bnb.Space{Len: len(items), Data: store.Data})).(*dictionary)
}

// mixture has groups with tables and without, and items longer than a scan reads.
func mixture(e typos) (items, queries []string) {
	w := writer{rand.New(rand.NewPCG(2, 2)), alphabets[2]}
	items = w.families(e, 3000, 9, 3)
	if e != replaced {
		items = slices.Concat(items, w.families(e, 60, 2, 3), w.families(e, 60, 60, 9), w.families(e, 4, minColumns+20, 40))
		queries = []string{"", "語", w.garble(items[len(items)-1], e, 30), items[len(items)-9]}
	}
	w.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	for i := range 8 {
		queries = append(queries, w.garble(items[i], e, i%4))
	}
	return items, append(queries, strings.Repeat("誤", 9))
}

func TestMixedLengthsBuiltAndLoaded(t *testing.T) {
	eachMetric(t, func(t *testing.T, e typos, m metric.Metric[string]) {
		items, queries := mixture(e)
		x := must(nearby.New(items, m))
		proptest.Index(t, x, queries)
		var file bytes.Buffer
		if err := x.Save(&file); err != nil {
			t.Fatal(err)
		}
		proptest.Index(t, must(nearby.Load(&file, m)), queries[len(queries)-4:])
	})
}

func TestJoin(t *testing.T) {
	eachMetric(t, func(t *testing.T, e typos, m metric.Metric[string]) {
		items, _ := mixture(e)
		if testing.Short() {
			items = items[:1200]
		}
		for edits, n := range map[float64]int{0: len(items), 1.5: len(items), 2: len(items), 4: 700, math.Inf(1): 60} {
			radius := edits / build(m, nil).measure.scale(9)
			x := must(nearby.New(items[:n], m))
			var got, want []join.Pair
			for pair, err := range join.Pairs(t.Context(), x, radius) {
				got = append(got, must(pair, err))
			}
			for pair, err := range join.Graph(t.Context(), x, index.Within(radius)) {
				if must(pair, err).Left < pair.Right {
					want = append(want, pair)
				}
			}
			slices.SortFunc(got, func(a, b join.Pair) int {
				return cmp.Or(a.Left-b.Left, cmp.Compare(a.Distance, b.Distance), a.Right-b.Right)
			})
			if len(want) == 0 || !slices.Equal(got, want) {
				t.Errorf("within %v: the join's %d pairs are not the searches' %d", radius, len(got), len(want))
			}
		}
	})
}

func TestASwapIsFoundAtEveryPlace(t *testing.T) {
	w := writer{rand.New(rand.NewPCG(3, 3)), alphabets[2]}
	for _, word := range []string{"abcd", strings.Repeat("abcdefg", 20)} {
		for _, others := range []int{0, 1100} {
			x := must(nearby.New(append([]string{word}, w.families(replaced, others, len(word), 4)...), Damerau{}))
			for i := 1; i < len(word); i++ {
				q := []byte(word)
				q[i-1], q[i] = q[i], q[i-1]
				if hits := must(x.Within(string(q), 1)); len(hits) == 0 || hits[0].ID != 0 || hits[0].Distance != 1 {
					t.Errorf("%s among %d others found %v", q, others, hits)
				}
			}
		}
	}
}

// A kernel for swaps once used registers that AVX2 lacks, and these reached it.
func TestASwapAmongNumbers(t *testing.T) {
	var items []string
	for n := 100; n <= 999; n++ {
		items = append(items, strconv.Itoa(n))
	}
	hits := must(must(nearby.New(items, Damerau{})).Nearest("012", 1))
	if hits[0].ID != 2 || hits[0].Distance != 1 {
		t.Errorf("found %v, want id 2 at distance 1", hits)
	}
}

func TestHammingRejectsUnequalLengths(t *testing.T) {
	_, err := nearby.New([]string{"café", "cafe", "cafés"}, Hamming{})
	if e, ok := errors.AsType[*bnb.ItemError](err); !ok || !slices.Equal(e.Items, []int{2}) || !strings.Contains(e.Error(), "5 runes") {
		t.Errorf("New: %v, want an error about item 2", err)
	}
	x := must(nearby.New([]string{"café"}, Hamming{}))
	if _, err := x.Nearest("caf", 1); err == nil || !strings.Contains(err.Error(), "query") {
		t.Errorf("Nearest: %v, want an error about the query", err)
	}
	if _, err := x.Insert("caf"); err == nil || x.Len() != 1 {
		t.Errorf("Insert: %v, and %d items", err, x.Len())
	}
	defer func() {
		if recover() == nil {
			t.Error("Distance did not panic")
		}
	}()
	Hamming{}.Distance("café", "cafés")
}

func TestTheFiltersSpareDistances(t *testing.T) {
	eachMetric(t, func(t *testing.T, e typos, m metric.Metric[string]) {
		w := writer{rand.New(rand.NewPCG(4, 4)), alphabets[2]}
		items := w.families(e, 10000, 9, 2)
		x := must(nearby.New(items, m))
		edit := 1 / build(m, nil).measure.scale(9)
		var r index.Result[string]
		for _, q := range []string{items[0], w.word(9), strings.Repeat("誤", 9)} {
			for _, query := range []index.Query{index.Within(edit), index.Within(4 * edit), index.Nearest(3)} {
				if err := x.SearchInto(&r, q, query); err != nil || r.Calls > 2000 {
					t.Errorf("%q took %d distances: %v", q, r.Calls, err)
				}
			}
		}
	})
}

func TestNoAllocations(t *testing.T) {
	for m, e := range metrics {
		items, queries := mixture(e)
		x := must(nearby.New(items, m))
		var r index.Result[string]
		// The race detector empties pools at random, so take the best of some runs.
		fewest := math.Inf(1)
		for i := 0; i < 100 && fewest > 0; i++ {
			fewest = testing.AllocsPerRun(1, func() {
				m.Distance("kätzchen", "sitzchén")
				_ = x.SearchInto(&r, queries[3], index.Nearest(5))
			})
		}
		if fewest > 0 {
			t.Errorf("%T: a distance and a search allocate %v times", m, fewest)
		}
	}
}

// Each length has so few items that they are measured when the radius first reaches it.
func TestManySmallGroups(t *testing.T) {
	w := writer{rand.New(rand.NewPCG(5, 5)), alphabets[1]}
	var items []string
	for range 400 {
		items = append(items, w.word(w.IntN(70)))
	}
	queries := []string{"", items[0], w.garble(items[1], shifted, 5), w.word(90)}
	proptest.Index(t, must(nearby.New(items, Levenshtein{})), queries)
}

// Enough items reach past minColumns to have columns there, and they begin alike.
func TestLongItems(t *testing.T) {
	eachMetric(t, func(t *testing.T, e typos, m metric.Metric[string]) {
		w := writer{rand.New(rand.NewPCG(6, 6)), alphabets[1]}
		start, items := w.word(minColumns-50), append(w.families(replaced, minReach, 130, 40), w.families(e, 8, 130, 30)...)
		for i := range items {
			items[i] = start + items[i]
		}
		if d := build(m, items); len(d.letters) == 0 && len(d.columns) <= minColumns {
			t.Fatalf("there are only %d columns", len(d.columns))
		}
		proptest.Index(t, must(nearby.New(items, m)), []string{w.garble(items[9], e, 25), w.word(minColumns + 80)})
	})
}

// A far item costs much more to measure than to reject, so the near one must come first.
func TestALongQueryFindsItsNeighbourFirst(t *testing.T) {
	w := writer{rand.New(rand.NewPCG(7, 7)), alphabets[2]}
	var items []string
	for i := range 40 {
		items = append(items, w.word(600+i))
	}
	var r index.Result[string]
	err := must(nearby.New(items, Levenshtein{})).SearchInto(&r, items[30][:605], index.Nearest(1))
	if err != nil || r.Neighbors[0].ID != 30 || r.Calls != 1 {
		t.Errorf("found item %d after %d distances: %v", r.Neighbors[0].ID, r.Calls, err)
	}
}
