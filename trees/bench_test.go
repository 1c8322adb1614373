package trees_test

import (
	"fmt"
	"testing"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/trees"
)

// timeSearches reports the time and the calls of a search among 50,000 points, under a function of the user's.
func timeSearches(b *testing.B, points [][]float64, builder bnb.Builder, query index.Query) {
	const queries = 500
	x, err := index.New(points[queries:], euclid, builder)
	var r index.Result[[]float64]
	calls := int64(0)
	for i := 0; b.Loop(); i++ {
		if err == nil {
			err = x.SearchInto(&r, points[i%queries], query)
		}
		calls += r.Calls
	}
	if err != nil {
		b.Fatal(err)
	}
	b.ReportMetric(float64(calls)/float64(b.N), "calls/op")
}

const benchmarkSize = 50_500

func BenchmarkLeafSize(b *testing.B) {
	for _, size := range []int{16, 32, 64, 128, 256} {
		for _, builder := range []bnb.Builder{trees.Adaptive{LeafSize: size}, trees.VP{LeafSize: size}} {
			b.Run(fmt.Sprintf("%T/%d", builder, size), func(b *testing.B) {
				timeSearches(b, uniform(benchmarkSize, 4), builder, index.Nearest(10))
			})
		}
	}
}

// BenchmarkLongSearch goes from searches that never use the backlog to those that end in a scan.
func BenchmarkLongSearch(b *testing.B) {
	for _, dim := range []int{8, 12, 16, 32} {
		for _, builder := range []bnb.Builder{trees.Adaptive{}, trees.Linear{}} {
			b.Run(fmt.Sprintf("%dd/%T", dim, builder), func(b *testing.B) {
				timeSearches(b, uniform(benchmarkSize, dim), builder, index.Nearest(10))
			})
		}
	}
}

func BenchmarkSparseFilter(b *testing.B) {
	for _, dim := range []int{3, 8} {
		for _, oneIn := range []int{10, 100, 300, 1000} {
			for _, builder := range []bnb.Builder{trees.Adaptive{}, trees.Linear{}} {
				b.Run(fmt.Sprintf("%dd/%d/%T", dim, oneIn, builder), func(b *testing.B) {
					timeSearches(b, uniform(benchmarkSize, dim), builder, index.Nearest(10).Where(func(id int) bool { return id%oneIn == 0 }))
				})
			}
		}
	}
}

// BenchmarkClusters cuts a square into eight that lie ever farther apart.
func BenchmarkClusters(b *testing.B) {
	for _, n := range []int{benchmarkSize, 10 * benchmarkSize} {
		for _, apart := range []float64{0, 30, 1e3, 1e7} {
			b.Run(fmt.Sprint(n, "/", apart), func(b *testing.B) {
				points := uniform(n, 2)
				for i, p := range points {
					p[0] += apart * float64(i%8)
				}
				timeSearches(b, points, trees.Adaptive{}, index.Nearest(10))
			})
		}
	}
}
