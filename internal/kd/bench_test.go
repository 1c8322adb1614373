package kd_test

import (
	"context"
	"fmt"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/index/join"
	"github.com/nearby-go/nearby/trees"
	"github.com/nearby-go/nearby/vector"
)

// A job is some work on so many points.
type job struct {
	name   string
	points int
	run    func()
}

// timeJobs runs the jobs in turn, and reports each one's best time for a point.
func timeJobs(b *testing.B, jobs []job) {
	best := slices.Repeat([]time.Duration{time.Hour}, len(jobs))
	for b.Loop() {
		for i, j := range jobs {
			start := time.Now()
			j.run()
			best[i] = min(best[i], time.Since(start))
		}
	}
	for i, j := range jobs {
		b.ReportMetric(float64(best[i].Nanoseconds())/float64(j.points), "ns/"+j.name)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func uniform(n, dim int) [][]float32 {
	random := rand.New(rand.NewPCG(uint64(n), uint64(dim)))
	flat := make([]float32, n*dim)
	for i := range flat {
		flat[i] = random.Float32()
	}
	return slices.Collect(slices.Chunk(flat, dim))
}

func uniformTree(dim, leafSize int) *index.Index[[]float32] {
	return must(index.New(uniform(100_000, dim), vector.L2[float32]{}, trees.KD{LeafSize: leafSize}))
}

func timeSearches(b *testing.B, x *index.Index[[]float32], dim, k int) {
	queries := uniform(2000, dim)
	var r index.Result[[]float32]
	for i := 0; b.Loop(); i++ {
		must(0, x.SearchInto(&r, queries[i%len(queries)], index.Nearest(k)))
	}
}

func BenchmarkLeafSize(b *testing.B) {
	for _, dim := range []int{2, 3, 8} {
		for _, size := range []int{32, 64, 128} {
			b.Run(fmt.Sprint(dim, "d/", size), func(b *testing.B) { timeSearches(b, uniformTree(dim, size), dim, 10) })
		}
	}
}

// BenchmarkNearest has a k on both sides of maxDescentPlaces and maxSorted. A step
// there shows that the constant should move.
func BenchmarkNearest(b *testing.B) {
	x := uniformTree(3, 0)
	for _, k := range []int{1, 10, 15, 16, 50, 256, 257, 1000} {
		b.Run(fmt.Sprint(k), func(b *testing.B) { timeSearches(b, x, 3, k) })
	}
}

// BenchmarkGraph does the same for maxGraphDim and maxGraphK.
func BenchmarkGraph(b *testing.B) {
	for _, c := range [][2]int{{3, 10}, {4, 10}, {3, 13}, {3, 14}, {2, 13}, {2, 14}} {
		b.Run(fmt.Sprint(c[0], "d/", c[1]), func(b *testing.B) {
			x := uniformTree(c[0], 0)
			for b.Loop() {
				drain(b, join.Graph(context.Background(), x, index.Nearest(c[1])))
			}
		})
	}
}
