package nearby_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/trees"
	"github.com/nearby-go/nearby/vector"
)

// timeQueries runs a benchmark whose operation is one query.
func timeQueries[T any](b *testing.B, name string, queries []T, search func(q T)) {
	b.Run(name, func(b *testing.B) {
		for i := 0; b.Loop(); i++ {
			search(queries[i%len(queries)])
		}
	})
}

func searcher[T any](b *testing.B, x *index.Index[T], query index.Query) func(T) {
	var r index.Result[T]
	return func(q T) {
		if err := x.SearchInto(&r, q, query); err != nil {
			b.Fatal(err)
		}
	}
}

type record struct{ name, street, place, date string }

// someRecords draws the words of each field from a vocabulary, the first far more often than the last.
func someRecords(r *rand.Rand, n int) []record {
	vocabulary := func(size int) func() string {
		words := sample(r.Uint64(), size, func(r *rand.Rand) (word string) {
			for range 2 + r.IntN(2) {
				word += letters(r, "b ch d f g h j k l ll m n nd p r rt s st t v w", 1) + letters(r, "a a e e i o u y er an ie", 1)
			}
			return word
		})
		return func() string { return words[int(float64(size)*math.Pow(r.Float64(), 2))] }
	}
	given, family, street, place := vocabulary(2000), vocabulary(20_000), vocabulary(10_000), vocabulary(3000)
	return sample(r.Uint64(), n, func(r *rand.Rand) record {
		return record{
			given() + " " + family(), fmt.Sprint(1+r.IntN(200), " ", street(), " ", letters(r, "street road lane avenue", 1)),
			place(), fmt.Sprintf("%d%02d%02d", 1930+r.IntN(80), 1+r.IntN(12), 1+r.IntN(28)),
		}
	})
}

// mistype makes up to three typos, and now and then replaces a whole field.
func mistype(r *rand.Rand, original, other record) record {
	fields := []*string{&original.name, &original.street, &original.place, &original.date}
	for range r.IntN(4) {
		field := fields[r.IntN(len(fields))]
		at := r.IntN(len(*field))
		*field = (*field)[:at] + letters(r, "a e n 1", 1) + (*field)[at+r.IntN(2):]
	}
	if r.IntN(5) == 0 {
		original.street = other.street
	}
	return original
}

// BenchmarkRecords searches 100,000 records under a weighted sum of edit distances.
// A fifth of the queries match nothing.
func BenchmarkRecords(b *testing.B) {
	const n, linkingRadius = 100_000, 7
	r := rand.New(rand.NewPCG(1, 2))
	records := someRecords(r, n+500)
	records, queries := records[:n], records[n:]
	for i, stranger := range queries {
		if i%5 != 2 {
			queries[i] = mistype(r, records[r.IntN(n)], stranger)
		}
	}
	for _, caps := range []string{"capped", "uncapped"} {
		field := func(weight, limit float64, key func(record) string) metric.Metric[record] {
			m := metric.By(key, strs.Levenshtein{})
			if caps == "capped" {
				m = metric.Capped(limit, m)
			}
			return metric.Scaled(weight, m)
		}
		m := metric.Sum(
			field(1, 5, func(r record) string { return r.name }), field(0.7, 6, func(r record) string { return r.street }),
			field(0.5, 4, func(r record) string { return r.place }), field(1, 3, func(r record) string { return r.date }))
		b.Run(caps, func(b *testing.B) {
			x := indexOf(b, records, m, nearby.Auto(m))
			timeQueries(b, "within", queries, searcher(b, x, index.Within(linkingRadius)))
			timeQueries(b, "nearest", queries, searcher(b, x, index.Nearest(1)))
			timeQueries(b, "nearest10", queries, searcher(b, x, index.Nearest(10)))
			timeQueries(b, "loop", queries, func(q record) {
				for _, item := range records {
					m.Distance(q, item)
				}
			})
			b.Run("tree", func(b *testing.B) {
				tree := indexOf(b, records, metric.Func(m.Distance), trees.Adaptive{})
				timeQueries(b, "within", queries, searcher(b, tree, index.Within(linkingRadius)))
				timeQueries(b, "nearest", queries, searcher(b, tree, index.Nearest(1)))
			})
		})
	}
}

// BenchmarkSumOfNumbers is a sum that a metric tree serves better than its fields do.
func BenchmarkSumOfNumbers(b *testing.B) {
	points := sample(1, 100_500, func(r *rand.Rand) [4]int { return [4]int{r.IntN(1e6), r.IntN(1e6), r.IntN(1e6), r.IntN(1e6)} })
	var parts []metric.Metric[[4]int]
	for axis := range 4 {
		parts = append(parts, metric.By(func(p [4]int) int { return p[axis] }, metric.Func(yearsApart)))
	}
	m := metric.Sum(parts...)
	for name, m := range map[string]metric.Metric[[4]int]{"sum": m, "function": metric.Func(m.Distance)} {
		timeQueries(b, name, points[:500], searcher(b, indexOf(b, points[500:], m, nearby.Auto(m)), index.Nearest(10)))
	}
}

// BenchmarkBounded compares the manual's two bounds with filter loops written by hand.
func BenchmarkBounded(b *testing.B) {
	walks := sample(1, 10_100, func(r *rand.Rand) series {
		values := make([]float64, 128)
		for i := 1; i < len(values); i++ {
			values[i] = values[i-1] + r.NormFloat64()
		}
		return newSeries(values)
	})
	benchmarkBounded(b, "warping", walks, metric.NonMetric(warping), metric.NonMetric(keogh))
	piles := sample(1, 50_100, func(r *rand.Rand) cloud {
		x, y := 10*r.Float64(), 10*r.Float64()
		return sample(r.Uint64(), 6, func(r *rand.Rand) [2]float64 { return [2]float64{x + r.NormFloat64(), y + r.NormFloat64()} })
	})
	benchmarkBounded(b, "earthmover", piles, metric.Func(earthMover), metric.By(centroid, vector.L2[float64]{}))
}

func benchmarkBounded[T any](b *testing.B, name string, items []T, exact, lower metric.Metric[T]) {
	const k = 10
	m, queries, items := metric.Bounded(exact, lower), items[:100], items[100:]
	timeQueries(b, name+"/index", queries, searcher(b, indexOf(b, items, m, nearby.Auto(m)), index.Nearest(k)))
	timeQueries(b, name+"/loop", queries, func(q T) {
		best := slices.Repeat([]float64{math.Inf(1)}, k)
		for _, item := range items {
			if lower.Distance(q, item) <= best[k-1] {
				best[k-1] = min(best[k-1], exact.Distance(q, item))
				slices.Sort(best)
			}
		}
	})
}
