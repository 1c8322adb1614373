package main

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"log"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strconv"
	"strings"
	"time"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bench/protocol"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/index/join"
	"github.com/nearby-go/nearby/strs"
)

// built is nearby with no options.
func built[T any](w *workload[T], g *protocol.Greeting) contender {
	return ours(w, g, must(nearby.New(w.base, w.metric)))
}

// grown is nearby, given the items one at a time.
func grown[T any](w *workload[T], g *protocol.Greeting) contender {
	x := must(nearby.New(nil, w.metric))
	start := time.Now()
	var elapsed time.Duration
	for _, item := range w.base { // with one reading of the clock for each, as the peer has
		must(x.Insert(item))
		now := time.Since(start)
		g.Stall = max(g.Stall, (now - elapsed).Seconds())
		elapsed = now
	}
	return ours(w, g, x)
}

// awaitRebuilds returns once no index has had a goroutine for longer than it takes one to settle.
func awaitRebuilds() {
	for idleSince := time.Now(); time.Since(idleSince) < 300*time.Millisecond; time.Sleep(time.Millisecond) {
		if runtime.NumGoroutine() > 1 {
			idleSince = time.Now()
		}
	}
}

// underLevenshtein is a yardstick for another metric's time. Its answers are not to be compared.
func underLevenshtein(w *workload[string], g *protocol.Greeting) contender {
	pass := built(&workload[string]{strs.Levenshtein{}, w.base, w.queries}, g)
	g.Name = "nearby under Levenshtein"
	return func(r protocol.Request) protocol.Reply { return protocol.Reply{Seconds: pass(r).Seconds} }
}

type library[T any] struct {
	lister[T]
	x *index.Index[T]
}

func ours[T any](w *workload[T], g *protocol.Greeting, x *index.Index[T]) contender {
	g.Name = x.Structure()
	return (&library[T]{lister[T]{workload: w, writes: map[string]float64{}}, x}).pass
}

func searcher[T any](x *index.Index[T], query index.Query) func(*index.Result[T], T) {
	return func(into *index.Result[T], q T) { check(x.SearchInto(into, q, query)) }
}

func (l *library[T]) pass(r protocol.Request) protocol.Reply {
	query := index.Within(r.Arg)
	if r.Kind == "nearest" {
		query = index.Nearest(int(r.Arg))
	}
	switch mode, value, _ := strings.Cut(r.Mode, "="); mode {
	case "single":
		return l.listed(r, searcher(l.x, query))
	case "batch":
		var lists [][]index.Neighbor[T]
		seconds := timed(func() { lists = must(l.x.Batch(context.Background(), l.queries[:r.Count], query)) })
		return described(r, seconds, lists)
	case "stream":
		return l.listed(r, func(into *index.Result[T], q T) {
			into.Neighbors = into.Neighbors[:0]
			for hit, err := range l.x.Stream(q, index.Within(math.Inf(1))) {
				into.Neighbors = append(into.Neighbors, must(hit, err))
				if len(into.Neighbors) == int(r.Arg) {
					break
				}
			}
		})
	case "filtered":
		return l.listed(r, searcher(l.x, query.Where(passes)))
	case "among":
		return l.listed(r, searcher(l.x, query.Among(l.tenantIDs())))
	case "recall":
		return l.approximate(r, query, query.Recall(must(strconv.ParseFloat(value, 64))))
	case "count":
		return counted(r, l.queries, func(q T) float64 { return float64(must(l.x.Count(q, query))) })
	case "epsilon":
		return l.approximate(r, query, query.Approximate(must(strconv.ParseFloat(value, 64))))
	case "budget":
		return l.approximate(r, query, query.Budget(must(strconv.Atoi(value))))
	case "insert", "update", "delete":
		return l.written(r, l.x, searcher(l.x, query))
	case "save", "load":
		return l.saved(r, l.x.Save, func(file io.Reader) func(*index.Result[T], T) {
			return searcher(must(nearby.Load(file, l.metric)), query)
		})
	case "rebuild":
		var x *index.Index[T]
		runtime.GC()
		seconds := timed(func() { x = must(nearby.New(l.base, l.metric)) })
		reply := l.listed(r, searcher(x, query))
		reply.Seconds = seconds
		return reply
	case "join", "graph":
		return l.joined(r)
	case "command":
		return l.command(r)
	}
	log.Fatalf("there is no mode %q", r.Mode)
	return protocol.Reply{}
}

