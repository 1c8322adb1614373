package main

import (
	"fmt"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strings"
	"sync/atomic"

	"gonum.org/v1/gonum/floats"
	"gonum.org/v1/gonum/spatial/vptree"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/strs"
)

// A workload is a [data] of any type.
type workload interface {
	fmt.Stringer
	queryCount() float64
	answer(k int) float64
	buildCost() (calls, bytes float64)
	loop(k int) (calls int64, sum float64)
	gonum() contender
	nearby(bnb.Builder) contender
}

type data[T any, D metric.Number] struct {
	name           string
	items, queries []T
	distance       func(a, b T) D
	box            func(T) vptree.Comparable
	answers        map[int]float64
}

// gonumCalls counts the calls of the boxed items.
var gonumCalls int64

func euclid(a, b []float64) float64 {
	sum := 0.0
	for i, x := range a {
		sum += (x - b[i]) * (x - b[i])
	}
	return math.Sqrt(sum)
}

type point []float64

func (p point) Distance(to vptree.Comparable) float64 { gonumCalls++; return euclid(p, to.(point)) }

func edits(a, b string) int { return int(strs.Levenshtein{}.Distance(a, b)) }

type word string

func (w word) Distance(to vptree.Comparable) float64 {
	gonumCalls++
	return float64(edits(string(w), string(to.(word))))
}

func points(name string, all [][]float64, n int) workload {
	return &data[[]float64, float64]{name, all[:n], all[n:], euclid, func(p []float64) vptree.Comparable { return point(p) }, map[int]float64{}}
}

func cube(n, dim int) [][]float64 {
	random, values := rand.New(rand.NewPCG(uint64(n), uint64(dim))), make([]float64, n*dim)
	for i := range values {
		values[i] = random.Float64()
	}
	return slices.Collect(slices.Chunk(values, dim))
}

func uniform(n, dim, queries int) workload {
	return points(fmt.Sprintf("uniform, %d-d", dim), cube(n+queries, dim), n)
}

// clustered has 100 small clusters in 32 dimensions, each of which spans three directions of its own.
func clustered(n, queries int) workload {
	random, frames, all := rand.New(rand.NewPCG(1, 1)), cube(400, 32), make([][]float64, n+queries)
	for i := range all {
		frame := frames[4*random.IntN(100):][:4]
		all[i] = slices.Clone(frame[0])
		for _, axis := range frame[1:] {
			floats.AddScaled(all[i], 0.02*random.NormFloat64(), axis)
		}
	}
	return points("clusters, 32-d", all, n)
}

func words(path string, n, queries int) workload {
	all := strings.Fields(string(must(os.ReadFile(path))))
	if len(all) < n+queries {
		log.Fatalf("%s has %d words, but %d are needed", path, len(all), n+queries)
	}
	rand.New(rand.NewPCG(1, 1)).Shuffle(len(all), func(i, j int) { all[i], all[j] = all[j], all[i] })
	return &data[string, int]{"words", all[:n], all[n : n+queries], edits, func(w string) vptree.Comparable { return word(w) }, map[int]float64{}}
}

func (d *data[T, D]) String() string { return d.name }

func (d *data[T, D]) queryCount() float64 { return float64(len(d.queries)) }

func (d *data[T, D]) answer(k int) float64 {
	if _, ok := d.answers[k]; !ok {
		_, d.answers[k] = d.loop(k)
	}
	return d.answers[k]
}

func (d *data[T, D]) loop(k int) (calls int64, sum float64) {
	best := make([]float64, k)
	for _, q := range d.queries {
		for i := range best {
			best[i] = math.Inf(1)
		}
		for _, item := range d.items {
			if distance, i := float64(d.distance(q, item)), k-1; distance < best[i] {
				for ; i > 0 && distance < best[i-1]; i-- {
					best[i] = best[i-1]
				}
				best[i] = distance
			}
		}
		sum += floats.Sum(best)
	}
	return int64(len(d.queries) * len(d.items)), sum
}

func (d *data[T, D]) gonum() contender {
	var boxed []vptree.Comparable
	for _, item := range slices.Concat(d.items, d.queries) {
		boxed = append(boxed, d.box(item))
	}
	tree := must(vptree.New(boxed[:len(d.items)], 3, rand.NewPCG(1, 1)))
	return func(k int) (calls int64, sum float64) {
		gonumCalls = 0
		for _, q := range boxed[len(d.items):] {
			keep := vptree.NewNKeeper(k)
			tree.NearestSet(keep, q)
			for _, c := range keep.Heap {
				sum += c.Dist
			}
		}
		return gonumCalls, sum
	}
}

// nearby uses a builder, or if that is nil, the one of nearby.New.
func (d *data[T, D]) nearby(b bnb.Builder) contender {
	m := metric.Func(d.distance)
	if b == nil {
		b = nearby.Auto(m)
	}
	x := must(index.New(d.items, m, b))
	var r index.Result[T]
	return func(k int) (calls int64, sum float64) {
		query := index.Nearest(k)
		for _, q := range d.queries {
			if err := x.SearchInto(&r, q, query); err != nil {
				log.Fatal(err)
			}
			calls += r.Calls
			for _, hit := range r.Neighbors {
				sum += hit.Distance
			}
		}
		return calls, sum
	}
}

// buildCost returns what nearby.New spends on an item, and the heap that it keeps for one.
func (d *data[T, D]) buildCost() (calls, bytes float64) {
	var count atomic.Int64
	before := heap()
	x := must(nearby.New(d.items, metric.Func(func(a, b T) D { count.Add(1); return d.distance(a, b) })))
	after := heap()
	return float64(count.Load()) / float64(x.Len()), (after - before) / float64(x.Len())
}

func heap() float64 {
	var stats runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}
