// Command contender is the Go side of the benchmark: nearby itself, a plain
// loop, SymSpell and gonum's trees. Package protocol describes its arguments,
// of which the first setting names the contender.
//
// Beyond "single" and "batch", nearby knows these modes, and the loop knows
// those that it can do with a slice:
//
//	stream                  take the neighbours from a stream with no limit
//	filtered                search with a filter that passes one id in 1000
//	count                   count the neighbours
//	epsilon=E, budget=B     search approximately
//	insert, update, delete  one write and one search
//	rebuild                 build again, now that the process has its memory
//	join, graph             all pairs within the radius; all items' nearest others
//	save, load              write a file; read it and answer one query
//	command                 run the nearby command on the files
package main

import (
	"bufio"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"codeberg.org/sbinet/npyio/npy"

	"github.com/nearby-go/nearby/bench/protocol"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/sets"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/vector"
)

func main() {
	if len(os.Args) < 5 {
		log.Fatal("usage: contender METRIC BASE QUERIES nearby|grown|loop|levenshtein|symspell|kdtree|vptree [SETTING...]")
	}
	switch name := os.Args[1]; name {
	case "l2":
		serve(vector.L2[float32]{}, rows[float32])
	case "l1":
		serve(vector.L1[float32]{}, rows[float32])
	case "cosine":
		serve(vector.Cosine[float32]{}, rows[float32])
	case "func":
		serve(metric.Func(euclid), rows[float32])
	case "haversine":
		serve(vector.Haversine{}, parsed(rows[float64], func(r []float64) vector.LatLon { return vector.LatLon{Lat: r[0], Lon: r[1]} }))
	case "levenshtein":
		serve(strs.Levenshtein{}, lines)
	case "normalized":
		serve(strs.Normalized{}, lines)
	case "ratio":
		serve(strs.Ratio{}, lines)
	case "jarowinkler":
		serve(strs.JaroWinkler{}, lines)
	case "prefix":
		serve(strs.Prefix{}, lines)
	case "bits64":
		serve(vector.Hamming64{}, parsed(lines, func(s string) uint64 { return must(strconv.ParseUint(s, 16, 64)) }))
	case "bits":
		serve(vector.Hamming{}, parsed(lines, func(s string) []byte { return must(hex.DecodeString(s)) }))
	case "jaccard":
		serve(sets.Jaccard[string]{}, parsed(lines, func(s string) sets.Set[string] { return sets.Grams(s, 3) }))
	case "tfidf":
		grams := parsed(lines, func(s string) []string { return sets.WordGrams(s, 3) })
		serve(sets.Cosine[string]{}, parsed(grams, sets.FitTFIDF(grams(os.Args[2])).Weigh))
	default:
		log.Fatalf("there is no metric %q", name)
	}
}

// euclid is a metric as a user would write it, of which nearby knows nothing.
func euclid(a, b []float32) float64 {
	var sum float64
	for i := range a {
		d := float64(a[i]) - float64(b[i])
		sum += d * d
	}
	return math.Sqrt(sum)
}

type workload[T any] struct {
	metric        metric.Metric[T]
	base, queries []T
}

// A contender makes one timed pass for a request.
type contender func(protocol.Request) protocol.Reply

func serve[T any](m metric.Metric[T], read func(path string) []T) {
	w := &workload[T]{m, read(os.Args[2]), read(os.Args[3])}
	g := protocol.Greeting{Items: len(w.base), Queries: len(w.queries)}
	var pass contender
	before := heapMB()
	g.Build = timed(func() { pass = w.build(&g) })
	if os.Args[4] == "grown" {
		awaitRebuilds()
	}
	g.MB = heapMB() - before
	runtime.KeepAlive(w)
	out := json.NewEncoder(os.Stdout)
	check(out.Encode(g))
	for {
		var r protocol.Request
		_, err := fmt.Scan(&r.Mode, &r.Kind, &r.Arg, &r.Count)
		if errors.Is(err, io.EOF) {
			return
		}
		check(err)
		if r.Mode == "again" {
			runtime.GC() // so that it reuses memory, as a peer in C++ does
			check(out.Encode(protocol.Reply{Seconds: timed(func() { w.build(&g) })}))
		} else {
			check(out.Encode(pass(r)))
		}
	}
}

func (w *workload[T]) build(g *protocol.Greeting) contender {
	switch os.Args[4] {
	case "nearby":
		return built(w, g)
	case "grown":
		return grown(w, g)
	case "loop":
		return newLoop(w, g)
	case "levenshtein":
		return underLevenshtein(any(w).(*workload[string]), g)
	case "symspell":
		return newSymSpell(any(w).(*workload[string]), g, must(strconv.Atoi(os.Args[5])), must(strconv.Atoi(os.Args[6])))
	case "kdtree":
		return gonumKD(any(w).(*workload[[]float32]), g)
	case "vptree":
		return gonumVP(any(w).(*workload[[]float32]), g)
	}
	log.Fatalf("there is no contender %q", os.Args[4])
	return nil
}

func rows[F float32 | float64](path string) [][]F {
	file := must(os.Open(path))
	defer file.Close()
	array := must(npy.NewReader(bufio.NewReader(file)))
	var numbers []F
	if err := array.Read(&numbers); err != nil {
		log.Fatal(err)
	}
	return slices.Collect(slices.Chunk(numbers, array.Header.Descr.Shape[1]))
}

func lines(path string) []string {
	return strings.Split(strings.TrimSuffix(string(must(os.ReadFile(path))), "\n"), "\n")
}

func parsed[R, T any](read func(string) []R, parse func(R) T) func(string) []T {
	return func(path string) []T { return converted(read(path), parse) }
}

func converted[R, T any](from []R, convert func(R) T) []T {
	to := make([]T, len(from))
	for i, r := range from {
		to[i] = convert(r)
	}
	return to
}

func timed(f func()) (seconds float64) {
	start := time.Now()
	f()
	return time.Since(start).Seconds()
}

func heapMB() float64 {
	var m runtime.MemStats
	runtime.GC()
	runtime.GC() // the second empties the pools
	runtime.ReadMemStats(&m)
	return float64(m.HeapAlloc) / 1e6
}

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func must[T any](v T, err error) T {
	check(err)
	return v
}
