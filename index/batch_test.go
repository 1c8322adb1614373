package index_test

import (
	"errors"
	"math"
	"slices"
	"sync/atomic"
	"testing"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/trees"
)

func checkBatch(t *testing.T, x *index.Index[point], queries []point, query index.Query, step int) {
	t.Helper()
	answers := must(x.Batch(t.Context(), queries, query))
	for i := 0; i < len(queries); i += step {
		if want := must(x.Search(queries[i], query)); !slices.EqualFunc(answers[i], want, func(a, b index.Neighbor[point]) bool {
			return a.ID == b.ID && a.Distance == b.Distance && slices.Equal(a.Item, b.Item)
		}) {
			t.Fatalf("query %d gets %v, want %v", i, answers[i], want)
		}
	}
}

// A batch as large as this is run in another order than it was given in.
func TestALargeBatchKeepsItsOrder(t *testing.T) {
	x, queries := must(nearby.New(uniform(90_000, 3), l2)), uniform(4200, 3)
	queries[7], queries[14] = point{1e300, -1e300, 0}, point{-5, 5, 0.5}
	checkBatch(t, x, queries, index.Nearest(2), 7)
	queries[50], queries[4000] = point{1, 1, math.NaN()}, point{0}
	_, err := x.Batch(t.Context(), queries, index.Nearest(2))
	if e, ok := errors.AsType[*index.QueryError](err); !ok || e.Query != 50 {
		t.Errorf("the error is %v, want one for query 50", err)
	}
}

func TestABatchSharesASparseFilter(t *testing.T) {
	items, queries := uniform(3000, 2), uniform(60, 2)
	x := must(nearby.New(items, l2))
	if err := errors.Join(x.Delete(107), x.Update(7, queries[0]), failure(x.InsertAll(queries[:10]))); err != nil {
		t.Fatal(err)
	}
	for _, oneIn := range []int{100, 3000, 10_000} { // the last passes no id
		var asked atomic.Int64
		query := index.Nearest(5).Where(func(id int) bool { asked.Add(1); return id%oneIn == oneIn/10_000*9000+7 })
		if must(x.Batch(t.Context(), queries, query)); asked.Load() > 2*int64(len(items)) {
			t.Errorf("a filter that passes one id in %d is asked %d times", oneIn, asked.Load())
		}
		checkBatch(t, x, queries, query, 1)
		if _, err := x.Batch(t.Context(), append(queries[:60:60], point{1}), query); err == nil {
			t.Error("a query of the wrong dimension is accepted")
		}
	}
}

// A census is a builder that notes how many items it was given.
type census struct{ items *int }

func (c census) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	*c.items += sp.Len
	return trees.Linear{}.Build(sp)
}

func TestAFewQueriesDoNotIndexAllTheNewestItems(t *testing.T) {
	var built int
	x, queries := must(index.New(uniform(3000, 2), l2, census{&built})), uniform(13, 2)
	first := must(x.InsertAll(uniform(1000, 2)))
	built = 0
	if checkBatch(t, x, queries, index.Nearest(10).Where(func(id int) bool { return id >= first }), 1); built > 0 {
		t.Errorf("the batch indexes %d items", built)
	}
}
