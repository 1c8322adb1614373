package sets

import (
	"cmp"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/bnb"
)

func invertedOf(t rapid.TB, items []Set[int]) *inverted {
	store, err := packSets(items)
	if err != nil {
		t.Fatal(err)
	}
	x, err := builder{}.Build(&bnb.Space{Len: len(items), Data: store.Data})
	if err != nil {
		t.Fatal(err)
	}
	return x.(*inverted)
}

// The join is run even where searches would be chosen.
func TestPrefixJoin(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		elements := rapid.IntRange(0, rapid.SampledFrom([]int{4, 20, 300}).Draw(t, "distinct"))
		items := rapid.SliceOfN(rapid.SliceOfN(elements, 0, 12), 1, 60).Draw(t, "sets")
		radius := rapid.SampledFrom([]float64{0, 0.1, 0.25, 0.3, 1.0 / 3, 0.5, 0.9}).Draw(t, "radius")
		var all []Set[int]
		var want []bnb.Pair
		for b, item := range items {
			all = append(all, item)
			for a := range b {
				if d := (Jaccard[int]{}).Distance(all[a], item); d <= radius {
					want = append(want, bnb.Pair{A: a, B: b, Distance: d})
				}
			}
		}

		j := planJoin(invertedOf(t, all), radius)
		j.fillBuckets()
		j.sign(rapid.IntRange(1, maxWords).Draw(t, "words"))
		var got []bnb.Pair
		for _, task := range j.tasks() {
			got = slices.AppendSeq(got, task)
		}
		got = slices.DeleteFunc(got, func(p bnb.Pair) bool { return p == bnb.Pair{} })
		slices.SortFunc(got, func(p, q bnb.Pair) int { return cmp.Or(p.B-q.B, p.A-q.A) })
		if !slices.Equal(got, want) {
			t.Fatalf("got %v, want %v", got, want)
		}
	})
}

func TestAVisitToALongBucketFindsAllAndCanBeStopped(t *testing.T) {
	items := slices.Repeat([]Set[int]{{1, 2}}, spanEntries+10)
	j := planJoin(invertedOf(t, items), 0)
	j.fillBuckets()
	j.sign(1)
	c := &comparer{prefixJoin: j, query: j.joinProbe()}
	pairs, chances := 0, 0
	c.compare(j.visits[len(j.visits)-1], func(p bnb.Pair) bool {
		if p == (bnb.Pair{}) {
			chances++
		} else {
			pairs++
		}
		return true
	})
	if pairs != len(items)-1 || chances == 0 {
		t.Errorf("%d sets gave %d pairs, and %d chances to stop", len(items), pairs, chances)
	}
}
