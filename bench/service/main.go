// Service times a collection of embeddings with metadata beside chromem-go's: writing in batches, opening
// and searching. It checks that both find the same neighbours. Both use all cores.
package main

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"log"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"syscall"
	"time"

	"codeberg.org/sbinet/npyio/npy"
	"github.com/philippgille/chromem-go"

	"github.com/nearby-go/nearby/collection"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/vector"
)

const (
	k       = 10
	tenants = 100
	queries = 40
)

var (
	workload = flag.String("workload", filepath.Join(must(os.UserCacheDir()), "nearby-bench/data/embed"), "what precedes .base.npy and .query.npy")
	n        = flag.Int("n", 100_000, "the most entries")
	batch    = flag.Int("batch", 1000, "the entries in one write")
	dir      = flag.String("dir", os.TempDir(), "where to write the files, which are removed afterwards")

	ctx = context.Background()
)

type passage struct {
	Tenant, Source, Text string
}

type entry = collection.Entry[[]float32, passage]

// A contender keeps entries in a folder. An empty tenant is no filter.
type contender interface {
	open(dir string)
	put(entries []entry)
	search(q []float32, tenant string) (distances []float64)
	close()
}

type ours struct {
	c *collection.Collection[[]float32, passage]
}

func (o *ours) open(dir string) {
	byTenant := collection.Tags(func(p passage) []string { return []string{p.Tenant} })
	o.c = must(collection.Open[[]float32, passage](dir, vector.Cosine[float32]{}, byTenant))
}

func (o *ours) put(entries []entry) { check(o.c.PutAll(entries)) }

func (o *ours) search(q []float32, tenant string) (distances []float64) {
	search := o.c.Search
	if tenant != "" {
		search = o.c.Tagged(tenant).Search
	}
	for _, hit := range must(search(ctx, q, index.Nearest(k))) {
		distances = append(distances, hit.Distance)
	}
	return distances
}

func (o *ours) close() {
	check(o.c.Close())
	o.c = nil
}

type theirs struct{ c *chromem.Collection }

func (t *theirs) open(dir string) {
	const compress = false // which is faster
	t.c = must(must(chromem.NewPersistentDB(dir, compress)).GetOrCreateCollection("passages", nil, nil))
}

func (t *theirs) put(entries []entry) {
	documents := make([]chromem.Document, len(entries))
	for i, e := range entries {
		metadata := map[string]string{"tenant": e.Value.Tenant, "source": e.Value.Source}
		documents[i] = chromem.Document{ID: e.Key, Embedding: e.Item, Metadata: metadata, Content: e.Value.Text}
	}
	check(t.c.AddDocuments(ctx, documents, runtime.GOMAXPROCS(0)))
}

func (t *theirs) search(q []float32, tenant string) (distances []float64) {
	var where map[string]string
	if tenant != "" {
		where = map[string]string{"tenant": tenant}
	}
	for _, hit := range must(t.c.QueryEmbedding(ctx, q, k, where, nil)) {
		distances = append(distances, 1-float64(hit.Similarity))
	}
	return distances
}

func (t *theirs) close() { t.c = nil }

// A run is what one contender took for each operation, and what it found.
type run struct {
	seconds   map[string]float64
	distances []float64
}

var operations = []string{"write in batches", "write in batches, and close", "open, and search once", "search", "search one tenant"}

func measure(c contender, dir string, entries []entry, asked [][]float32) run {
	r := run{seconds: map[string]float64{}}
	syscall.Sync() // what the other has left unwritten is not this one's to wait for
	c.open(dir)
	r.seconds[operations[0]] = timed(func() {
		for some := range slices.Chunk(entries, *batch) {
			c.put(some)
		}
	})
	r.seconds[operations[1]] = r.seconds[operations[0]] + timed(c.close)

	r.seconds[operations[2]] = math.Inf(1)
	for pass := range 2 { // the first waits for the system to find memory
		if pass > 0 {
			c.close()
		}
		runtime.GC()
		r.seconds[operations[2]] = min(r.seconds[operations[2]], timed(func() {
			c.open(dir)
			c.search(asked[0], "")
		}))
	}
	for i, tenant := range []string{"", "tenant 7"} {
		runtime.GC()
		r.seconds[operations[3+i]] = timed(func() {
			for _, q := range asked {
				r.distances = append(r.distances, c.search(q, tenant)...)
			}
		}) / float64(len(asked))
	}
	c.close()
	return r
}

func main() {
	flag.Parse()
	vectors, asked := rows(*workload+".base.npy"), rows(*workload + ".query.npy")[:queries]
	entries := make([]entry, min(*n, len(vectors)))
	for i := range entries {
		id := strconv.Itoa(i)
		text := "Passage " + id + " stands for a sentence of ordinary length, which a search returns with its source."
		entries[i] = entry{Key: "doc-" + id, Item: vectors[i], Value: passage{fmt.Sprint("tenant ", i%tenants), "files/" + id + ".md", text}}
	}
	folder := must(os.MkdirTemp(*dir, "service"))
	a := measure(new(ours), filepath.Join(folder, "nearby"), entries, asked)
	b := measure(new(theirs), filepath.Join(folder, "chromem"), entries, asked)

	fmt.Printf("%d entries of %d dimensions\n\n| Operation | nearby, ms | chromem-go, ms | Ratio |\n|---|---|---|---|\n", len(entries), len(vectors[0]))
	for _, name := range operations {
		fmt.Printf("| %s | %.4g | %.4g | %.3g |\n", name, 1000*a.seconds[name], 1000*b.seconds[name], b.seconds[name]/a.seconds[name])
	}
	check(os.RemoveAll(folder))
	if !slices.EqualFunc(a.distances, b.distances, func(x, y float64) bool { return math.Abs(x-y) < 1e-5 }) {
		log.Fatal("the neighbours differ")
	}
}

func rows(path string) [][]float32 {
	file := must(os.Open(path))
	defer file.Close()
	array := must(npy.NewReader(bufio.NewReader(file)))
	var numbers []float32
	check(array.Read(&numbers))
	return slices.Collect(slices.Chunk(numbers, array.Header.Descr.Shape[1]))
}

func timed(f func()) (seconds float64) {
	start := time.Now()
	f()
	return time.Since(start).Seconds()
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