// approximate reports, in place of answers, the share of the results that are no
// farther than the true k-th neighbour.
func (l *library[T]) approximate(r protocol.Request, exact, loose index.Query) protocol.Reply {
	seconds := l.listed(r, searcher(l.x, loose)).Seconds
	good, wanted := 0, 0
	for i, q := range l.queries[:min(r.Count, protocol.Checked)] {
		truth := must(l.x.Search(q, exact))
		wanted += len(truth)
		for _, hit := range l.results[i].Neighbors {
			if hit.Distance <= truth[len(truth)-1].Distance {
				good++
			}
		}
	}
	return protocol.Reply{Seconds: seconds, Note: fmt.Sprintf("recall %.3f", float64(good)/float64(wanted))}
}

// joined times a self-join, and puts its answers as those of the searches from
// which a peer's time is estimated: of the sample in the half for a join, and in
// the whole, where each item also finds itself, for a graph.
func (l *library[T]) joined(r protocol.Request) protocol.Reply {
	step := max(1, len(l.base)/(2*len(l.queries))) * 2
	lists := make([][]index.Neighbor[T], min(protocol.Checked, len(l.base)/2))
	add := func(id, other int, distance float64) {
		if id < step*len(lists) && id%step == 1 {
			lists[id/step] = append(lists[id/step], index.Neighbor[T]{ID: other, Distance: distance})
		}
	}
	pairs := 0
	seconds := timed(func() {
		if r.Mode == "graph" {
			for i := range lists {
				add(i*step+1, i*step+1, 0)
			}
			for p, err := range join.Graph(context.Background(), l.x, index.Nearest(int(r.Arg))) {
				check(err)
				add(p.Left, p.Right, p.Distance)
				pairs++
			}
			return
		}
		for p, err := range join.Pairs(context.Background(), l.x, r.Arg) {
			check(err)
			pairs++
			if p.Left < step*len(lists) && p.Left%2 != p.Right%2 {
				add(p.Left, p.Right/2, p.Distance)
				add(p.Right, p.Left/2, p.Distance)
			}
		}
	})
	for _, hits := range lists {
		sortHits(hits)
	}
	reply := described(r, seconds, lists)
	reply.Note = fmt.Sprint(pairs, " pairs")
	return reply
}

// command times the nearby command, which lies beside this one, on all the queries.
func (l *library[T]) command(r protocol.Request) protocol.Reply {
	name, _, _ := strings.Cut(os.Args[1], "-") // the file tells the type of its numbers
	cmd := exec.Command(filepath.Join(filepath.Dir(os.Args[0]), "nearby"), "search", os.Args[2], "--queries", os.Args[3],
		"--metric", strings.TrimSuffix(name, "64"), "-k", fmt.Sprint(r.Arg))
	file := must(os.CreateTemp(scratch, ""))
	defer os.Remove(file.Name())
	defer file.Close()
	cmd.Stdout, cmd.Stderr = file, os.Stderr
	seconds := timed(func() { check(cmd.Run()) })
	out := must(os.ReadFile(file.Name()))
	lists := make([][]index.Neighbor[T], protocol.Checked)
	for _, line := range bytes.Split(out, []byte("\n"))[1:][:len(lists)*int(r.Arg)] {
		var query int
		var hit index.Neighbor[T]
		must(fmt.Sscan(string(line), &query, &hit.ID, &hit.Distance))
		lists[query] = append(lists[query], hit)
	}
	return described(r, seconds, lists)
}
