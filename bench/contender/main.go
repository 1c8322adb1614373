// Command contender is the Go side of the benchmark: nearby itself, a plain
// loop, a collection, chromem-go, SymSpell and gonum's trees. Package protocol describes its arguments,
// of which the first setting names the contender.
//
// Beyond "single" and "batch", nearby knows these modes, and the loop knows
// those that it can do with a slice:
//
//	stream                  take the neighbours from a stream with no limit
//	filtered                search with a filter that passes one id in 1000
//	among                   search among one id in 100
//	count                   count the neighbours
//	epsilon=E, budget=B     search approximately; so does recall=R
//	insert, update, delete  one write and one search
//	rebuild                 build again, now that the process has its memory
//	join, graph             all pairs within the radius; all items' nearest others
//	save, load              write a file; read it and answer one query
//	command                 run the nearby command on the files
package main

import (
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"runtime"
	"strconv"
	"time"

	"github.com/nearby-go/nearby/bench/protocol"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/sets"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/vector"
)

// scratch is the folder for the files that a contender writes.
var scratch string

func main() {
	if len(os.Args) < 5 {
		log.Fatal("usage: contender METRIC BASE QUERIES nearby|grown|collection|chromem|loop|levenshtein|symspell|kdtree|vptree [SETTING...]")
	}
	scratch = must(os.MkdirTemp("", "nearby-bench"))
	defer os.RemoveAll(scratch)
	switch name := os.Args[1]; name {
	case "l2":
		serve(vector.L2[float32]{}, rows[float32])
	case "l1":
		serve(vector.L1[float32]{}, rows[float32])
	case "cosine":
		serve(vector.Cosine[float32]{}, rows[float32])
	case "l2-int8":
		serve(vector.L2[int8]{}, rows[int8])
	case "cosine-float16":
		serve(vector.Cosine[vector.Float16]{}, rows[vector.Float16])
	case "fields":
		serve(shopMetric, parsed(lines, parseShop))
	case "bounded":
		serve(metric.Bounded(metric.NonMetric(road), vector.Haversine{}), places)
	case "func":
		serve(metric.Func(euclid), rows[float32])
	case "haversine":
		serve(vector.Haversine{}, places)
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
	case "collection":
		return newCollection(w, g)
	case "chromem":
		return newChromem(any(w).(*workload[[]float32]), g)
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
