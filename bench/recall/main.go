// Recall times Query.Recall beside FAISS's HNSW and IVF-PQ, on one thread, and puts
// a table and a plot into the manual. Run it after bench/setup:
//
//	go run -C bench ./recall [WORKLOAD...]
//
// It times the named workloads, or else all, and keeps the other figures in results/recall.jsonl.
package main

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/binary"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"time"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/vector"
)

const (
	k       = 10
	queries = 500

	resultFile = "results/recall.jsonl"
)

var (
	workloads = []string{"wordvec", "sentences", "passages", "fashion", "images"}
	recalls   = []float64{0.9, 0.95, 0.99}

	cache  = flag.String("cache", os.Getenv("NEARBY_BENCH_CACHE"), "the folder for peers and workloads")
	peers  = flag.Bool("peers", true, "time the peers too, whose first builds take ten minutes")
	passes = flag.Int("passes", 3, "the passes over the queries, of which the fastest counts")
)

// A point is one index's times at one recall, in microseconds a query. An exact search asks for 1.
type point struct {
	Workload, Index string
	Asked           float64
	Recall          float64 `json:",omitempty"`
	Single, Batch   float64
	Build           float64 // in seconds
}

func main() {
	flag.Parse()
	runtime.GOMAXPROCS(1)
	*cache = cmp.Or(*cache, filepath.Join(must(os.UserCacheDir()), "nearby-bench"))
	python("recall/embeddings.py")
	python("recall/images.py")
	timed := workloads
	if flag.NArg() > 0 {
		timed = flag.Args()
	}
	points := slices.DeleteFunc(parse(must(os.ReadFile(resultFile)), point{}), func(p point) bool {
		return slices.Contains(timed, p.Workload) && (*peers || p.Index == "nearby")
	})
	for _, name := range timed {
		if *peers {
			points = append(points, timePeers(name)...)
		}
		points = append(points, timeOurs(name)...)
	}
	fmt.Print(table(points))
	must(0, save(points))
	must(0, render(points, "../docs"))
}

// parse reads a point from each line of JSON. What a line leaves out comes from a default.
func parse(lines []byte, defaults point) (points []point) {
	for line := range bytes.Lines(lines) {
		p := defaults
		must(0, json.Unmarshal(line, &p))
		points = append(points, p)
	}
	return points
}

func save(points []point) error {
	var lines bytes.Buffer
	for _, p := range points {
		must(0, json.NewEncoder(&lines).Encode(p))
	}
	return os.WriteFile(resultFile, lines.Bytes(), 0o666)
}

func must[T any](v T, err error) T {
	if err != nil {
		log.Fatal(err)
	}
	return v
}

func python(script string, args ...string) []byte {
	cmd := exec.Command(filepath.Join(*cache, "env/bin/python"), append([]string{script, filepath.Join(*cache, "data")}, args...)...)
	cmd.Stderr = os.Stderr
	return must(cmd.Output())
}

func timePeers(name string) []point {
	args := []string{name, fmt.Sprint(queries), fmt.Sprint(*passes)}
	for _, recall := range recalls {
		args = append(args, fmt.Sprint(recall))
	}
	return parse(python("recall/peers.py", args...), point{Workload: name})
}

func rows(name, part string) [][]float32 {
	file := must(os.Open(filepath.Join(*cache, "data", name+"."+part+".npy")))
	defer file.Close()
	in := bufio.NewReader(file)
	shape := must(npy.NewReader(in)).Header.Descr.Shape
	numbers := make([]float32, shape[0]*shape[1])
	for chunk := range slices.Chunk(numbers, 1<<16) { // npy would read them one by one
		must(0, binary.Read(in, binary.LittleEndian, chunk))
	}
	return slices.Collect(slices.Chunk(numbers, shape[1]))
}

func timeOurs(name string) (points []point) {
	var m metric.Metric[[]float32] = vector.Cosine[float32]{}
	if name == "fashion" {
		m = vector.L2[float32]{}
	}
	base, asked := rows(name, "base"), rows(name, "query")[:queries]
	start := time.Now()
	x := must(nearby.New(base, m))
	build := time.Since(start).Seconds()
	exact := must(x.Batch(context.Background(), asked, index.Nearest(k)))
	for _, recall := range append(slices.Clone(recalls), 1) {
		query := index.Nearest(k).Recall(recall)
		p := point{Workload: name, Index: "nearby", Asked: recall, Build: build}
		var r index.Result[[]float32]
		p.Single = micros(func() {
			for _, q := range asked {
				must(0, x.SearchInto(&r, q, query))
			}
		})
		var answers [][]index.Neighbor[[]float32]
		p.Batch = micros(func() { answers = must(x.Batch(context.Background(), asked, query)) })
		p.Recall = shareFound(answers, exact)
		points = append(points, p)
	}
	return points
}

func micros(pass func()) float64 {
	best := math.Inf(1)
	for range *passes {
		start := time.Now()
		pass()
		best = min(best, time.Since(start).Seconds())
	}
	return best / queries * 1e6
}

// shareFound counts a result if it is no farther than the true tenth.
func shareFound(answers, exact [][]index.Neighbor[[]float32]) float64 {
	found := 0
	for i, hits := range answers {
		for _, hit := range hits {
			if hit.Distance <= exact[i][k-1].Distance {
				found++
			}
		}
	}
	return float64(found) / (k * queries)
}
