package index_test

import (
	"errors"
	"maps"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/google/go-cmp/cmp"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/trees"
	"github.com/nearby-go/nearby/vector"
)

func TestIDs(t *testing.T) {
	x := must(nearby.New([]point{{0}, {1}, {2}}, l2))
	must(0, x.Delete(2))
	must(0, x.Update(0, point{5}))
	if first := must(x.InsertAll([]point{{3}, {4}})); first != 3 {
		t.Errorf("the first new id is %d, want 3", first)
	}
	for _, id := range []int{-1, 2, 5} {
		_, found := x.Item(id)
		if found || !errors.Is(x.Delete(id), index.ErrNotFound) || !errors.Is(x.Update(id, point{0}), index.ErrNotFound) {
			t.Errorf("id %d is not unknown", id)
		}
	}
	if failure(x.Insert(point{1, 2})) == nil || x.Update(1, point{1, 2}) == nil || x.Snapshot().Delete(1) == nil {
		t.Error("a wrong dimension or a write to a snapshot is no error")
	}
	y := must(x.WithMetric(vector.InnerProduct[float64]{}, trees.KD{}))
	want := map[int]point{0: {5}, 1: {1}, 3: {3}, 4: {4}}
	for _, z := range []*index.Index[point]{x, y} {
		if diff := cmp.Diff(want, maps.Collect(z.All())); diff != "" || z.Len() != 4 || must(z.Insert(point{0})) != 5 {
			t.Errorf("%d items: %s", z.Len(), diff)
		}
	}
	if got := ids(must(y.Nearest(point{1}, 3))); !slices.Equal(got, []int{0, 4, 3}) {
		t.Errorf("under the other metric the nearest are %v", got)
	}
}

func TestDeleteAll(t *testing.T) {
	x := must(nearby.New(uniform(500, 2), l2))
	must(x.InsertAll(uniform(10, 2))) // in the tail
	before := x.Snapshot()
	if err := x.DeleteAll([]int{3, 505, 510}); !errors.Is(err, index.ErrNotFound) || x.Len() != 510 {
		t.Errorf("an unknown id left %d items, with the error %v", x.Len(), err)
	}
	must(0, x.DeleteAll(nil))
	gone := append(count(1, 509, 2), 509, 3, 3)
	must(0, x.DeleteAll(gone))
	if !slices.Equal(x.IDs(), count(0, 510, 2)) || before.Len() != 510 || gone[len(gone)-1] != 3 {
		t.Errorf("the ids are %v, and the snapshot has %d", x.IDs(), before.Len())
	}
	proptest.Index(t, x, uniform(3, 2))
	proptest.Index(t, before, uniform(3, 2))

	must(0, x.DeleteAll(x.IDs()))
	must(x.Insert(point{1, 2, 3}))
	if got := ids(must(x.Nearest(point{0, 0, 0}, 5))); !slices.Equal(got, []int{510}) {
		t.Errorf("once emptied and given another dimension, it finds %v", got)
	}
}

func TestALargeBatchMustGoWithTheIndex(t *testing.T) {
	x := must(nearby.New(uniform(5, 2), l2))
	for _, odd := range []int{0, 300} {
		batch := uniform(400, 2)
		batch[odd] = point{1}
		_, err := x.InsertAll(batch)
		if e, ok := errors.AsType[*bnb.ItemError](err); !ok || !slices.Equal(e.Items, []int{5 + odd}) {
			t.Errorf("item %d of the batch is odd, and the error is %v", odd, err)
		}
	}
	if _, err := x.InsertAll(uniform(400, 3)); err == nil || must(x.InsertAll(uniform(400, 2))) != 5 {
		t.Errorf("a batch of another dimension gives %v, and leaves %d items", err, x.Len())
	}
}

func TestAGrowingIndexChoosesAgain(t *testing.T) { inBubble(t, growAndCompact) }

func growAndCompact(t *testing.T) {
	x, items := must(nearby.New(nil, l2)), uniform(3000, 2)
	for _, item := range items {
		must(x.Insert(item))
	}
	synctest.Wait()
	if got, want := x.Structure(), must(nearby.New(items, l2)).Structure(); got != want {
		t.Errorf("it grew into a %s, not a %s", got, want)
	}
	proptest.Index(t, x, items[:3])
	must(0, x.Compact())
	var got, want index.Result[point]
	must(0, x.SearchInto(&got, items[0], index.Nearest(5)))
	must(0, must(nearby.New(items, l2)).SearchInto(&want, items[0], index.Nearest(5)))
	if diff := cmp.Diff(want, got); diff != "" {
		t.Errorf("once compacted, it differs from a new index: %s", diff)
	}
}

