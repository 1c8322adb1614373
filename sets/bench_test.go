package sets_test

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/index/join"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/sets"
)

func benchmarkQueries[T any](b *testing.B, items []T, m metric.Metric[T], queries map[string]index.Query) {
	b.Helper()
	x, err := nearby.New(items, m)
	if err != nil {
		b.Fatal(err)
	}
	for name, query := range queries {
		b.Run(name, func(b *testing.B) {
			var r index.Result[T]
			for i := 0; b.Loop(); i++ {
				const step = 7919 // a prime, so that the queries come from all over
				if err := x.SearchInto(&r, items[i%len(items)*step%len(items)], query); err != nil {
					b.Fatal(err)
				}
			}
		})
	}
}

var usualQueries = map[string]index.Query{
	"within=0.1": index.Within(0.1), "within=0.5": index.Within(0.5),
	"nearest=1": index.Nearest(1), "nearest=10": index.Nearest(10), "nearest=10,budget=100": index.Nearest(10).Budget(100),
}

func BenchmarkJaccard(b *testing.B) {
	benchmarkQueries(b, documents(100_000, 80, 20_000), jaccard, usualQueries)
}

func BenchmarkCosine(b *testing.B) {
	benchmarkQueries(b, weighed(documents(100_000, 80, 20_000), 0), cosine, usualQueries)
}

// BenchmarkJoin has radii on both sides of the choice between prefixes and searches.
func BenchmarkJoin(b *testing.B) {
	x, err := nearby.New(documents(20_000, 80, 20_000), jaccard)
	if err != nil {
		b.Fatal(err)
	}
	for _, radius := range []float64{0.1, 0.3, 0.45, 0.46} {
		b.Run(fmt.Sprint(radius), func(b *testing.B) {
			for b.Loop() {
				for _, err := range join.Pairs(b.Context(), x, radius) {
					if err != nil {
						b.Fatal(err)
					}
				}
			}
		})
	}
}

// awkward returns sets of 40 elements, of which all have the same first few. The others are drawn from so many.
func awkward(n, same int, distinct uint64) []sets.Set[int] {
	random := rand.New(rand.NewPCG(1, 1))
	zipf := rand.NewZipf(random, 1.01, 40, distinct)
	items := make([]sets.Set[int], n)
	for i := range items {
		elements := make([]int, 40)
		for j := range elements {
			elements[j] = -1 - j
			if j >= same {
				elements[j] = int(zipf.Uint64())
			}
		}
		items[i] = sets.Of(elements...)
	}
	return items
}

// BenchmarkAwkwardSets is for comparing each kind with the clean one, which should be at most three times as fast.
func BenchmarkAwkwardSets(b *testing.B) {
	for _, n := range []int{20_000, 200_000} {
		for _, kind := range []struct {
			name     string
			same     int
			distinct uint64
		}{{"clean", 0, 1e4}, {"equal", 40, 1}, {"near-copies", 39, 1e15}, {"mostly-shared", 32, 1e4}} {
			b.Run(fmt.Sprintf("n=%d/%s", n, kind.name), func(b *testing.B) {
				// The 2 nearest of an item are what its nearest other item takes.
				queries := map[string]index.Query{"nearest=2": index.Nearest(2), "nearest=10": index.Nearest(10)}
				benchmarkQueries(b, awkward(n, kind.same, kind.distinct), jaccard, queries)
			})
		}
	}
}
