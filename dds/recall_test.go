package dds_test

import (
	"bytes"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/nearby-go/nearby/dds"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/index/join"
	"github.com/nearby-go/nearby/vector"
)

const topicDims = 96

// topics is like text: each point mixes a few of many directions, and has some noise.
func topics(mixed int) shape {
	directions := normal.draw(9, 300, topicDims)
	return func(r *rand.Rand, dim int) point {
		p := normal.times(0.35)(r, dim)
		for range mixed {
			weight := r.ExpFloat64()
			for i, x := range directions[int(300*r.Float64()*r.Float64())] {
				p[i] += weight * x
			}
		}
		return p
	}
}

var normal = each(func(r *rand.Rand, _ int) float64 { return r.NormFloat64() })

var topicIndex = sync.OnceValue(func() *index.Index[point] {
	return must(index.New(topics(3).draw(1, 12_000, topicDims), vector.Cosine[float64]{}, dds.Scan{}))
})

func must[T any](v T, err error) T {
	if err != nil {
		panic(err)
	}
	return v
}

// checkRecall allows for the sample's noise. It also checks that distances are the metric's own.
func checkRecall(t *testing.T, x *index.Index[point], queries []point, query index.Query, recall float64) {
	t.Helper()
	want := must(x.Batch(t.Context(), queries, query))
	found, all := 0.0, 0.0
	for i, hits := range must(x.Batch(t.Context(), queries, query.Recall(recall))) {
		all += float64(len(want[i]))
		for _, hit := range hits {
			if hit.Distance != x.Metric().Distance(queries[i], hit.Item) {
				t.Fatalf("query %d has id %d at %v", i, hit.ID, hit.Distance)
			}
			if slices.ContainsFunc(want[i], func(n index.Neighbor[point]) bool { return n.ID == hit.ID }) {
				found++
			}
		}
	}
	if noise := 2 * math.Sqrt((1-recall)/all); !(found/all >= recall-noise) {
		t.Errorf("a recall of %v gives %v of %v", recall, found, all)
	}
}

func TestRecall(t *testing.T) {
	if testing.Short() {
		t.Skip("cells take many items")
	}
	x := topicIndex()
	queries := topics(3).draw(2, 300, topicDims)
	near := make([]bool, x.Len())
	for _, hit := range must(x.Nearest(queries[0], x.Len()/10)) {
		near[hit.ID] = true
	}
	ten := index.Nearest(10)
	for name, c := range map[string]struct {
		queries []point
		query   index.Query
	}{
		"k = 1":          {queries, index.Nearest(1)},
		"k = 10":         {queries, ten},
		"k = 70":         {queries[:50], index.Nearest(70)},
		"a radius":       {queries, index.Within(0.2)},
		"half":           {queries, ten.Where(func(id int) bool { return id%2 == 0 })},
		"one topic":      {queries, ten.Where(func(id int) bool { return near[id] })},
		"single topics":  {topics(1).draw(3, 300, topicDims), ten},
		"many topics":    {topics(12).draw(3, 300, topicDims), ten},
		"no topic":       {normal.draw(3, 100, topicDims), ten},
		"with a budget":  {queries, ten.Budget(5000)},
		"a small radius": {queries, ten.Within(0.1)},
	} {
		for _, recall := range []float64{0.8, 0.95, 0.99} {
			t.Run(fmt.Sprint(name, recall), func(t *testing.T) { checkRecall(t, x, c.queries, c.query, recall) })
		}
	}
	_, exact := work(t, x, queries, ten)
	_, most := work(t, x, queries, ten.Recall(0.99))
	_, some := work(t, x, queries, ten.Recall(0.8))
	if most > exact/2 || some >= most {
		t.Errorf("the exact search reads %d bytes, a recall of 0.99 %d, and one of 0.8 %d", exact, most, some)
	}
	for recall, exact := range map[float64]bool{0.9: false, 0.99999: true, 1: true} {
		var r result
		if err := x.SearchInto(&r, queries[0], ten.Recall(recall)); err != nil || r.Exact != exact {
			t.Errorf("a recall of %v gives Exact %v and the error %v", recall, r.Exact, err)
		}
	}
}

