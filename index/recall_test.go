package index_test

import (
	"context"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/trees"
)

type tuple [12]float64

func tuples(seed uint64, n int, shift float64) []tuple {
	r := rand.New(rand.NewPCG(seed, 0))
	all := make([]tuple, n)
	for i := range all {
		for j := range all[i] {
			all[i][j] = r.Float64() + shift
		}
	}
	return all
}

func tupleGap(a, b tuple) (sum float64) {
	for i := range a {
		sum += (a[i] - b[i]) * (a[i] - b[i])
	}
	return math.Sqrt(sum)
}

// measureRecall returns the share of the neighbours found, and of the exact search's calls.
func measureRecall(t *testing.T, x *index.Index[tuple], queries []tuple, query index.Query, recall float64) (found, calls float64) {
	t.Helper()
	var exact, r index.Result[tuple]
	var all, allCalls float64
	for _, q := range queries {
		if err := errors.Join(x.SearchInto(&exact, q, query), x.SearchInto(&r, q, query.Recall(recall))); err != nil {
			t.Fatal(err)
		}
		for _, hit := range r.Neighbors {
			if hit.Distance <= exact.Neighbors[len(exact.Neighbors)-1].Distance {
				found++
			}
		}
		all += float64(len(exact.Neighbors))
		calls += float64(r.Calls)
		allCalls += float64(exact.Calls)
	}
	return found / all, calls / allCalls
}

func TestRecallUnderOwnMetric(t *testing.T) {
	if testing.Short() {
		t.Skip("calibration takes many searches")
	}
	x, err := index.New(tuples(1, 4000, 0), metric.Func(tupleGap), trees.VP{})
	if err != nil {
		t.Fatal(err)
	}
	alike, ten := tuples(2, 300, 0), index.Nearest(10)
	for _, k := range []int{1, 10} {
		if found, calls := measureRecall(t, x, alike, index.Nearest(k), 0.9); found < 0.89 || calls > 0.7 {
			t.Errorf("k = %d: a recall of 0.9 finds %v, with %v of the calls", k, found, calls)
		}
	}
	for _, shift := range []float64{0.2, 0.5, 20} {
		if found, _ := measureRecall(t, x, tuples(3, 100, shift), ten, 0.9); found < 0.89 {
			t.Errorf("queries that are %v off find %v", shift, found)
		}
	}
	if found, _ := measureRecall(t, x, alike, ten.Where(func(id int) bool { return id%4 == 0 }), 0.9); found < 0.89 {
		t.Errorf("a filter finds %v", found)
	}
}

func TestRecallWithNothingToGain(t *testing.T) {
	x, err := index.New(tuples(1, 2000, 0), metric.NonMetric(tupleGap), trees.Linear{})
	if err != nil {
		t.Fatal(err)
	}
	var r index.Result[tuple]
	if err := x.SearchInto(&r, tuple{}, index.Nearest(5).Recall(0.5)); err != nil || !r.Exact {
		t.Errorf("a scan gives Exact %v and the error %v", r.Exact, err)
	}
	for _, recall := range []float64{0, -1, 95, math.NaN()} {
		_, err := x.Search(tuple{}, index.Nearest(5).Recall(recall))
		if want := fmt.Sprintf("the recall is %v,", recall); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("the error is %v, want one with %q", err, want)
		}
	}
	for _, err := range x.Stream(tuple{}, index.Nearest(5).Recall(0.5)) {
		if err == nil {
			t.Fatal("a stream takes a recall")
		}
	}
}

func TestCancelledCalibrationIsNotKept(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	var armed atomic.Bool
	x, err := index.New(tuples(1, 2000, 0), metric.Func(func(a, b tuple) float64 {
		if armed.Load() {
			cancel()
		}
		return tupleGap(a, b)
	}), trees.VP{})
	if err != nil {
		t.Fatal(err)
	}
	armed.Store(true)
	query := index.Nearest(10).Recall(0.8)
	if _, err := x.SearchContext(ctx, tuple{}, query); !errors.Is(err, context.Canceled) {
		t.Errorf("the error is %v", err)
	}
	var r index.Result[tuple]
	if err := x.SearchInto(&r, tuple{}, query); err != nil || r.Exact {
		t.Errorf("the next search gives Exact %v and the error %v", r.Exact, err)
	}
}
