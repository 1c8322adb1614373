package main

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"slices"
	"time"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/kdtree"
	"gonum.org/v1/gonum/stat"
	"gonum.org/v1/gonum/stat/distuv"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/dds"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/trees"
	"github.com/nearby-go/nearby/vector"
)

// An experiment is uniform points and queries, with the true squared distances.
type experiment struct {
	points, queries [][]float64
	truth           []float64
}

// uniform makes about as much work for an exhaustive scan at any size, but 10 to 1000 queries.
func uniform(n, dim int) *experiment {
	random, queries := rand.New(rand.NewPCG(uint64(n), uint64(dim))), min(max(40_000_000/(n*dim), 10), 1000)
	flat := make([]float64, (n+queries)*dim)
	for i := range flat {
		flat[i] = random.Float64()
	}
	rows := slices.Collect(slices.Chunk(flat, dim))
	e := &experiment{points: rows[:n], queries: rows[n:]}
	for _, q := range e.queries {
		e.truth = append(e.truth, exhaustive(e.points, q))
	}
	return e
}

// time returns the microseconds that a search takes, in the best of two or more passes, and checks its answers.
func (e *experiment) time(search func(q []float64) float64) float64 {
	best := math.Inf(1)
	for passes, began := 0, time.Now(); passes < 2 || time.Since(began) < 20*time.Millisecond; passes++ {
		start := time.Now()
		for i, q := range e.queries {
			if got := search(q); !(math.Abs(got-e.truth[i]) <= 1e-9*e.truth[i]) {
				log.Fatalf("a search gave %v, but an exhaustive one %v", got, e.truth[i])
			}
		}
		best = min(best, time.Since(start).Seconds())
	}
	return best * 1e6 / float64(len(e.queries))
}

func (e *experiment) exhaustive() float64 {
	return e.time(func(q []float64) float64 { return exhaustive(e.points, q) })
}

func (e *experiment) predicting(threshold float64) float64 {
	return e.time(func(q []float64) float64 { return predicting(e.points, q, threshold) })
}

// partial also returns how often it read each number of dimensions.
func (e *experiment) partial() (micros float64, dims, often []float64) {
	read := make([]int, len(e.queries[0])+1)
	micros = e.time(func(q []float64) float64 { return partial(e.points, q, read) })
	for d, count := range read {
		dims, often = append(dims, float64(d)), append(often, float64(count))
	}
	floats.Scale(1/floats.Sum(often), often)
	return micros, dims, often
}

func (e *experiment) gonum() float64 {
	points := make(kdtree.Points, len(e.points))
	for i, p := range e.points {
		points[i] = p
	}
	tree := kdtree.New(points, false)
	return e.time(func(q []float64) float64 { _, d := tree.Nearest(kdtree.Point(q)); return d })
}

func (e *experiment) library(b bnb.Builder) float64 {
	x, err := index.New(e.points, vector.L2[float64]{}, b)
	check(err)
	var r index.Result[[]float64]
	return e.time(func(q []float64) float64 {
		check(x.SearchInto(&r, q, index.Nearest(1)))
		return r.Neighbors[0].Distance * r.Neighbors[0].Distance
	})
}

func concentration() *panel {
	p := newPanel("Figure 1: the distance between two points", "dimensions", "distance")
	for _, dim := range []int{1, 4, 16, 32, 64, 128, 192, 256} {
		var distances []float64
		for pair := range slices.Chunk(uniform(10_000, dim).points, 2) {
			distances = append(distances, math.Sqrt(squares(pair[0], pair[1])))
		}
		mean, deviation := stat.MeanStdDev(distances, nil)
		p.add("mean", float64(dim), mean)
		p.add("standard deviation", float64(dim), deviation)
	}
	p.Y.Min = 0
	return p
}

func savings(most int) []*panel {
	reads := newPanel("Figure 2: what partial distances save, in reads", "dimensions", "% of dimensions not read")
	times := newPanel("Figure 2: what partial distances cost, in time", "dimensions", "time over that of full distances")
	dims := []int{1, 4, 16, 64, 256}
	for n := 100; n <= most; n *= 10 {
		for _, dim := range dims {
			e, name := uniform(n, dim), fmt.Sprint(n, " points")
			micros, read, often := e.partial()
			reads.add(name, float64(dim), 100*(1-stat.Mean(read, often)/float64(dim)))
			times.add(name, float64(dim), micros/e.exhaustive())
		}
	}
	for _, p := range []*panel{reads, times} {
		logarithmic(&p.X, dims...)
		p.Y.Min, p.Legend.Left = 0, false
	}
	return []*panel{reads, times}
}

func distribution(n int) *panel {
	p := newPanel("Figure 3: dimensions read, of 256", "dimensions read", "% of points")
	_, read, often := uniform(n, 256).partial()
	mean, deviation := stat.PopMeanStdDev(read, often)
	for d := 100; d < len(read); d += 4 {
		p.add("measured", read[d], 100*often[d])
		p.add(fmt.Sprintf("normal, %.0f ± %.0f", mean, deviation), read[d], 100*distuv.Normal{Mu: mean, Sigma: deviation}.Prob(read[d]))
	}
	return p
}

func byDimension(n int) []*panel {
	plain := newPanel("Figure 4: the paper's methods, in plain Go", "dimensions", "µs a search")
	ours := newPanel("Figure 4: nearby's structures", "dimensions", "µs a search")
	for _, dim := range []int{2, 4, 8, 12, 16, 20, 24, 32} {
		e, x := uniform(n, dim), float64(dim)
		plain.add("exhaustive", x, e.exhaustive())
		plain.add("k-d tree (gonum)", x, e.gonum())
		ours.add("trees.Linear", x, e.library(trees.Linear{}))
		ours.add("trees.KD", x, e.library(trees.KD{}))
		for _, threshold := range []float64{0.5, 0.7} {
			plain.add(fmt.Sprint("DDS, ", threshold), x, e.predicting(threshold))
			ours.add(fmt.Sprint("dds.Scan, ", threshold), x, e.library(dds.Scan{Threshold: threshold}))
		}
		ours.add("dds.Scan, default", x, e.library(dds.Scan{}))
	}
	for _, p := range []*panel{plain, ours} {
		logarithmic(&p.Y, 1, 10, 100, 1000, 10_000)
		p.Y.Min, p.Y.Max, p.Legend.Top, p.Legend.Left = 0.1, 20_000, false, false
	}
	return []*panel{plain, ours}
}

func byThreshold(n int) []*panel {
	plain := newPanel("Figure 5: the paper's DDS, 20 dimensions", "prediction threshold", "µs a search")
	ours := newPanel("Figure 5: dds.Scan, 20 dimensions", "prediction threshold", "µs a search")
	e := uniform(n, 20)
	all, chosen := e.exhaustive(), e.library(dds.Scan{})
	for _, threshold := range []float64{0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.95, 0.99} {
		plain.add("DDS", threshold, e.predicting(threshold))
		plain.add("exhaustive", threshold, all)
		ours.add("with a threshold", threshold, e.library(dds.Scan{Threshold: threshold}))
		ours.add("default", threshold, chosen)
	}
	for _, p := range []*panel{plain, ours} {
		p.Y.Min, p.Legend.Top = 0, false
	}
	return []*panel{plain, ours}
}
