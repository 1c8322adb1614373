package join

import (
	"context"
	"errors"
	"iter"
	"math"
	"reflect"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/trees"
)

// A call starts one of the joins. Its results are untyped.
type call func(context.Context, *index.Index[point], ...Option) iter.Seq2[any, error]

func untyped[V any](seq iter.Seq2[V, error]) iter.Seq2[any, error] {
	return func(yield func(any, error) bool) { seq(func(v V, err error) bool { return yield(v, err) }) }
}

var calls = map[string]call{
	"Between": func(ctx context.Context, x *index.Index[point], o ...Option) iter.Seq2[any, error] {
		return untyped(Between(ctx, x, x, index.Within(4), o...))
	},
	"Graph": func(ctx context.Context, x *index.Index[point], o ...Option) iter.Seq2[any, error] {
		return untyped(Graph(ctx, x, index.Nearest(3), o...))
	},
	"Pairs": func(ctx context.Context, x *index.Index[point], o ...Option) iter.Seq2[any, error] {
		return untyped(Pairs(ctx, x, 4, o...))
	},
	"ClosestPairs": func(ctx context.Context, x *index.Index[point], o ...Option) iter.Seq2[any, error] {
		return untyped(ClosestPairs(ctx, x, 9, o...))
	},
	"Groups": func(ctx context.Context, x *index.Index[point], o ...Option) iter.Seq2[any, error] {
		return untyped(Groups(ctx, x, 0.5, o...))
	},
}

// eachJoin runs a test in a bubble, which fails if a goroutine is left behind.
// Every distance passes through the hook, if one is set.
func eachJoin(t *testing.T, test func(t *testing.T, join call, x *index.Index[point], hook *func(float64) float64)) {
	restoreLimits(t)
	limits.block, limits.hits, limits.quota = 8, 64, 8
	for name, join := range calls {
		for _, b := range []bnb.Builder{trees.VP{}, pairwise{}} {
			t.Run(name, func(t *testing.T) {
				synctest.Test(t, func(t *testing.T) {
					hook := func(d float64) float64 { return d }
					x := must(index.New(scatter(300, 10, origin), metric.Func(func(a, b point) float64 { return hook(euclid(a, b)) }), b))
					test(t, join, x, &hook)
				})
			})
		}
	}
}

func TestOrderDependsOnNeitherCoresNorLaterWrites(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(0))
	eachJoin(t, func(t *testing.T, join call, x *index.Index[point], _ *func(float64) float64) {
		results := join(t.Context(), x)
		runtime.GOMAXPROCS(1)
		want := must(collect(results))
		must(x.InsertAll(scatter(50, 0, origin)))
		runtime.GOMAXPROCS(5)
		if got := must(collect(results)); len(want) == 0 || !reflect.DeepEqual(got, want) {
			t.Errorf("the %d results differ from the %d before", len(got), len(want))
		}
	})
}

func TestProgressRisesToOne(t *testing.T) {
	eachJoin(t, func(t *testing.T, join call, x *index.Index[point], _ *func(float64) float64) {
		var seen []float64
		must(collect(join(t.Context(), x, Progress(func(done float64) { seen = append(seen, done) }))))
		if len(seen) < 2 || !slices.IsSorted(seen) || seen[0] < 0 || seen[len(seen)-1] != 1 {
			t.Errorf("progress went %v", seen)
		}
	})
}

func TestLeavingTheLoopEndsTheWork(t *testing.T) {
	eachJoin(t, func(t *testing.T, join call, x *index.Index[point], hook *func(float64) float64) {
		for result, err := range join(t.Context(), x) {
			must(result, err)
			break
		}
		*hook = func(d float64) float64 { t.Error("a distance was measured after the loop"); return d }
		synctest.Wait()
	})
}

func TestCancelling(t *testing.T) {
	defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(2))
	eachJoin(t, func(t *testing.T, join call, x *index.Index[point], hook *func(float64) float64) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var measured atomic.Int64
		*hook = func(d float64) float64 { measured.Add(1); cancel(); return d }
		if _, err := collect(join(ctx, x)); !errors.Is(err, context.Canceled) || measured.Load() > 3000 {
			t.Errorf("got %v after %d distances", err, measured.Load())
		}
	})
}

func TestCancellingInTheLoopEndsTheResults(t *testing.T) {
	eachJoin(t, func(t *testing.T, join call, x *index.Index[point], _ *func(float64) float64) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		var errs []error
		for _, err := range join(ctx, x) {
			errs = append(errs, err)
			cancel()
		}
		same(t, errs, []error{nil, context.Canceled})
	})
}

func TestAPanicReachesTheCaller(t *testing.T) {
	eachJoin(t, func(t *testing.T, join call, x *index.Index[point], hook *func(float64) float64) {
		*hook = func(d float64) float64 {
			if d > 0 {
				panic("boom")
			}
			return d
		}
		defer func() {
			if got := recover(); got != "boom" {
				t.Errorf("recovered %v", got)
			}
		}()
		must(collect(join(t.Context(), x)))
	})
}

func failure[V any](_ V, err error) error { return err }

func TestBadInput(t *testing.T) {
	ctx, empty := t.Context(), plane(nil)
	x := must(index.New(scatter(9, 1, origin), metric.Func(euclid), pairwise{}))
	holed := must(index.New([]point{{0, 0}, {1, 0}, {3, 0}}, metric.NonMetric(func(a, b point) float64 { return -1 / (a.x + 2 - b.x) }), trees.Linear{}))
	if err := holed.Delete(0); err != nil {
		t.Fatal(err)
	}
	for _, c := range []struct {
		want string
		err  error
	}{
		{"k is -1", failure(collect(Between(ctx, empty, empty, index.Nearest(-1))))},
		{"k is -1", failure(collect(Graph(ctx, x, index.Nearest(-1))))},
		{"radius is NaN", failure(collect(Pairs(ctx, x, math.NaN())))},
		{"radius is -1", failure(collect(Groups(ctx, x, -1)))},
		{"pairs is -1", failure(collect(Closest(ctx, x, x, -1)))},
		{"k is 0", failure(NewReverse(ctx, x, x, 0))},
		{"from item 1: item 2: its distance from the query is -Inf", failure(collect(Pairs(ctx, holed, 1)))},
		{"id 0: no such item", failure(holed.Subset([]int{1, 0}))},
	} {
		if c.err == nil || !strings.Contains(c.err.Error(), c.want) {
			t.Errorf("got the error %v, want %q", c.err, c.want)
		}
	}
}
