package sets_test

import (
	"context"
	"errors"
	"testing"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/countdown"
	"github.com/nearby-go/nearby/internal/hooks"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/sets"
)

// wantCancelled fails unless a search that measures nothing still asks its context so many times.
func wantCancelled[T any](t *testing.T, x *index.Index[T], q T, query index.Query, looks int64) {
	t.Helper()
	before, err := x.Search(q, index.Nearest(3))
	if err != nil {
		t.Fatal(err)
	}
	if _, err := x.SearchContext(countdown.After(t.Context(), looks), q, query); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
	after, _ := x.Search(q, index.Nearest(3))
	for i := range before {
		if after[i].ID != before[i].ID {
			t.Errorf("the next search finds %v, want %v", after, before)
		}
	}
}

func TestSearchesStopWhileTheyOnlyReject(t *testing.T) {
	items := documents(3000, 40, 5000)
	var query sets.Set[int]
	for e := range 20 {
		query = append(query, e, 100+e)
	}
	wantCancelled(t, build(t, items, jaccard), query, index.Within(0.7), 15)

	vectors := make([]sparse, 100_000)
	for i := range vectors {
		vectors[i] = vectorOf(float64(i%2), 1, float64(2+i), 10)
	}
	wantCancelled(t, build(t, vectors, cosine), vectorOf(0, 1, 1, 1), index.Within(0.5), 8)
}

func TestHausdorffStopsWithinADistance(t *testing.T) {
	const points = 1000
	var calls, last int
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	m := sets.Hausdorff(metric.NonMetric(func(a, b int) int {
		calls++
		if calls == last {
			cancel()
		}
		return 1 + a + b // each point is farther than the one before, so none is done early
	}))
	track := make([]int, points)
	for i := range track {
		track[i] = i
	}
	x := build(t, [][]int{track}, m)
	last = calls + 10
	if _, err := x.SearchContext(ctx, track, index.Nearest(1)); !errors.Is(err, context.Canceled) || calls != last {
		t.Errorf("the error is %v, after %d more calls", err, calls-last)
	}
	if hits, err := x.Nearest(track, 1); err != nil || hits[0].Distance != points {
		t.Errorf("the next search finds %v, with the error %v", hits[0].Distance, err)
	}
}

func wantJoinsToStop[T any](t *testing.T, x *index.Index[T]) {
	t.Helper()
	tasks, _ := hooks.Of(x).SelfJoin(0.6)
	yields := 0
	tasks[0](func(p bnb.Pair) bool {
		yields++
		return p != bnb.Pair{}
	})
	if yields != 1 {
		t.Errorf("a task that finds nothing yields %d times, want once", yields)
	}
}

func TestJoinsStopWhileTheyFindNothing(t *testing.T) {
	items := make([]sets.Set[int], 100)
	for i := range items {
		items[i] = sets.Of(i)
	}
	wantJoinsToStop(t, build(t, items, jaccard))
	wantJoinsToStop(t, build(t, weighed(items, 0), cosine))
}
