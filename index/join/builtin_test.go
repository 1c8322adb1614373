package join

import (
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/sets"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/vector"
)

func TestBuiltInMetrics(t *testing.T) {
	random := rand.New(rand.NewPCG(9, 10))
	word := func() string {
		letters := make([]byte, 4+random.IntN(3))
		for i := range letters {
			letters[i] = "abcde"[random.IntN(5)]
		}
		return string(letters)
	}
	hash := func() uint64 {
		return random.Uint64N(300)*0x9e3779b97f4a7c15 ^ 1<<random.IntN(64) ^ random.Uint64N(8)
	}
	t.Run("words", func(t *testing.T) { checkBuiltIn(t, strs.Levenshtein{}, 1, size(2000), word) })
	t.Run("hashes", func(t *testing.T) { checkBuiltIn(t, vector.Hamming64{}, 3, size(100_000), hash) })
	t.Run("sets", func(t *testing.T) {
		checkBuiltIn(t, sets.Jaccard[string]{}, 0.3, size(2000), func() sets.Set[string] { return sets.Grams(word(), 2) })
	})
	t.Run("cosine", func(t *testing.T) {
		checkBuiltIn(t, vector.Cosine[float32]{}, 1e-3, size(2000), vectors[float32](3, random.NormFloat64))
	})
}

// checkBuiltIn joins an index that has seen writes, and then adds many copies of one item.
func checkBuiltIn[T any](t *testing.T, m metric.Metric[T], radius float64, copies int, item func() T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1))
	items := make([]T, max(size(1100), 400))
	for i := range items {
		items[i] = item()
	}
	x := must(nearby.New(items, m))
	for id := range 40 {
		must(0, x.Delete(7*id+1))
		must(0, x.Update(7*id+2, item()))
		must(x.Insert(item()))
	}
	pairs := Pairs(t.Context(), x, radius) // of the structure as it is now, whatever is being rebuilt
	got := must(collect(pairs))
	runtime.GOMAXPROCS(3)
	same(t, must(collect(pairs)), got)
	want := everyPair(x, x, math.MaxInt, func(p Pair) bool { return p.Left < p.Right && p.Distance <= radius })
	if len(want) == 0 {
		t.Fatal("the items have no pairs")
	}
	slices.SortFunc(got, byIDs)
	slices.SortFunc(want, byIDs)
	same(t, got, want)

	first := must(x.Insert(items[0]))
	groups := components(x, radius) // the first has item 0 and its copy
	must(x.InsertAll(slices.Repeat(items[:1], copies)))
	for i := range copies {
		groups[0] = append(groups[0], first+1+i)
	}
	same(t, texts(must(collect(Groups(t.Context(), x, radius)))), texts(groups))
}
