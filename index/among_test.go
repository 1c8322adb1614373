package index_test

import (
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/trees"
)

func TestAmong(t *testing.T) {
	apart := metric.Func(func(a, b int) int { return max(a-b, b-a) })
	someIDs := rapid.SliceOfN(rapid.OneOf(rapid.IntRange(0, 700), rapid.IntRange(0, 700), rapid.IntRange(-5, math.MaxInt)), 0, 300)
	rapid.Check(t, func(t *rapid.T) {
		distinct := rapid.SampledFrom([]int{7, 600}).Draw(t, "distinct")
		items := count(0, 600, 1)
		for i := range items {
			items[i] %= distinct
		}
		x := must(index.New(items, apart, trees.VP{}))
		for _, id := range rapid.SliceOfNDistinct(rapid.IntRange(0, 599), 0, 150, rapid.ID).Draw(t, "written") {
			if id%2 == 0 {
				_ = x.Delete(id)
			} else {
				_ = x.Update(id, id/2)
			}
		}
		first, second := someIDs.Draw(t, "ids"), count(0, 700, rapid.IntRange(1, 3).Draw(t, "step"))
		if rapid.Bool().Draw(t, "dense") {
			first = slices.DeleteFunc(first, func(id int) bool { return id < 0 || id > 700 })
		}
		query := index.Nearest(rapid.SampledFrom([]int{1, 10, math.MaxInt}).Draw(t, "k"))
		want := must(x.Search(3, query.Where(func(id int) bool { return slices.Contains(first, id) && slices.Contains(second, id) })))
		inSecond := func(id int) bool { return slices.Contains(second, id) }
		both := slices.DeleteFunc(slices.Clone(first), func(id int) bool { return !inSecond(id) })
		for _, among := range []index.Query{
			query.Among(both),
			query.Among(first).Among(second),
			query.Among(second).Among(first),
			query.Among(first).Where(inSecond),
			query.Where(inSecond).Among(first),
		} {
			if got := must(x.Search(3, among)); !slices.Equal(got, want) {
				t.Fatalf("got %v, want %v", got, want)
			}
		}
	})
}

func TestAmongFewMeasuresOnlyThose(t *testing.T) {
	x := must(index.New(uniform(20_000, 2), l2, trees.VP{}))
	listed := count(0, 20_000, 500)
	query := index.Nearest(5).Among(listed)
	clear(listed)
	var r index.Result[point]
	if err := x.SearchInto(&r, uniform(1, 2)[0], query); err != nil || len(r.Neighbors) != 5 || r.Calls != 40 {
		t.Errorf("%d results took %d calls, with the error %v", len(r.Neighbors), r.Calls, err)
	}
}