func TestAWriteReturnsACounterexample(t *testing.T) {
	// A metric below 100, and the square of one beyond.
	x := must(nearby.New([]float64{1, 2}, metric.Func(func(a, b float64) float64 { return max(math.Abs(a-b), (a-b)*(a-b)/100) })))
	for i := range 1000 {
		if _, err := x.Insert(float64(100 * i)); err != nil {
			if !errors.Is(err, bnb.ErrNotMetric) || x.Len() != i+2 {
				t.Errorf("insert %d left %d items, with the error %v", i, x.Len(), err)
			}
			return
		}
	}
	t.Error("no insert failed")
}

func TestChurnKeepsMemoryAndWorkSmall(t *testing.T) {
	items, rounds := uniform(1000, 2), 200
	if testing.Short() {
		rounds = 20
	}
	heap := func() int64 {
		var stats runtime.MemStats
		runtime.GC()
		runtime.GC()
		runtime.ReadMemStats(&stats)
		return int64(stats.HeapAlloc)
	}
	inBubble(t, func(t *testing.T) {
		x, before := must(nearby.New(items, l2)), heap()
		for id := range rounds * len(items) {
			must(0, x.Delete(id))
			must(x.Insert(items[id%len(items)]))
			synctest.Wait() // for the rebuilds, but the index never gets quiet
		}
		var r index.Result[point]
		must(0, x.SearchInto(&r, point{0.5, 0.5}, index.Nearest(10)))
		if grown := heap() - before; grown > 200_000 || r.Calls > 100 || r.Nodes > 40 || x.Len() != len(items) {
			t.Errorf("%d items take %d more bytes, and a search %+v", x.Len(), grown, r.Stats)
		}
	})
}

// The writers keep an invariant that a reader of a torn state would see broken:
// pairs of items come in one write, and the first 100 ids only move.
func TestReadersSeeOneState(t *testing.T) {
	items := uniform(100, 2)
	x := must(nearby.New(items, l2))
	var writers, readers sync.WaitGroup
	var done atomic.Bool
	writers.Go(func() {
		for _, p := range uniform(400, 2) {
			must(x.InsertAll([]point{p, p}))
		}
	})
	writers.Go(func() {
		for i, p := range uniform(2000, 2) {
			must(0, x.Update(i%100, p))
		}
	})
	for range 3 {
		readers.Go(func() {
			for last := false; !last; {
				last = done.Load()
				got := ids(must(x.Within(point{0, 0}, 2)))
				if slices.Sort(got); len(got) < 100 || len(got)%2 != 0 || !slices.Equal(got, count(0, len(got), 1)) {
					t.Errorf("a search saw the ids %v", got)
					return
				}
			}
		})
	}
	writers.Wait()
	done.Store(true)
	readers.Wait()
	proptest.Index(t, x, items[:2])
}

// stalled builds only when it is let through.
type stalled struct{ entered, proceed chan struct{} }

func (b stalled) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	if sp.Len > 1 {
		b.entered <- struct{}{}
		<-b.proceed
	}
	return trees.Linear{}.Build(sp)
}

func TestASearchDoesNotWaitForARebuild(t *testing.T) {
	b := stalled{make(chan struct{}), make(chan struct{})}
	x := must(index.New([]point{{0}}, l2, b))
	var writer sync.WaitGroup
	writer.Go(func() { must(x.InsertAll(uniform(500, 1))) })
	<-b.entered
	during := len(must(x.Within(point{0}, 2)))
	close(b.proceed)
	if writer.Wait(); during != 1 || x.Len() != 501 {
		t.Errorf("%d items during the write and %d after it", during, x.Len())
	}
}

func TestAStreamKeepsItsState(t *testing.T) {
	x := must(nearby.New(uniform(200, 2), l2))
	want := ids(must(x.Within(point{0, 0}, 2)))
	var got []int
	for hit, err := range x.Stream(point{0, 0}, index.Within(2)) {
		got = append(got, must(hit, err).ID)
		must(0, x.Delete(want[len(want)-len(got)]))
		must(x.Insert(point{0, 0}))
	}
	if diff := cmp.Diff(want, got); diff != "" {
		t.Error(diff)
	}
}

func TestASearchSurvivesAPanicInAnEarlierOne(t *testing.T) {
	broken := false
	key := func(p point) point {
		if broken {
			panic("broken")
		}
		return p
	}
	x := must(nearby.New([]point{{0}}, metric.By(key, l2)))
	must(x.Insert(point{1}))
	func() {
		broken = true
		defer func() { broken = recover() == nil }()
		must(x.Nearest(point{0}, 2)) // the first search packs the tail
	}()
	if got := ids(must(x.Nearest(point{0}, 2))); !slices.Equal(got, []int{0, 1}) {
		t.Errorf("the next search finds %v", got)
	}
}