func TestRecallAfterSavingAndWrites(t *testing.T) {
	if testing.Short() {
		t.Skip("cells take many items")
	}
	x, query := topicIndex(), index.Nearest(10).Recall(0.9)
	var file bytes.Buffer
	path := filepath.Join(t.TempDir(), "index")
	if err := x.Save(&file); err != nil || os.WriteFile(path, file.Bytes(), 0o600) != nil {
		t.Fatal(err)
	}
	loaded := must(index.Load(&file, x.Metric(), dds.Scan{}))
	mapped := must(index.Open(path, x.Metric(), dds.Scan{}))
	defer mapped.Close()
	queries := topics(3).draw(2, 300, topicDims)
	batch := must(x.Batch(t.Context(), queries, query))
	for i, q := range queries {
		for _, hits := range [][]index.Neighbor[point]{must(loaded.Search(q, query)), must(mapped.Search(q, query))} {
			if !slices.EqualFunc(hits, batch[i], func(a, b index.Neighbor[point]) bool { return a.ID == b.ID }) {
				t.Fatalf("query %d has other answers from the file", i)
			}
		}
	}
	for i, item := range topics(2).draw(4, 900, topicDims) {
		must(loaded.Insert(item))
		must(0, loaded.Delete(11*i))
	}
	checkRecall(t, loaded, queries, index.Nearest(10), 0.9)
}

// An item finds itself for free, which must not count toward its recall.
func TestRecallOfAGraph(t *testing.T) {
	if testing.Short() {
		t.Skip("cells take many items")
	}
	x := topicIndex()
	var nearest [2][]int
	for i, query := range []index.Query{index.Nearest(1), index.Nearest(1).Recall(0.9)} {
		for pair, err := range join.Graph(t.Context(), x, query) {
			nearest[i] = append(nearest[i], must(pair, err).Right)
		}
	}
	missed := 0
	for i, id := range nearest[0] {
		if nearest[1][i] != id {
			missed++
		}
	}
	if missed == 0 || missed > x.Len()/10 {
		t.Errorf("%d of %d neighbours are missed", missed, x.Len())
	}
}

// These shapes give the signs and the centres little to go by, or mislead the calibration.
func TestRecallOnAwkwardData(t *testing.T) {
	if testing.Short() {
		t.Skip("cells take many items")
	}
	text := topics(3)
	for name, c := range map[string]struct{ items, queries shape }{
		"no structure": {uniform, uniform},
		"far clusters": {clusters(30, 1e4), clusters(30, 1e4)},
		"off clusters": {clusters(80, 4), clusters(200, 4)},
		"outliers":     {text.sometimes(0.01, 1e30), text},
		"near copies":  {nearCopies(text.draw(5, 1500, topicDims)), text},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			x := build(t, c.items.draw(1, 9000, topicDims), l2, dds.Scan{})
			for _, k := range []int{1, 10} {
				checkRecall(t, x, c.queries.draw(2, 300, topicDims), index.Nearest(k), 0.95)
			}
		})
	}
}

func nearCopies(originals []point) shape {
	return func(r *rand.Rand, dim int) point {
		p := normal.times(0.01)(r, dim)
		for i, x := range originals[r.IntN(len(originals))] {
			p[i] += x
		}
		return p
	}
}

func TestRecallOfProducts(t *testing.T) {
	if testing.Short() {
		t.Skip("cells take many items")
	}
	x := build(t, topics(3).sometimes(0.0005, 1e6).draw(1, 9000, topicDims), vector.InnerProduct[float64]{}, dds.Scan{})
	if strings.Contains(x.Structure(), "cells") {
		t.Errorf("with a few long items, whose gaps would mislead the calibration, the structure is %q", x.Structure())
	}
	x = build(t, topics(3).draw(1, 9000, topicDims), vector.InnerProduct[float64]{}, dds.Scan{})
	checkRecall(t, x, topics(3).draw(2, 300, topicDims), index.Nearest(10), 0.95)
	if !strings.Contains(x.Structure(), "cells") {
		t.Errorf("the structure is %q", x.Structure())
	}
}

// BenchmarkRecall is for tuning the constants of the cells. The depth follows them, so only the time counts.
func BenchmarkRecall(b *testing.B) {
	x := must(index.New(topics(3).draw(1, 100_000, topicDims), vector.Cosine[float64]{}, dds.Scan{}))
	for _, recall := range []float64{0.9, 0.95, 0.99, 1} {
		b.Run(fmt.Sprint(recall), func(b *testing.B) {
			timeSearches(b, x, topics(3).draw(2, 1000, topicDims), index.Nearest(10).Recall(recall))
		})
	}
}
