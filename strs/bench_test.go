package strs

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
)

// measured has the metrics whose filters differ.
var measured = []metric.Metric[string]{Levenshtein{}, Normalized{}, Ratio{}, JaroWinkler{}, Prefix{}}

// typed returns n strings of about a size, in families, and queries that are two typos from some.
func typed(alphabet []string, n, size int) (items, queries []string) {
	w := writer{rand.New(rand.NewPCG(11, 11)), alphabet}
	for _, size := range []int{size * 3 / 4, size, size * 5 / 4} {
		items = append(items, w.families(shifted, n/3, size, 2+size/4)...)
	}
	w.Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	for _, item := range items[:min(n/2, 200)] {
		queries = append(queries, w.garble(item, shifted, 2))
	}
	return items, queries
}

// BenchmarkRounds shows the cost of each radius, and of finding it. It is the
// one to run after a change to the cuts, the rounds or the choice between the filters.
func BenchmarkRounds(b *testing.B) {
	items, queries := typed(alphabets[2], 150_000, 10)
	for _, m := range measured {
		b.Run(nameOf(m), func(b *testing.B) {
			x := must(nearby.New(items, m))
			scale := build(m, nil).measure.scale(10)
			for _, edits := range []float64{1, 2, 3, 5} {
				b.Run(fmt.Sprint("edits=", edits), func(b *testing.B) { timeSearch(b, x, queries, index.Within(edits/scale)) })
			}
			for _, k := range []int{1, 10} {
				b.Run(fmt.Sprint("k=", k), func(b *testing.B) { timeSearch(b, x, queries, index.Nearest(k)) })
			}
		})
	}
}

// BenchmarkBesideALoop has the searches in which a filter rejects little. None should take longer
// than the loop. It is the one to run after a change to the trials or to what counts as few.
func BenchmarkBesideALoop(b *testing.B) {
	for _, c := range []struct {
		name     string
		alphabet []string
		n, size  int
	}{{"words", alphabets[2], 20_000, 10}, {"han", alphabets[5], 20_000, 8}, {"reads", alphabets[1], 3000, 150}, {"texts", alphabets[2], 300, 1000}} {
		items, queries := typed(c.alphabet, c.n, c.size)
		w := writer{rand.New(rand.NewPCG(12, 12)), c.alphabet}
		far := []string{w.word(c.size), w.word(c.size + 1), w.word(c.size - 1)}
		for _, m := range measured {
			b.Run(c.name+"/"+nameOf(m), func(b *testing.B) {
				x := must(nearby.New(items, m))
				tenth := must(x.Nearest(far[0], len(items)/10))
				b.Run("near", func(b *testing.B) { timeSearch(b, x, queries, index.Nearest(1)) })
				b.Run("far", func(b *testing.B) { timeSearch(b, x, far, index.Nearest(10)) })
				b.Run("wide", func(b *testing.B) { timeSearch(b, x, far, index.Within(tenth[len(tenth)-1].Distance)) })
				b.Run("many", func(b *testing.B) { timeSearch(b, x, far, index.Nearest(len(items)/5)) })
				b.Run("loop", func(b *testing.B) { timeLoop(b, m, items, far) })
			})
		}
	}
}

func timeSearch(b *testing.B, x *index.Index[string], queries []string, query index.Query) {
	var r index.Result[string]
	for i := 0; b.Loop(); i++ {
		if err := x.SearchInto(&r, queries[i%len(queries)], query); err != nil {
			b.Fatal(err)
		}
	}
}

// timeLoop only measures, and so is faster than any loop that keeps its results.
func timeLoop(b *testing.B, m metric.Metric[string], items, queries []string) {
	for i := 0; b.Loop(); i++ {
		for _, item := range items {
			m.Distance(queries[i%len(queries)], item)
		}
	}
}
