package main

import (
	"fmt"
	"slices"
	"strings"
)

// A workload is the files that workloads.py writes under a name, and a metric.
type workload struct{ name, data, metric string }

// A contender is a program with its settings.
type contender struct {
	command string // a key of timer.programs, then the settings
	variant string // what sets it apart in a row's name
	env     string
	batched bool // its batch time also stands for single queries
}

// A row compares our time for one operation with that of the fastest of some peers.
type row struct {
	table string // where the manual shows it
	workload
	query, mode string
	ours        contender
	peers       []contender
	target      float64 // the least ratio wanted, if any
}

func (r row) name() string {
	suffix := r.ours.variant
	if r.table == "others" {
		suffix = r.peers[0].variant
	}
	return strings.TrimSpace(strings.Join([]string{r.workload.name, r.query, r.mode, suffix}, " "))
}

var (
	nearby   = contender{command: "go nearby"}
	avx2     = contender{command: "go nearby", variant: "avx2", env: "GODEBUG=cpu.avx512f=off"}
	twoCores = contender{command: "go nearby", variant: "two cores", env: "GOMAXPROCS=2"}
	grown    = contender{command: "go grown", variant: "grown", env: "GOMAXPROCS=2"}
	loose    = contender{command: "go nearby", variant: "approximate"}
	loop     = contender{command: "go loop", batched: true}
)

// peers lists contenders that are timed in each mode.
func peers(commands ...string) (list []contender) {
	for _, command := range commands {
		list = append(list, contender{command: command})
	}
	return list
}

// batched lists peers that have no batch call, or whose batch call, which
// spares them Python's overhead, is held against our single queries too.
func batched(commands ...string) []contender {
	list := peers(commands...)
	for i := range list {
		list[i].batched = true
	}
	return list
}

// heldToAVX2 returns the peers as they run on a CPU without AVX-512. Only nanoflann and OpenBLAS use it.
func heldToAVX2(peers []contender) []contender {
	held := slices.Clone(peers)
	for i, c := range held {
		switch program, settings, _ := strings.Cut(c.command, " "); {
		case program == "nanoflann":
			held[i].command = "nanoflann-avx2 " + settings
		case settings == "faiss_flat" || settings == "numpy_product":
			held[i].env = "OPENBLAS_CORETYPE=Haswell"
		}
	}
	return held
}

// headline returns the rows that have targets, with the peers and settings that win them.
func headline() (rows []row) {
	var w workload
	table := "search"
	on := func(name, metric string) {
		data, _, _ := strings.Cut(name, "-")
		w = workload{name, data, metric}
	}
	search := func(query string, single, batch float64, peers []contender) {
		held := heldToAVX2(peers)
		rows = append(rows,
			row{table, w, query, "single", nearby, peers, single}, row{table, w, query, "batch", nearby, peers, batch},
			row{table, w, query, "single", avx2, held, single}, row{table, w, query, "batch", avx2, held, batch})
	}
	join := func(mode, query string, target float64, peers []contender) {
		rows = append(rows, row{"joins", w, query, mode, nearby, peers, target})
	}
	other := func(query, variant, command string) {
		rows = append(rows, row{"others", w, query, "single", nearby, []contender{{command: command, variant: variant, batched: true}}, 0})
	}
	nanoflann := batched("nanoflann static 16", "nanoflann static 32", "nanoflann static 64")
	flat := peers("python faiss_flat")
	binary, postings := batched("python faiss_binary 0"), batched("python scipy_postings 0")

	on("uniform3", "l2")
	search("nearest 10", 2.5, 3, nanoflann)
	other("nearest 10", "gonum", "go kdtree")
	on("uniform8", "l2")
	search("nearest 10", 4, 4, nanoflann)
	other("nearest 10", "gonum", "go kdtree")
	on("cities", "haversine")
	search("nearest 10", 2, 2, nanoflann)
	join("graph", "nearest 10", 0, nanoflann)
	on("uniform20", "l2")
	search("nearest 10", 7, 3.5, flat)
	other("nearest 10", "gonum", "go kdtree")
	on("uniform64", "l2")
	search("nearest 10", 6, 3, flat)
	on("embed", "l2")
	search("nearest 10", 20, 4, flat)
	on("fashion", "l2")
	search("nearest 10", 65, 8, peers("python faiss_flat", "python numpy_product"))
	join("graph", "nearest 10", 0, flat)
	on("fashion-l1", "l1")
	search("nearest 10", 35, 65, flat)

	on("words", "levenshtein")
	for i, target := range []float64{2.5, 2.5, 4} {
		query := fmt.Sprint("within ", i+1)
		search(query, target, target, batched(fmt.Sprint("go symspell 7 ", i+1)))
		other(query, "prefix 10", fmt.Sprint("go symspell 10 ", i+1))
	}
	search("nearest 10", 70, 70, batched("python rapidfuzz_nearest"))
	join("join", "within 1", 3, batched("go symspell 7 1"))
	on("reads", "levenshtein")
	search("within 5", 7, 7, batched("passjoin 5"))
	search("nearest 1", 700, 700, batched("python rapidfuzz_nearest"))

	on("hashes64", "bits64")
	search("within 4", 20, 20, batched("python faiss_multihash 2 4"))
	search("within 8", 6, 6, binary)
	search("nearest 10", 25, 25, binary)
	other("within 16", "flat", "python faiss_binary 0")
	join("join", "within 4", 30, batched("python faiss_multihash 3 4"))
	on("hashes256", "bits")
	search("within 31", 20, 20, batched("python faiss_multihash 11 31"))
	search("nearest 10", 2.3, 3, binary)

	on("titles", "jaccard")
	search("within 0.3", 18, 18, postings)
	search("within 0.5", 15, 15, postings)
	search("nearest 10", 11, 11, postings)
	join("join", "within 0.3", 8, postings)

	table = "scores"
	scores := batched("python rapidfuzz_scores")
	on("names-normalized", "normalized")
	search("within 0.2", 100, 100, scores)
	search("nearest 10", 20, 20, scores)
	on("names-ratio", "ratio")
	search("within 0.15", 50, 50, scores)
	search("nearest 10", 25, 25, scores)
	on("names-jarowinkler", "jarowinkler")
	search("within 0.1", 50, 50, scores)
	search("nearest 10", 30, 30, scores)
	on("titles-ratio", "ratio")
	search("nearest 1", 2, 2, scores)
	on("words-prefix", "prefix")
	search("nearest 10", 0.5, 0.5, peers("go levenshtein"))

	weighted := batched("python scipy_cosine")
	on("names-tfidf", "tfidf")
	search("nearest 10", 8, 8, weighted)
	on("titles-tfidf", "tfidf")
	search("within 0.3", 12, 12, weighted)
	search("nearest 10", 3, 3, weighted)
	return rows
}
