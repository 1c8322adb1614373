package main

import "fmt"

// A kind is a kind of item in the wide suite. Its workloads have the sizes as suffixes.
type kind struct {
	workload
	radii           [3]float64  // at each size
	nearest, within []contender // the peers besides the loop
	largeJoin       bool        // a self-join of a million items takes seconds, not minutes
}

var sizes = []string{"-100", "-10k", "-1m"}

func (w workload) sized(size string) workload {
	return workload{w.name + size, w.data + size, w.metric}
}

// kinds are timed in every operation.
var kinds = []kind{
	{workload{"points", "points", "l2"}, [3]float64{0.02, 0.002, 0.0005}, batched("nanoflann static 16"), batched("nanoflann static 16"), true},
	{workload{"tracks", "tracks", "haversine"}, [3]float64{1000, 100, 2}, batched("nanoflann static 16"), batched("nanoflann static 16"), true},
	{workload{"patches", "patches", "cosine"}, [3]float64{0.3, 0.05, 0.01}, peers("python faiss_flat"), peers("python faiss_flat"), false},
	{workload{"foreign", "foreign", "levenshtein"}, [3]float64{1, 1, 1}, peers("python rapidfuzz_nearest"), batched("go symspell 10 1"), true},
	{workload{"simhashes", "simhashes", "bits64"}, [3]float64{3, 3, 3}, peers("python faiss_binary 0"), peers("python faiss_binary 0", "python faiss_multihash 2 3"), true},
	{workload{"grams", "foreign", "jaccard"}, [3]float64{0.3, 0.3, 0.3}, peers("python scipy_postings 1"), peers("python scipy_postings 1"), false},
	{workload{"func", "points", "func"}, [3]float64{0.02, 0.002, 0.0005}, batched("go vptree"), batched("go vptree"), false},
}

// searchedKinds share their files and writes with one of the kinds, so only their searches are timed.
var searchedKinds = []kind{
	{workload{"jarowinkler", "foreign", "jarowinkler"}, [3]float64{0.05, 0.05, 0.05}, peers("python rapidfuzz_scores"), peers("python rapidfuzz_scores"), false},
	{workload{"tfidf", "foreign", "tfidf"}, [3]float64{0.3, 0.3, 0.3}, peers("python scipy_cosine"), peers("python scipy_cosine"), false},
	{workload{"bytes", "bytes", "l2-int8"}, [3]float64{200.5, 10.5, 1.5}, peers("python faiss_flat"), peers("python faiss_flat"), false},
	{workload{"halves", "halves", "cosine-float16"}, [3]float64{0.3, 0.05, 0.01}, peers("python faiss_flat"), peers("python faiss_flat"), false},
	{workload{"shops", "shops", "fields"}, [3]float64{4, 4, 4}, nil, nil, false},
	{workload{"roads", "tracks", "bounded"}, [3]float64{1000, 100, 2}, nil, nil, false},
}

// ownMetrics are put together by a program, so the command lacks them.
var ownMetrics = map[string]bool{"func": true, "fields": true, "bounded": true}

var (
	collection = contender{command: "go collection", variant: "collection", env: "GOMAXPROCS=2"}
	chromem    = contender{command: "go chromem", env: "GOMAXPROCS=2"}
	plain      = []contender{loop}
	self       = []contender{nearby}
)

// A suite gathers the rows of one workload after another.
type suite struct {
	workload
	rows []row
}

func (s *suite) add(table, query string, ours contender, peers []contender, modes ...string) {
	for _, mode := range modes {
		s.rows = append(s.rows, row{table, s.workload, query, mode, ours, peers, 0})
	}
}

// wide returns the operations on each kind of item at three sizes, and then those of collections.
func wide() []row {
	var s suite
	for _, k := range kinds {
		for i, size := range sizes {
			s.addSearches(k, i)
			s.add("wide", "nearest 10", nearby, plain, "save", "load")
			s.addVariants(k, size)
			// Writes come last, as they change what the other rows would see.
			s.add("wide", "nearest 10", nearby, plain, "insert", "update", "delete")
		}
	}
	for _, k := range searchedKinds {
		for i := range sizes {
			s.addSearches(k, i)
		}
	}
	s.workload = workload{"embed", "embed", "cosine"}
	s.add("collections", "nearest 10", collection, []contender{chromem}, "build", "load", "single", "among")
	for _, w := range []workload{{"points-100", "points-100", "l2"}, {"foreign-10k", "foreign-10k", "levenshtein"}, {"tracks-1m", "tracks-1m", "haversine"}} {
		s.workload = w
		s.add("collections", "nearest 10", collection, plain, "single", "among", "where")
	}
	return s.rows
}

// addSearches starts a kind's workload of one of the sizes.
func (s *suite) addSearches(k kind, size int) {
	s.workload = k.sized(sizes[size])
	radius := fmt.Sprint("within ", k.radii[size])
	nearest, within := append(plain, k.nearest...), append(plain, k.within...)
	s.add("wide", "nearest 10", nearby, nearest, "single", "batch")
	s.add("wide", "nearest 30", nearby, plain, "stream")
	s.add("wide", "nearest 10", nearby, plain, "filtered", "among")
	s.add("wide", radius, nearby, within, "count")
	// A peer's join is estimated from half of the items, among which TF-IDF has other weights.
	if (sizes[size] != "-1m" || k.largeJoin) && k.metric != "tfidf" {
		s.add("wide", radius, nearby, within, "join")
	}
	if !ownMetrics[k.metric] {
		s.add("wide", "nearest 10", nearby, nearest, "command")
	}
}

// addVariants adds the rows of an index that has grown, is approximate, or has two cores.
func (s *suite) addVariants(k kind, size string) {
	if size == "-10k" {
		s.rows = append(s.rows, row{"growth", s.workload, "nearest 10", "single", grown, self, 0.67}) // at most 1.5 times as slow
	}
	if size != "-1m" {
		return
	}
	if k.name == "points" {
		s.add("growth", "nearest 10", grown, batched("nanoflann dynamic 16"), "build", "stall", "single")
	}
	if k.name == "patches" || k.name == "func" {
		s.add("approximate", "nearest 10", loose, self, "recall=0.95", "epsilon=0.5", "epsilon=2", "budget=10", "budget=30", "budget=60")
	}
	if k.name != "tracks" && k.name != "func" {
		s.add("cores", "nearest 10", twoCores, self, "rebuild", "batch")
	}
}
