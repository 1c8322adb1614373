// Large builds an index file from a stream of vectors, searches it through a
// memory map, and checks the answers against a loop. It reports the Go heap's
// peak and the bytes that a query touches. The defaults write over 4 GB.
package main

import (
	"flag"
	"fmt"
	"iter"
	"log"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/vector"
)

const k = 10

var (
	n       = flag.Int("n", 1_400_000, "the number of vectors")
	dim     = flag.Int("dim", 768, "their dimension")
	queries = flag.Int("queries", 20, "the number of queries")
	dir     = flag.String("dir", os.TempDir(), "where to write the file, which is removed afterwards")

	l2 vector.L2[float32]
)

func main() {
	flag.Parse()
	if *n < k || *dim < 1 || *queries < 1 {
		log.Fatalf("there must be at least %d vectors, a dimension and a query", k)
	}
	if err := run(); err != nil {
		log.Fatal(err)
	}
}

func run() error {
	folder, err := os.MkdirTemp(*dir, "large")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	path := filepath.Join(folder, "index")

	stream := func(yield func([]float32, error) bool) {
		vectors(1, *n)(func(v []float32) bool { return yield(v, nil) })
	}
	start := time.Now()
	if err := nearby.Create(path, stream, l2); err != nil {
		return err
	}
	info, err := os.Stat(path)
	if err != nil {
		return err
	}
	fmt.Printf("create\t%.1f s for %.0f MB, of which %.0f are vectors\n",
		time.Since(start).Seconds(), megabytes(info.Size()), megabytes(int64(*n)*int64(*dim)*4))

	start = time.Now()
	x, err := nearby.Open(path, l2)
	if err != nil {
		return err
	}
	defer x.Close()
	fmt.Printf("open\t%v\n", time.Since(start))
	if err := search(x); err != nil {
		return err
	}

	// The runtime never gives address space back, so this is at least the heap's peak.
	var memory runtime.MemStats
	runtime.ReadMemStats(&memory)
	fmt.Printf("heap\t%.0f MB at most\n", megabytes(int64(memory.HeapSys)))
	return nil
}

func search(x *index.Mapped[[]float32]) error {
	var all [][]float32
	for q := range vectors(2, *queries+1) {
		all = append(all, slices.Clone(q))
	}
	results, times := make([]index.Result[[]float32], len(all)), make([]time.Duration, len(all))
	var codes, rows int64
	for i, q := range all {
		start := time.Now()
		if err := x.SearchInto(&results[i], q, index.Nearest(k)); err != nil {
			return err
		}
		times[i], codes, rows = time.Since(start), codes+results[i].Dimensions, rows+results[i].Calls
	}
	codes, rows = codes/int64(len(all)), rows/int64(len(all))
	slices.Sort(times[1:])
	fmt.Printf("index\t%s\n", x.Structure())
	fmt.Printf("query\t%v in the median; the first, which checks the structure, %v\n", times[1+*queries/2], times[0])
	fmt.Printf("touched\t%.2f MB of codes and %d vectors (%.2f MB) in the mean\n", megabytes(codes), rows, megabytes(rows*int64(*dim)*4))

	for i, want := range byLoop(all) {
		if !slices.EqualFunc(results[i].Neighbors, want, func(a, b index.Neighbor[[]float32]) bool {
			return a.ID == b.ID && a.Distance == b.Distance
		}) {
			return fmt.Errorf("the answer to query %d is not that of a loop", i)
		}
	}
	fmt.Printf("exact\tall %d answers are those of a loop\n", len(all))
	return nil
}

// byLoop answers the queries from the stream itself.
func byLoop(queries [][]float32) [][]index.Neighbor[[]float32] {
	answers, id := make([][]index.Neighbor[[]float32], len(queries)), 0
	for v := range vectors(1, *n) {
		for i, best := range answers {
			d, at := l2.Distance(queries[i], v), len(best)
			for at > 0 && d < best[at-1].Distance {
				at--
			}
			if at < k {
				answers[i] = slices.Insert(best, at, index.Neighbor[[]float32]{ID: id, Distance: d})[:min(len(best)+1, k)]
			}
		}
		id++
	}
	return answers
}

// vectors yields points around 4,000 topics. The variance along the i-th axis
// falls as 1/i, roughly as that of text embeddings does along their principal axes.
func vectors(seed uint64, count int) iter.Seq[[]float32] {
	scale := make([]float32, *dim)
	for i := range scale {
		scale[i] = float32(1 / math.Sqrt(float64(i+1)) / math.MaxInt32)
	}
	return func(yield func([]float32) bool) {
		random, v := rand.NewPCG(seed, 0), make([]float32, *dim)
		for range count {
			topic := rand.NewPCG(random.Uint64()%4000, 1)
			for i := range v {
				v[i] = scale[i] * (float32(int32(topic.Uint64())) + 0.7*float32(int32(random.Uint64())))
			}
			if !yield(v) {
				return
			}
		}
	}
}

func megabytes(bytes int64) float64 { return float64(bytes) / 1e6 }
