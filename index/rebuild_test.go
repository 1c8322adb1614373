package index_test

import (
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"math/rand/v2"
	"reflect"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/proptest"
	"github.com/nearby-go/nearby/trees"
)

// inBubble runs a test on a clock of its own. It fails if an index still has a
// goroutine an hour after the test.
func inBubble(t *testing.T, test func(*testing.T)) {
	synctest.Test(t, func(t *testing.T) {
		defer settle()
		test(t)
	})
}

func settle() { time.Sleep(time.Hour) }

// A watched builder makes linear scans, so that a search expands one node for each part.
type watched struct {
	built  atomic.Int64          // items
	before func(items int) error // or nil
}

func (b *watched) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	if b.before != nil {
		if err := b.before(sp.Len); err != nil {
			return nil, err
		}
	}
	b.built.Add(int64(sp.Len))
	return trees.Linear{}.Build(sp)
}

// holdFrom makes the builds of so many items and more wait until release is called.
func (b *watched) holdFrom(size int) (release func()) {
	gate := make(chan struct{})
	b.before = func(items int) error {
		if items >= size {
			<-gate
		}
		return nil
	}
	return func() { close(gate) }
}

func watchedIndex(n int) (*index.Index[point], *watched) {
	b := new(watched)
	x := must(index.New(uniform(n, 2), l2, b))
	b.built.Store(0)
	return x, b
}

func countParts(x *index.Index[point]) int {
	var r index.Result[point]
	must(0, x.SearchInto(&r, point{0, 0}, index.Within(0)))
	return int(r.Nodes)
}

func checkItems(t *testing.T, x *index.Index[point], want map[int]point) {
	t.Helper()
	if !reflect.DeepEqual(maps.Collect(x.All()), want) {
		t.Fatalf("the index has %d items that differ from the %d wanted", x.Len(), len(want))
	}
	proptest.Index(t, x, uniform(1, 2))
}

func TestWritesCarryOnDuringARebuild(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		x, b := watchedIndex(6000)
		want := maps.Collect(x.All())
		release := b.holdFrom(3000)
		remove := func(ids ...int) {
			must(0, x.DeleteAll(ids))
			for _, id := range ids {
				delete(want, id)
			}
		}
		remove(count(0, 1000, 1)...) // starts the rebuild
		synctest.Wait()
		before, wantBefore := x.Snapshot(), maps.Clone(want)
		for i, item := range uniform(400, 2) {
			remove(1000 + 3*i)
			must(0, x.Update(1001+3*i, item))
			want[1001+3*i] = item
			want[must(x.Insert(item))] = item
		}
		checkItems(t, x, want)
		b.built.Store(0)
		release()
		synctest.Wait()
		if b.built.Load() < 5000 {
			t.Errorf("no rebuild was waiting")
		}
		checkItems(t, x, want)
		checkItems(t, before, wantBefore)
	})
}

func TestABurstEndsAsOnePart(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		const n = 50_000
		x, b := watchedIndex(0)
		for _, item := range uniform(n, 2) {
			must(x.Insert(item))
		}
		settle()
		if parts := countParts(x); parts != 1 || b.built.Load() > 6*n {
			t.Errorf("there are %d parts, after %d items were built", parts, b.built.Load())
		}

		b.built.Store(0)
		for _, item := range uniform(100, 2) {
			must(x.Insert(item))
		}
		settle()
		if parts := countParts(x); parts != 2 || b.built.Load() > 500 {
			t.Errorf("a few more inserts leave %d parts, after %d items were built", parts, b.built.Load())
		}
	})
}

func TestWritersSlowDownWhenRebuildsFallBehind(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		x, b := watchedIndex(0)
		b.before = func(items int) error {
			if items > 128 {
				time.Sleep(time.Duration(items) * time.Millisecond)
			}
			return nil
		}
		var slowest time.Duration
		var most int
		for i, item := range uniform(40_000, 2) {
			start := time.Now()
			must(x.Insert(item))
			slowest = max(slowest, time.Since(start))
			if i%500 == 0 {
				most = max(most, countParts(x))
			}
		}
		if slowest == 0 || slowest > 10*time.Millisecond || most > 200 {
			t.Errorf("the slowest insert took %v, and there were up to %d parts", slowest, most)
		}
	})
}

func TestALateFailureReachesOneCaller(t *testing.T) {
	errFull := errors.New("no room")
	calls := map[string]func(*index.Index[point]) error{
		"Delete":  func(x *index.Index[point]) error { return x.Delete(999) },
		"Compact": (*index.Index[point]).Compact,
	}
	for name, call := range calls {
		for _, panics := range []bool{false, true} {
			inBubble(t, func(t *testing.T) {
				x, b := watchedIndex(1000)
				var tries atomic.Int64
				b.before = func(items int) error {
					if items < 500 || tries.Add(1) > 1 {
						return nil
					}
					if panics {
						panic(errFull)
					}
					return errFull
				}
				must(0, x.DeleteAll(count(0, 200, 1)))
				want := maps.Collect(x.All())
				settle()
				checkItems(t, x, want)

				var cause any
				err := func() error {
					defer func() { cause = recover() }()
					return call(x)
				}()
				reported := errors.Is(err, errFull) && errors.Is(err, index.ErrRebuild)
				if panics {
					reported = cause == any(errFull)
				}
				if !reported {
					t.Errorf("%s returned %v and panicked with %v", name, err, cause)
				}
				checkItems(t, x, want)

				must(0, call(x))
				must(0, x.DeleteAll(count(200, 300, 1)))
				settle()
				if b.built.Load() < 699 || countParts(x) != 1 {
					t.Errorf("after %s the rebuild was not made again", name)
				}
			})
		}
	}
}

