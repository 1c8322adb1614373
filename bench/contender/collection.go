package main

import (
	"context"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"

	"github.com/philippgille/chromem-go"

	"github.com/nearby-go/nearby/bench/protocol"
	"github.com/nearby-go/nearby/collection"
	"github.com/nearby-go/nearby/index"
)

// A collection and chromem-go keep each item under its id, with a passage. Their build is
// to write them all, "among" searches one tenant, "where" filters by the passage,
// and "load" opens the folder and searches once.

type passage struct{ Tenant, Source, Text string }

func tenantOf(id int) string { return strconv.Itoa(id % tenants) }

func passageOf(id int) passage {
	key := strconv.Itoa(id)
	text := "Passage " + key + " stands for a sentence of ordinary length, which a search returns with its source."
	return passage{tenantOf(id), fmt.Sprintf("files/%03d.md", id), text}
}

func (p passage) passes() bool { return strings.HasSuffix(p.Source, "007.md") }

// inBatches passes the items to put, as entries.
func inBatches[T any](items []T, put func([]collection.Entry[T, passage])) {
	const batch = 1000
	id := -1
	for some := range slices.Chunk(items, batch) {
		put(converted(some, func(item T) collection.Entry[T, passage] {
			id++
			return collection.Entry[T, passage]{Key: strconv.Itoa(id), Item: item, Value: passageOf(id)}
		}))
	}
}

func newCollection[T any](w *workload[T], g *protocol.Greeting) contender {
	g.Name = "collection"
	dir := must(os.MkdirTemp(scratch, ""))
	open := func() *collection.Collection[T, passage] {
		return must(collection.Open[T, passage](dir, w.metric, collection.Tags(func(p passage) []string { return []string{p.Tenant} })))
	}
	c := open()
	inBatches(w.base, func(entries []collection.Entry[T, passage]) { check(c.PutAll(entries)) })
	l := lister[T]{workload: w}
	var closing float64
	return func(r protocol.Request) protocol.Reply {
		search := func(into *index.Result[T], q T) {
			view := c.Where(nil)
			switch r.Mode {
			case "among":
				view = c.Tagged(tenantOf(chosen))
			case "where":
				view = c.Where(func(_ string, p passage) bool { return p.passes() })
			}
			into.Neighbors = converted(must(view.Search(context.Background(), q, index.Nearest(int(r.Arg)))), func(hit collection.Hit[T, passage]) index.Neighbor[T] {
				return index.Neighbor[T]{ID: must(strconv.Atoi(hit.Key)), Distance: hit.Distance}
			})
		}
		if closing == 0 { // which also lets the index settle
			closing = timed(func() { check(c.Close()) })
			c = open()
		}
		if r.Mode == "batch" { // the answers of the build
			reply := l.listed(r, search)
			reply.Note = fmt.Sprintf("then `Close` takes %.2g s", closing)
			return reply
		}
		if r.Mode != "load" {
			return l.listed(r, search)
		}
		check(c.Close())
		return l.loaded(r, func() func(*index.Result[T], T) {
			c = open()
			return search
		})
	}
}

func newChromem(w *workload[[]float32], g *protocol.Greeting) contender {
	g.Name = "chromem-go 0.7.0"
	dir := must(os.MkdirTemp(scratch, ""))
	open := func() *chromem.Collection {
		const compress = false // which is faster
		return must(must(chromem.NewPersistentDB(dir, compress)).GetOrCreateCollection("passages", nil, nil))
	}
	c := open()
	inBatches(w.base, func(entries []collection.Entry[[]float32, passage]) {
		documents := converted(entries, func(e collection.Entry[[]float32, passage]) chromem.Document {
			metadata := map[string]string{"tenant": e.Value.Tenant, "source": e.Value.Source}
			return chromem.Document{ID: e.Key, Embedding: e.Item, Metadata: metadata, Content: e.Value.Text}
		})
		check(c.AddDocuments(context.Background(), documents, runtime.GOMAXPROCS(0)))
	})
	l := lister[[]float32]{workload: w}
	return func(r protocol.Request) (reply protocol.Reply) {
		var where map[string]string
		if r.Mode == "among" {
			where = map[string]string{"tenant": tenantOf(chosen)}
		}
		search := func(into *index.Result[[]float32], q []float32) {
			into.Neighbors = converted(must(c.QueryEmbedding(context.Background(), q, int(r.Arg), where, nil)), func(hit chromem.Result) index.Neighbor[[]float32] {
				return index.Neighbor[[]float32]{Distance: 1 - float64(hit.Similarity)}
			})
		}
		if r.Mode == "load" {
			r.Count = 1 // its searches are slow
			reply = l.loaded(r, func() func(*index.Result[[]float32], []float32) {
				c = open()
				return search
			})
		} else {
			reply = l.listed(r, search)
		}
		reply.Hashes = nil // it computes in float32
		return reply
	}
}
