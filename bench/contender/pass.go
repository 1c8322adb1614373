package main

import (
	"cmp"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"io"
	"math"
	"os"
	"runtime"
	"slices"

	"github.com/nearby-go/nearby/bench/protocol"
	"github.com/nearby-go/nearby/index"
)

// counted times a search that returns only its digest.
func counted[T any](r protocol.Request, queries []T, search func(q T) float64) protocol.Reply {
	digests := make([]float64, r.Count)
	seconds := timed(func() {
		for i, q := range queries[:r.Count] {
			digests[i] = search(q)
		}
	})
	return protocol.Reply{Seconds: seconds, Digests: digests[:min(r.Count, protocol.Checked)]}
}

func sortHits[T any](hits []index.Neighbor[T]) {
	slices.SortFunc(hits, func(a, b index.Neighbor[T]) int {
		return cmp.Or(cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.ID, b.ID))
	})
}

// described is the reply for lists of neighbours.
func described[T any](r protocol.Request, seconds float64, lists [][]index.Neighbor[T]) protocol.Reply {
	reply := protocol.Reply{Seconds: seconds}
	var raw [16]byte
	for _, hits := range lists[:min(len(lists), protocol.Checked)] {
		digest, hash := 0.0, fnv.New64a()
		for _, hit := range hits {
			digest += hit.Distance
			binary.LittleEndian.PutUint64(raw[:8], uint64(hit.ID))
			binary.LittleEndian.PutUint64(raw[8:], math.Float64bits(hit.Distance))
			hash.Write(raw[:])
		}
		if r.Kind == "within" {
			digest = float64(len(hits))
		}
		reply.Digests, reply.Hashes = append(reply.Digests, digest), append(reply.Hashes, hash.Sum64())
	}
	return reply
}

// A lister times searches that list their neighbours, in buffers that it reuses.
type lister[T any] struct {
	*workload[T]
	results [protocol.Checked + 1]index.Result[T]
	writes  map[string]float64 // the mean time of each kind of write that was made
}

func (l *lister[T]) listed(r protocol.Request, search func(into *index.Result[T], q T)) protocol.Reply {
	seconds := timed(func() {
		for i, q := range l.queries[:r.Count] {
			search(&l.results[min(i, protocol.Checked)], q)
		}
	})
	return described(r, seconds, converted(l.results[:min(r.Count, protocol.Checked)], func(r index.Result[T]) []index.Neighbor[T] { return r.Neighbors }))
}

// A filter passes one id in 1000, and a tenant has one in 100. Both take the chosen id.
const (
	tenants = 100
	chosen  = 7
)

func passes(id int) bool { return id%1000 == chosen }

func (w *workload[T]) tenantIDs() (ids []int) {
	for id := chosen; id < len(w.base); id += tenants {
		ids = append(ids, id)
	}
	return ids
}

// A writer is an index or the loop's slice.
type writer[T any] interface {
	Insert(item T) (id int, err error)
	Update(id int, item T) error
	Delete(id int) error
}

// written makes up to 1000 writes, on its first pass only, so that all contenders
// reach the same state. Each pass adds the mean time of a write to each search.
func (l *lister[T]) written(r protocol.Request, w writer[T], search func(*index.Result[T], T)) protocol.Reply {
	if _, done := l.writes[r.Mode]; !done {
		n := min(len(l.base)/2, 1000)
		l.writes[r.Mode] = timed(func() {
			for i := range n {
				switch id := i * (len(l.base) / n); r.Mode {
				case "insert":
					must(w.Insert(l.queries[len(l.queries)-1-i]))
				case "update":
					check(w.Update(id, l.queries[i]))
				case "delete":
					check(w.Delete(id + 1))
				}
			}
		}) / float64(n)
	}
	reply := l.listed(r, search)
	reply.Seconds += l.writes[r.Mode] * float64(r.Count)
	reply.Note = fmt.Sprintf("the write alone takes %.1f µs", l.writes[r.Mode]*1e6)
	return reply
}

// saved times writing a file, or else reading it back and answering one query.
func (l *lister[T]) saved(r protocol.Request, save func(io.Writer) error, load func(io.Reader) func(*index.Result[T], T)) protocol.Reply {
	file := must(os.CreateTemp(scratch, ""))
	defer os.Remove(file.Name())
	defer file.Close()
	runtime.GC()
	seconds := timed(func() { check(save(file)) })
	if r.Mode == "save" {
		return protocol.Reply{Seconds: seconds, Note: fmt.Sprintf("%.3g MB", float64(must(file.Stat()).Size())/1e6)}
	}
	must(file.Seek(0, io.SeekStart))
	return l.loaded(r, func() func(*index.Result[T], T) { return load(file) })
}

// loaded times a load and its first search.
func (l *lister[T]) loaded(r protocol.Request, load func() func(*index.Result[T], T)) protocol.Reply {
	var search func(*index.Result[T], T)
	runtime.GC()
	seconds := timed(func() {
		search = load()
		search(&l.results[0], l.queries[0])
	})
	reply := l.listed(r, search)
	reply.Seconds = seconds
	return reply
}
