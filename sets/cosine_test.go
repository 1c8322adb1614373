package sets_test

import (
	"bytes"
	"math"
	"math/rand/v2"
	"reflect"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/hooks"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/sets"
)

type sparse = sets.Weighted[int]

var cosine = sets.Cosine[int]{}

// vectorOf takes each element followed by its weight.
func vectorOf(pairs ...float64) (v sparse) {
	for i := 0; i < len(pairs); i += 2 {
		v.Elements = append(v.Elements, int(pairs[i]))
		v.Weights = append(v.Weights, float32(pairs[i+1]))
	}
	return v
}

// smallVectors come in any order and with repeats. Their weights cancel, tie, vanish and dwarf each other.
var smallVectors = rapid.Custom(func(t *rapid.T) sparse {
	weight := rapid.OneOf(rapid.SampledFrom([]float32{1, 1, -1, 2, 0, 1e-7, 1e-44, -1e30}), rapid.Float32Range(-2, 4))
	elements := rapid.SliceOfN(rapid.IntRange(0, 12), 0, 8).Draw(t, "elements")
	return sparse{Elements: elements, Weights: rapid.SliceOfN(weight, len(elements), len(elements)).Draw(t, "weights")}
})

func TestCosineValues(t *testing.T) {
	for _, c := range []struct {
		item, query sparse
		want        float64
	}{
		{vectorOf(), vectorOf(), 0},
		{vectorOf(1, 0), vectorOf(2, 1, 2, -1), 0},
		{vectorOf(), vectorOf(1, 1), 1},
		{vectorOf(1, 1), vectorOf(), 1},
		{vectorOf(1, 1), vectorOf(2, 1), 1},
		{vectorOf(1, 0.1, 2, 0.7), vectorOf(2, 0.7, 1, 0.1), 0},
		{vectorOf(1, 3), vectorOf(1, -1e-40), 2},
		{vectorOf(1, 3e38), vectorOf(1, 1, 2, 1, 3, 1, 4, 1), 0.5},
		{vectorOf(1, 1), vectorOf(2, 4, 1, 1, 1, 2), 0.4},
	} {
		hits, err := build(t, []sparse{c.item}, cosine).Within(c.query, c.want)
		if d := cosine.Distance(c.query, c.item); d != c.want || err != nil || len(hits) != 1 || hits[0].Distance != d {
			t.Errorf("%v to %v: distance %v, hits %v, error %v; want %v", c.query, c.item, d, hits, err, c.want)
		}
	}
}

func TestCosineIsExact(t *testing.T) {
	proptest.Metric(t, cosine, smallVectors)
	proptest.Builder(t, nearby.Auto(cosine), cosine, smallVectors)
}

// weighed returns the TF-IDF vectors of some sets, with a share of the weights negated.
func weighed(documents []sets.Set[int], negative float64) []sparse {
	var tfidf sets.TFIDF[int]
	for _, tokens := range documents {
		tfidf.Add(tokens)
	}
	random := rand.New(rand.NewPCG(1, 1))
	vectors := make([]sparse, len(documents))
	for i, tokens := range documents {
		vectors[i] = tfidf.Weigh(tokens)
		for j := range vectors[i].Weights {
			if random.Float64() < negative {
				vectors[i].Weights[j] *= -1
			}
		}
	}
	return vectors
}

func TestCosineIndexAtSize(t *testing.T) {
	for name, items := range map[string][]sparse{
		"common elements":  weighed(documents(9000, 24, 200), 0),
		"rare elements":    weighed(documents(18000, 8, 1e9), 0),
		"negative weights": weighed(documents(3000, 40, 100), 0.4),
		"long vectors":     weighed(documents(150, 3000, 1e7), 0.1),
	} {
		t.Run(name, func(t *testing.T) {
			n := len(items) - 4
			proptest.Index(t, build(t, items[:n], cosine), append(items[n-2:], sparse{}, vectorOf(-1, 1), vectorOf(-1, 1, 0, -1)))
		})
	}
}

