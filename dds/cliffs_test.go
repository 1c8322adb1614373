package dds_test

import (
	"context"
	"fmt"
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"github.com/nearby-go/nearby/dds"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/countdown"
	"github.com/nearby-go/nearby/internal/drive"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/metric"
)

// clusters returns unit cubes whose corners lie at random within a span.
func clusters(count int, span float64) shape {
	return func(r *rand.Rand, dim int) point {
		corner := uniform(rand.New(rand.NewPCG(r.Uint64N(uint64(count)), 1)), dim)
		p := uniform(r, dim)
		for i := range p {
			p[i] += span * corner[i]
		}
		return p
	}
}

// BenchmarkClusters should find no span more than three times as slow as 0, which is one cube.
func BenchmarkClusters(b *testing.B) {
	for _, n := range []int{10_000, 100_000} {
		for _, count := range []int{2, 8, 100} {
			for _, span := range []float64{0, 1e3, 1e7, 1e12} {
				b.Run(fmt.Sprintf("n=%d/clusters=%d/span=%g", n, count, span), func(b *testing.B) {
					cubes := clusters(count, span)
					timeSearches(b, build(b, cubes.draw(1, n, 40), l2, dds.Scan{}), cubes.draw(2, 200, 40), index.Nearest(10))
				})
			}
		}
	}
}

func timeSearches(b *testing.B, x *index.Index[point], queries []point, query index.Query) {
	var r result
	calls := int64(0)
	for i := 0; b.Loop(); i++ {
		if err := x.SearchInto(&r, queries[i%len(queries)], query); err != nil {
			b.Fatal(err)
		}
		calls += r.Calls
	}
	b.ReportMetric(float64(calls)/float64(b.N), "calls/op")
}

func TestTightClustersFarApart(t *testing.T) {
	const n, dim = 6000, 24
	for _, span := range []float64{1e3, 1e7, 1e11} {
		for name, m := range norms {
			cubes := clusters(2, span)
			x := build(t, cubes.draw(1, n, dim), m, dds.Scan{})
			queries := cubes.draw(2, 8, dim)
			if calls, _ := work(t, x, queries, index.Nearest(5)); calls > n/15 {
				t.Errorf("%s, %g apart: a query measures %d of %d items", name, span, calls, n)
			}
			checkBatch(t, x, queries[:3])
		}
	}
}

// At this radius the scan measures nothing, so it alone can notice that the context has ended.
func TestCancelledScan(t *testing.T) {
	const n, dim, queries = 20_000, 64, 40
	for name, m := range map[string]metric.Metric[point]{"codes": l2, "plain": lopsided} {
		read := func(polls int64) (dimensions int64) {
			ctx := countdown.After(t.Context(), polls)
			engines := startAll(ctx, t, m, uniform.draw(1, n, dim), uniform.draw(2, queries, dim))
			for _, e := range engines {
				e.Run()
			}
			engine.Sweep(engines...)
			for _, e := range engines {
				dimensions += e.Stats.Dimensions
			}
			return dimensions
		}
		if all, some := read(math.MaxInt64), read(6*queries); some == 0 || some > all/2 {
			t.Errorf("%s: a cancelled batch reads %d of %d dimensions", name, some, all)
		}
	}
}

// startAll returns an engine for each query, with a radius that holds no item.
func startAll(ctx context.Context, t *testing.T, m metric.Metric[point], items, queries []point) (engines []*engine.Engine) {
	traits := metric.TraitsOf(m)
	store, err := traits.Pack(items)
	if err != nil {
		t.Fatal(err)
	}
	space := traits.Space(store, len(items))
	scan, _ := dds.Scan{}.Build(space)
	part := drive.Part(space, scan)
	goal := engine.Everything()
	goal.Radius = 1
	for _, q := range queries {
		probe, aim := store.Probe()
		if err := aim(q); err != nil {
			t.Fatal(err)
		}
		e := new(engine.Engine)
		e.Start(ctx, &goal)
		e.Add(&part, probe)
		engines = append(engines, e)
	}
	return engines
}

func everyNth(n, step int) (ids []int) {
	for id := 0; id < n; id += step {
		ids = append(ids, id)
	}
	return ids
}

func TestAmongReadsNoMoreThanAll(t *testing.T) {
	const n, dim = 20_000, 64
	fading := each(func(r *rand.Rand, i int) float64 { return r.Float64() / float64(8+i) })
	x, queries := build(t, fading.draw(1, n, dim), l2, dds.Scan{}), fading.draw(2, 5, dim)
	for _, id := range everyNth(n, 49) {
		must(0, x.Delete(id))
	}
	x = must(x.Subset(x.IDs())) // so that ids are not slots
	_, all := work(t, x, queries, index.Nearest(10))
	for _, ids := range [][]int{everyNth(n, 3), everyNth(n, 7)} {
		among := index.Nearest(10).Among(ids)
		where := index.Nearest(10).Where(func(id int) bool { _, ok := slices.BinarySearch(ids, id); return ok })
		_, listed := work(t, x, queries, among)
		if _, filtered := work(t, x, queries, where); listed == 0 || listed >= filtered || listed > all*13/10 {
			t.Errorf("%d ids read %d dimensions as a list and %d as a filter; all read %d", len(ids), listed, filtered, all)
		}
		for i, got := range must(x.Batch(t.Context(), queries, among)) {
			want := must(x.Search(queries[i], where))
			if !reflect.DeepEqual(got, want) || !reflect.DeepEqual(must(x.Search(queries[i], among)), want) {
				t.Errorf("%d ids give %v, want %v", len(ids), got, want)
			}
		}
	}
}

func TestRareWhereIsALoop(t *testing.T) {
	const n, dim, step = 20_000, 64, 200
	x := build(t, uniform.draw(1, n, dim), l2, dds.Scan{})
	rare := index.Nearest(10).Where(func(id int) bool { return id%step == 7 })
	if calls, dimensions := work(t, x, uniform.draw(2, 3, dim), rare); calls != n/step || dimensions != 0 {
		t.Errorf("a filter that passes %d items takes %d calls and reads %d codes", n/step, calls, dimensions)
	}
}

// BenchmarkFilters should find no step up in time where the scan takes over from the loop.
func BenchmarkFilters(b *testing.B) {
	const n = 100_000
	x, queries := build(b, topics(3).draw(1, n, topicDims), l2, dds.Scan{}), topics(3).draw(2, 100, topicDims)
	for _, step := range []int{1000, 200, 100, 50, 25, 10, 3, 1} {
		b.Run(fmt.Sprint("among/one in ", step), func(b *testing.B) {
			timeSearches(b, x, queries, index.Nearest(10).Among(everyNth(n, step)))
		})
		b.Run(fmt.Sprint("where/one in ", step), func(b *testing.B) {
			timeSearches(b, x, queries, index.Nearest(10).Where(func(id int) bool { return id%step == 0 }))
		})
	}
}
