package proptest

import (
	"cmp"
	"fmt"
	"maps"
	"math/rand/v2"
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
