package join

import (
	"cmp"
	"iter"
	"math"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/trees"
)

type point struct{ x, y float64 }

func euclid(a, b point) float64 { return math.Hypot(a.x-b.x, a.y-b.y) }

// pairwise is a scan that is a Joiner, for all but large radii.
type pairwise struct {
	bnb.Hierarchy
	space *bnb.Space
}

func (pairwise) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	scan, err := trees.Linear{}.Build(sp)
	return pairwise{scan, sp}, err
}

func (h pairwise) Join(radius float64) (tasks []iter.Seq[bnb.Pair]) {
	if radius > 8 {
		return nil
	}
	for b := range h.space.Len {
		tasks = append(tasks, func(yield func(bnb.Pair) bool) {
			h.space.From(b, func(p bnb.Probe) {
				for a := range b {
					if d := p.Distance(a, radius); d <= radius && !yield(bnb.Pair{A: a, B: b, Distance: d}) {
						return
					}
				}
			})
		})
	}
	return tasks
}

// A world is a metric, with structures and radii that suit it.
type world struct {
	metric.Metric[point]
	builders []bnb.Builder
	radii    []float64
}

var worlds = rapid.SampledFrom([]world{
	{metric.Func(euclid), []bnb.Builder{trees.VP{}, pairwise{}}, []float64{0, 1, math.Sqrt2, 3, 10, math.Inf(1)}},
	{metric.Func(func(a, b point) int { return int(math.Abs(a.x - b.x)) }), []bnb.Builder{trees.VP{}, pairwise{}}, []float64{0, 1, 2}},
	{metric.NonMetric(func(a, b point) float64 { return max(a.x-b.x, 0) + math.Abs(a.y-2*b.y) }), []bnb.Builder{trees.Linear{}}, []float64{0, 1, 4}},
	{metric.NonMetric(func(a, b point) float64 { // many pairs are never a result, some only in one direction
		if int(a.x+2*b.x)%3 != 0 || a.y > b.y+20 {
			return math.Inf(1)
		}
		return euclid(a, b)
	}), []bnb.Builder{trees.Linear{}}, []float64{0, 5, math.Inf(1)}},
	{metric.Similarity(func(a, b point) float64 { return a.x*b.x - a.y*b.y }), []bnb.Builder{trees.Linear{}}, []float64{-200, -20, 0, 3}},
})

func points(side int) *rapid.Generator[point] {
	return rapid.Custom(func(t *rapid.T) point {
		return point{float64(rapid.IntRange(0, side).Draw(t, "x")), float64(rapid.IntRange(0, side).Draw(t, "y"))}
	})
}

// draw returns an index that may have dead slots, several parts and a tail.
func (w world) draw(t *rapid.T) *index.Index[point] {
	item := points(rapid.SampledFrom([]int{1, 8, 40}).Draw(t, "side"))
	n := rapid.SampledFrom([]int{0, 1, 2, 7, 40, 160}).Draw(t, "size")
	x := must(index.New(rapid.SliceOfN(item, n, n).Draw(t, "items"), w.Metric, rapid.SampledFrom(w.builders).Draw(t, "builder")))
	for range rapid.SampledFrom([]int{0, 3, 70}).Draw(t, "writes") {
		ids := x.IDs()
		var err error
		switch write := rapid.IntRange(0, 3).Draw(t, "write"); {
		case write < 2 || len(ids) == 0:
			_, err = x.Insert(item.Draw(t, "item"))
		case write == 2:
			err = x.Delete(rapid.SampledFrom(ids).Draw(t, "id"))
		default:
			err = x.Update(rapid.SampledFrom(ids).Draw(t, "id"), item.Draw(t, "item"))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	return x
}

func restoreLimits(t *testing.T) {
	old := limits
	t.Cleanup(func() { limits = old })
}

// property runs a check with tiny limits, so that small inputs cross all of them.
func property(t *testing.T, check func(*rapid.T, world)) {
	restoreLimits(t)
	limits = tuning{block: 8, hits: 16, quota: 2, crowd: 3, sampling: 2, spare: 1, buildPrice: 1}
	rapid.Check(t, func(t *rapid.T) { check(t, worlds.Draw(t, "world")) })
}

// everyPair measures from each item of left to each of right, and keeps the k
// nearest that pass.
func everyPair[T any](left, right *index.Index[T], k int, pass func(Pair) bool) (pairs []Pair) {
	for a, from := range left.All() {
		var row []Pair
		for b, to := range right.All() {
			if p := (Pair{a, b, right.Metric().Distance(from, to)}); p.Distance < math.Inf(1) && pass(p) {
				row = append(row, p)
			}
		}
		slices.SortStableFunc(row, byDistance)
		pairs = append(pairs, row[:min(k, len(row))]...)
	}
	return pairs
}

func byDistance(a, b Pair) int { return cmp.Compare(a.Distance, b.Distance) }

func byIDs(a, b Pair) int { return cmp.Or(a.Left-b.Left, a.Right-b.Right) }

func collect[V any](seq iter.Seq2[V, error]) (all []V, err error) {
	for v, err := range seq {
		if err != nil {
			return all, err
		}
		all = append(all, v)
	}
	return all, nil
}

func must[V any](v V, err error) V {
	if err != nil {
		panic(err)
	}
	return v
}

func same[V comparable](t rapid.TB, got, want []V) {
	t.Helper()
	for i := range min(len(got), len(want)) {
		if got[i] != want[i] {
			t.Fatalf("result %d is %v, want %v", i, got[i], want[i])
		}
	}
	if len(got) != len(want) {
		t.Fatalf("got %d results, want %d", len(got), len(want))
	}
}
