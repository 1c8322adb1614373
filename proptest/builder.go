package proptest

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
)

// Builder checks the structure that b builds under m, as [Index] does, on items
// from a generator, which must all be valid together. It tries many small sets,
// which shrink on failure, and then sets of up to 1,500 items, with duplicates,
// before and after deletes, updates and inserts.
func Builder[T any](t rapid.TB, b bnb.Builder, m metric.Metric[T], items *rapid.Generator[T]) {
	t.Helper()
	rapid.Check(t, func(t *rapid.T) {
		data := slices.Concat(rapid.SliceOf(rapid.SliceOf(items)).Draw(t, "items")...)
		x, err := index.New(data, m, b)
		if err == nil {
			err = checkIndex(x, numbered(data), []T{items.Draw(t, "query")})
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
	live := numbered(data)
	if err := checkIndex(x, live, queries); err != nil {
		return err
	}
	for step := range min(n/3, 120) {
		switch i := random.IntN(len(live)); step % 3 {
		case 0:
			err = x.Delete(live[i].ID)
			live = slices.Delete(live, i, i+1)
		case 1:
			live[i].Item = draw()
			err = x.Update(live[i].ID, live[i].Item)
		default:
			added := index.Neighbor[T]{Item: draw()}
			added.ID, err = x.Insert(added.Item)
			live = append(live, added)
		}
		if err != nil {
			return err
		}
	}
	if err := checkIndex(x, live, queries[:4]); err != nil {
		return fmt.Errorf("after some writes: %w", err)
	}
	return nil
}

func numbered[T any](items []T) []index.Neighbor[T] {
	all := make([]index.Neighbor[T], len(items))
	for id, item := range items {
		all[id] = index.Neighbor[T]{ID: id, Item: item}
	}
	return all
}
