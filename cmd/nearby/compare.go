package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"os"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/cmd/nearby/internal/report"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/trees"
)

type compareCommand struct {
	Data string `arg:"" help:"A file, a saved index, or - for standard input."`

	Queries   string      `short:"q" placeholder:"FILE" help:"Take the first 100 queries of a file. Without it, items are held out as queries."`
	Goal      queryFlags  `embed:"" set:"k=10"`
	Sample    int         `default:"50000" placeholder:"N" help:"Index at most N items, drawn at random. The default is ${default}, and 0 takes all."`
	Histogram bool        `help:"Write the histogram of distances as the result, and try no structure."`
	Flags     dataFlags   `embed:""`
	Out       outputFlags `embed:""`
}

func (*compareCommand) Help() string {
	return `For each structure: its build time and memory, the time and distance calls of a query, and whether its answers agree with a plain scan.

Examples:

  nearby compare words.txt --within 2
  nearby compare embeddings.npy --metric cosine --index vp --sample 0`
}

func (c *compareCommand) Run(out *output) error {
	if c.Sample < 0 {
		return fmt.Errorf("--sample is %d, but must not be negative", c.Sample)
	}
	return c.Flags.run(out, c.Out, paths(c.Data, c.Queries), 0, func(r runner) error { return r.compare(c) })
}

// trialQueries is the most queries that a structure is tried on.
const trialQueries = 100

func (j *job[T]) compare(c *compareCommand) error {
	if err := c.Goal.check(j.Metric); err != nil {
		return err
	}
	items, queries, err := j.draw(c)
	if err != nil {
		return err
	}
	spread := distances(j.Measure, items, queries)
	if c.Histogram {
		w, err := j.out.table(histogramColumns)
		if err != nil {
			return err
		}
		return spread.write(w)
	}
	order := slices.Sorted(maps.Keys(structures))
	if c.Flags.Index != "" {
		order = []string{strings.ToLower(c.Flags.Index)}
	}
	order = slices.DeleteFunc(order, func(name string) bool { return name == "linear" || name == "auto" })
	w, err := j.out.table(report.Texts("index"), report.Floats("build_ms", "memory_mb", "query_us", "calls"), report.Texts("agrees", "structure"))
	if err != nil {
		return err
	}
	var truth []index.Result[T]
	var wrong []string
	for _, name := range append([]string{"linear", "auto"}, order...) {
		j.Stage("trying " + name)
		r, err := j.try(cmp.Or(structures[name], nearby.Auto(j.Measure)), items, queries, c.Goal.query(10))
		if err != nil && truth == nil {
			return err
		} else if err != nil {
			j.Note("%s is left out: %v", name, err)
			continue
		}
		if truth == nil {
			truth = r.answers
		}
		agrees := "yes"
		if !slices.EqualFunc(r.answers, truth, sameAnswer) {
			agrees = "no"
			wrong = append(wrong, name)
		}
		w.Text(name)
		n := float64(len(queries))
		for _, figure := range []float64{r.build * 1e3, r.bytes / 1e6, r.query * 1e6 / n, float64(r.calls) / n} {
			w.Float(rounded(figure, 3))
		}
		w.Text(agrees)
		w.Text(r.structure)
		w.End()
	}
	if err := w.Flush(); err != nil {
		return err
	}
	if wrong != nil {
		return fmt.Errorf("the answers of %s differ from a plain scan's, which is a fault in nearby", strings.Join(wrong, ", "))
	}
	j.Note("all structures agree on %d queries among %d items", len(queries), len(items))
	j.Note("%v", spread)
	w, err = report.NewWriter(os.Stderr, report.Table, report.Options{}, nil, histogramColumns)
	if err == nil {
		j.Print(func() { err = spread.write(w) })
	}
	return err
}

// draw returns the items and queries of a comparison, the same on each run.
func (j *job[T]) draw(c *compareCommand) (items, queries []T, err error) {
	b, err := j.ReadAll(j.Data)
	if err != nil {
		return nil, nil, err
	}
	x, err := index.New(b.Items, j.Measure, trees.Linear{}) // blames a bad item while its place is known
	if err != nil {
		return nil, nil, b.Blame(err, 0)
	}
	items = b.Items
	rand.New(rand.NewPCG(1, 2)).Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
	if c.Queries == "" {
		n := min(trialQueries, (len(items)+8)/10)
		queries, items = items[:n], items[n:]
	} else {
		queries, err = j.firstQueries(x)
		if err != nil {
			return nil, nil, err
		}
	}
	if len(queries) == 0 {
		return nil, nil, errors.New("a comparison needs a query besides the items")
	}
	if c.Sample > 0 && len(items) > c.Sample {
		j.Note("drawing %d of the %d items; --sample 0 takes all", c.Sample, len(items))
		items = items[:c.Sample]
	}
	return items, queries, nil
}

// firstQueries reads the queries, and checks that the first ones suit the index.
func (j *job[T]) firstQueries(x *index.Index[T]) ([]T, error) {
	f, err := j.Other(nil, false)
	if err != nil {
		return nil, err
	}
	b, err := j.ReadAll(f)
	if err != nil {
		return nil, err
	}
	queries := b.Items[:min(len(b.Items), trialQueries)]
	_, err = x.Batch(context.Background(), queries, index.Nearest(0))
	return queries, b.Blame(err, 0)
}

// A trial is what one structure cost, and answered.
type trial[T any] struct {
	structure    string
	build, query float64 // seconds, for all items and all queries
	bytes        float64
	calls        int64
	answers      []index.Result[T]
}

func (j *job[T]) try(builder bnb.Builder, items, queries []T, query index.Query) (r trial[T], err error) {
	var x *index.Index[T]
	before := liveHeap()
	r.build, err = fastest(func() (err error) {
		x, err = index.New(items, j.Measure, builder)
		return err
	})
	if err != nil {
		return r, err
	}
	r.structure = x.Structure()
	r.bytes = max(liveHeap()-before, 0)

	r.answers = make([]index.Result[T], len(queries))
	r.query, err = fastest(func() (err error) {
		for i := 0; i < len(queries) && err == nil; i++ {
			err = x.SearchInto(&r.answers[i], queries[i], query)
		}
		return err
	})
	for _, answer := range r.answers {
		r.calls += answer.Calls
	}
	return r, err
}

func sameAnswer[T any](a, b index.Result[T]) bool {
	return slices.EqualFunc(a.Neighbors, b.Neighbors, func(a, b index.Neighbor[T]) bool { return a.ID == b.ID && a.Distance == b.Distance })
}

// fastest returns the seconds that some work takes. It repeats short work, whose
// first run mostly measures page faults and cold caches.
func fastest(work func() error) (least float64, err error) {
	least = math.Inf(1)
	for runs, spent := 0, 0.0; runs < 10 && spent < 0.05 && err == nil; runs++ {
		start := time.Now()
		err = work()
		took := time.Since(start).Seconds()
		least = min(least, took)
		spent += took
	}
	return least, err
}

func liveHeap() float64 {
	runtime.GC()
	runtime.GC() // the second frees what pools held
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return float64(stats.HeapAlloc)
}

func rounded(x float64, digits int) float64 {
	x, _ = strconv.ParseFloat(strconv.FormatFloat(x, 'e', digits-1, 64), 64)
	return x
}