func TestABuilderThatAlwaysFailsLosesNothing(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		x, b := watchedIndex(0)
		b.before = func(items int) error {
			if items > 400 {
				return errors.New("too many")
			}
			return nil
		}
		want, refused := map[int]point{}, 0
		for _, item := range uniform(5000, 2) {
			id, err := x.Insert(item)
			switch {
			case err == nil:
				want[id] = item
			case errors.Is(err, index.ErrRebuild):
				refused++
			default:
				t.Fatal(err)
			}
			synctest.Wait()
		}
		if refused == 0 || refused > 100 || x.Compact() == nil {
			t.Errorf("%d inserts were refused", refused)
		}
		checkItems(t, x, want)
	})
}

func TestCompactWaitsButLetsWritersOn(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		x, b := watchedIndex(2000)
		release := b.holdFrom(1000)
		must(0, x.DeleteAll(count(0, 500, 1)))
		var done atomic.Bool
		go func() {
			must(0, x.Compact())
			done.Store(true)
		}()
		settle()
		must(0, x.Delete(700))
		if done.Load() {
			t.Error("Compact did not wait")
		}
		release()
		synctest.Wait()
		if _, found := x.Item(700); !done.Load() || found || x.Len() != 1499 {
			t.Errorf("Compact left %d items", x.Len())
		}
	})
}

func TestADeleteCostsSaveOneRebuild(t *testing.T) {
	x, b := watchedIndex(2000)
	must(0, x.Delete(7))
	early := x.Snapshot()
	for range 2 {
		must(0, x.WithNote(nil).Save(io.Discard))
		must(0, x.Save(io.Discard))
	}
	if b.built.Load() != 1999 {
		t.Errorf("four saves built %d items", b.built.Load())
	}
	must(0, early.Save(io.Discard))
	must(0, early.Save(io.Discard))
	if b.built.Load() != 2*1999 {
		t.Errorf("with two saves of an older snapshot, that makes %d", b.built.Load())
	}
}

func TestABacklogIsSavedAsFewParts(t *testing.T) {
	inBubble(t, func(t *testing.T) {
		x, b := watchedIndex(0)
		release := b.holdFrom(129)
		for _, item := range uniform(10_000, 2) {
			must(x.Insert(item))
		}
		behind := x.Snapshot()
		release()
		var file bytes.Buffer
		must(0, behind.Save(&file))
		loaded := must(nearby.Load(&file, l2))
		checkItems(t, loaded, maps.Collect(x.All()))
	})
}

// Each writer has ids of its own, so that the result does not depend on their order.
func TestEverythingAtOnce(t *testing.T) {
	x := must(nearby.New(nil, l2))
	models := make([]map[int]point, 3)
	var writers sync.WaitGroup
	for i := range models {
		models[i] = map[int]point{}
		writers.Go(func() { writeAtRandom(t, x, models[i], rand.New(rand.NewPCG(1, uint64(i)))) })
	}
	writers.Wait()
	want := map[int]point{}
	for _, model := range models {
		maps.Copy(want, model)
	}
	checkItems(t, x, want)
}

func writeAtRandom(t *testing.T, x *index.Index[point], model map[int]point, random *rand.Rand) {
	var own []int
	draw := func() point { return point{random.Float64(), random.Float64()} }
	insert := func(n int) {
		items := make([]point, n)
		for i := range items {
			items[i] = draw()
		}
		first := must(x.InsertAll(items))
		for i, item := range items {
			own = append(own, first+i)
			model[first+i] = item
		}
	}
	for range 2000 {
		switch step := random.IntN(200); {
		case step < 3 || len(own) < 20:
			insert(random.IntN(300))
		case step == 3:
			must(0, x.Compact())
		case step == 4:
			var file bytes.Buffer
			must(0, x.Save(&file))
			saved := maps.Collect(must(nearby.Load(&file, l2)).All())
			if slices.ContainsFunc(own, func(id int) bool { return !slices.Equal(saved[id], model[id]) }) {
				t.Error("the file lacks an item")
			}
		case step < 60:
			insert(1)
		case step < 110:
			id := own[random.IntN(len(own))]
			model[id] = draw()
			must(0, x.Update(id, model[id]))
		case step < 170:
			from := random.IntN(len(own) - 10)
			to := from + 1 + random.IntN(10)
			must(0, x.DeleteAll(own[from:to]))
			for _, id := range own[from:to] {
				delete(model, id)
			}
			own = slices.Delete(own, from, to)
		default:
			q := draw()
			want := slices.MinFunc(own, func(a, b int) int { return cmp.Compare(l2.Distance(q, model[a]), l2.Distance(q, model[b])) })
			hits := must(x.Search(q, index.Nearest(1).Where(func(id int) bool { return model[id] != nil })))
			if !slices.Equal(ids(hits), []int{want}) {
				t.Errorf("found %v, want %d", hits, want)
			}
		}
	}
}