func TestCosineSaved(t *testing.T) {
	items := weighed(documents(1000, 20, 1e4), 0.1)
	var file bytes.Buffer
	if err := build(t, items, cosine).Save(&file); err != nil {
		t.Fatal(err)
	}
	x, err := nearby.Load(&file, cosine)
	if err != nil {
		t.Fatal(err)
	}
	for id, item := range x.All() {
		if len(item.Elements)+len(items[id].Elements) > 0 && !reflect.DeepEqual(item, items[id]) {
			t.Fatalf("vector %d came back as %v, want %v", id, item, items[id])
		}
	}
	proptest.Index(t, x, items[:5])
}

func TestCosineRefusesBadVectors(t *testing.T) {
	good := vectorOf(1, 1)
	for want, bad := range map[string]sparse{
		"the vector has 2 elements but 1 weights": {Elements: []int{1, 2}, Weights: []float32{1}},
		"the element 7 has the weight NaN":        vectorOf(7, math.NaN()),
		"the element 7 has the weight +Inf":       vectorOf(7, 3e38, 7, 3e38),
	} {
		_, err := nearby.New([]sparse{good, bad}, cosine)
		wantError(t, err, "item 1: "+want)
		_, err = build(t, []sparse{good}, cosine).Nearest(bad, 1)
		wantError(t, err, "query: "+want)
		if d := cosine.Distance(good, bad); !math.IsNaN(d) {
			t.Errorf("the distance to %v is %v", bad, d)
		}
	}
}

// The budget is shared by the parts that inserts have left, and goes to admitted items.
func TestCosineSpendsABudgetOnTheBest(t *testing.T) {
	items := weighed(documents(6000, 40, 5000), 0)
	x := build(t, items[:5000], cosine)
	hooks.Of(x).RebuildInline()
	for _, item := range items[5000:] {
		if _, err := x.Insert(item); err != nil {
			t.Fatal(err)
		}
	}
	for id := 0; id < len(items); id += 50 {
		var r index.Result[sparse]
		err := x.SearchInto(&r, items[id], index.Nearest(1).Budget(100).Where(func(id int) bool { return id%2 == 0 }))
		if err != nil || r.Calls > 100 || len(r.Neighbors) != 1 || r.Neighbors[0].Distance != 0 {
			t.Errorf("vector %d is not its own nearest after %d calls, with the error %v", id, r.Calls, err)
		}
	}
}

// So many terms would overflow a sum.
func TestCosineTakesHugeVectors(t *testing.T) {
	items := make([]sparse, 12)
	for i := range items {
		for e := range 12_000 {
			items[i].Elements = append(items[i].Elements, e+500*i)
			items[i].Weights = append(items[i].Weights, 1)
		}
	}
	proptest.Index(t, build(t, items, cosine), items[:2])
}

func TestCosineJoinAcrossBlocks(t *testing.T) {
	items := weighed(documents(17_000, 8, 1e6), 0.1)
	x := build(t, items, cosine)
	const radius = 0.4
	partners := make([]int, len(items))
	tasks, _ := hooks.Of(x).SelfJoin(radius)
	for _, task := range tasks {
		for p := range task {
			if p != (bnb.Pair{}) {
				partners[p.B]++
			}
		}
	}
	for b := len(items) - 800; b < len(items); b += 8 {
		want := 0
		for _, a := range items[:b] {
			if cosine.Distance(a, items[b]) <= radius {
				want++
			}
		}
		if partners[b] != want {
			t.Errorf("vector %d has %d earlier partners, want %d", b, partners[b], want)
		}
	}
}

func TestCosineIsExactUnderAnAmpleBudget(t *testing.T) {
	items := weighed(documents(300, 1000, 2000), 0.2)
	x := build(t, items, cosine)
	for _, q := range items[:10] {
		var r index.Result[sparse]
		err := x.SearchInto(&r, q, index.Nearest(10).Budget(len(items)))
		if want, _ := x.Nearest(q, 10); err != nil || !r.Exact || !reflect.DeepEqual(r.Neighbors, want) {
			t.Errorf("Exact is %v after %d calls, with the error %v", r.Exact, r.Calls, err)
		}
	}
}
