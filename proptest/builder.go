package proptest

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/hooks"
	"github.com/nearby-go/nearby/metric"
)

// Builder checks the structure that b builds under m, as [Index] does, on items
// from a generator, which must all be valid together. It tries many small sets,
// which shrink on failure, and then sets of up to 1,500 items, with duplicates,
// before and after deletes, updates and inserts. It also checks the pairs of a [bnb.Joiner].
//
// Any metric can be given to a builder, so it also tries two of its own: one whose
// rounding calls for [bnb.Space.Slack], and one with no triangle inequality. The
// builder may refuse those, with an error or by asserting the type of its metric's data.
func Builder[T any](t rapid.TB, b bnb.Builder, m metric.Metric[T], items *rapid.Generator[T]) {
	t.Helper()
	rapid.Check(t, func(t *rapid.T) {
		data := slices.Concat(rapid.SliceOf(rapid.SliceOf(items)).Draw(t, "items")...)
		x, err := index.New(data, m, b)
		if err == nil {
			err = cmp.Or(checkIndex(x, slices.All(data), []T{items.Draw(t, "query")}), checkJoin(x, data))
		}
		if err != nil {
			t.Fatal(err)
		}
	})
	sizes := []int{200, 1500}
	if testing.Short() {
		sizes[1] = 600
	}
	for _, n := range sizes {
		if err := checkLarge(b, m, items, n); err != nil {
			t.Fatalf("on %d generated items: %v", n, err)
		}
	}
	if err := checkUnder(b, metric.Func(roundedGap)); err != nil {
		t.Fatalf("under a metric with rounding errors, for which each bound must be lowered by Space.Slack: %v", err)
	}
	if err := checkUnder(b, metric.NonMetric(scramble)); err != nil {
		t.Fatalf("under a distance with Space.NoTriangle, which the builder must refuse or scan: %v", err)
	}
}

// roundedGap is the distance on a line, where every triangle is flat, with nearly all the error that a metric may have.
func roundedGap(a, b float64) float64 {
	return math.Abs(a-b) * (1 + math.Copysign(0.99*bnb.Rounding, scramble(a, b)-0.5))
}

// scramble returns a number from 0 to 1 that follows no pattern, but is the same both ways.
func scramble(a, b float64) float64 {
	var source rand.PCG
	source.Seed(math.Float64bits(min(a, b)), math.Float64bits(max(a, b)))
	return float64(source.Uint64()>>11) / (1 << 53)
}

// checkUnder checks a builder under a distance between numbers, unless it refuses that.
// The numbers lie in clusters so tight that the rounding of a long distance spans many neighbours.
func checkUnder(b bnb.Builder, m metric.Metric[float64]) error {
	defer func() {
		p := recover()
		if _, refused := p.(*runtime.TypeAssertionError); p != nil && !refused {
			panic(p)
		}
	}()
	const items, queries, clusters, apart = 400, 8, 3, 10_000
	random := rand.New(rand.NewPCG(items, 0))
	numbers := make([]float64, queries+items)
	for i := range numbers {
		numbers[i] = float64(i%clusters*apart) + random.Float64()
	}
	data := numbers[queries:]
	x, refusal := index.New(data, m, b)
	if refusal != nil {
		return nil
	}
	return cmp.Or(checkIndex(x, slices.All(data), numbers[:queries]), checkJoin(x, data))
}

func checkLarge[T any](b bnb.Builder, m metric.Metric[T], items *rapid.Generator[T], n int) error {
	random := rand.New(rand.NewPCG(uint64(n), 0))
	draw := func() T { return items.Example(int(random.Int32())) }
	data := make([]T, n)
	for i := range data {
		data[i] = draw()
	}
	for range n / 20 { // many copies of one item, and pairs
		data[random.IntN(n)] = data[0]
		data[random.IntN(n)] = data[random.IntN(n)]
	}
	queries := []T{data[0], data[n/2], data[n-1], draw(), draw(), draw()}
	x, err := index.New(data, m, b)
	if err != nil {
		return err
	}
	if err := cmp.Or(checkIndex(x, slices.All(data), queries), checkJoin(x, data)); err != nil {
		return err
	}
	hooks.Of(x).RebuildInline()
	live := maps.Collect(slices.All(data))
	for step := range min(n/3, 120) {
		id, item := random.IntN(n+step/3), draw()
		switch _, alive := live[id]; {
		case alive && step%3 == 0:
			err = x.Delete(id)
			delete(live, id)
		case alive && step%3 == 1:
			err = x.Update(id, item)
			live[id] = item
		default:
			id, err = x.Insert(item)
			live[id] = item
		}
		if err != nil {
			return err
		}
	}
	if err := checkIndex(x, maps.All(live), queries[:4]); err != nil {
		return fmt.Errorf("after some writes: %w", err)
	}
	return nil
}
