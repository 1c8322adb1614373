package partition_test

import (
	"cmp"
	"context"
	"iter"
	"maps"
	"math"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/partition"
	"github.com/nearby-go/nearby/sets"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/vector"
)

// shuffle is all that an engine does between two steps.
func shuffle(blocks []partition.Block) iter.Seq2[partition.Block, error] {
	slices.SortStableFunc(blocks, func(a, b partition.Block) int { return cmp.Or(a.Cell-b.Cell, a.Kind-b.Kind) })
	return inOrder(blocks)
}

func inOrder(blocks []partition.Block) iter.Seq2[partition.Block, error] {
	return func(yield func(partition.Block, error) bool) {
		for _, b := range blocks {
			if !yield(b, nil) {
				return
			}
		}
	}
}

func collect[E any](list *[]E) func(E) error {
	return func(e E) error {
		*list = append(*list, e)
		return nil
	}
}

// blocksOf returns the blocks that are ready to be joined.
func blocksOf[K partition.ID, T any](plan *partition.Plan[K, T], tables ...map[K]T) (blocks []partition.Block, err error) {
	for side, table := range tables {
		if err := plan.Route(partition.Side(side), maps.All(table), collect(&blocks)); err != nil {
			return nil, err
		}
	}
	if !plan.NeedsReach() {
		return blocks, nil
	}
	var second []partition.Block
	err = plan.Reach(context.Background(), shuffle(blocks), collect(&second))
	return second, err
}

func run[K partition.ID, T any](plan *partition.Plan[K, T], tables ...map[K]T) (pairs []partition.Pair[K], err error) {
	blocks, err := blocksOf(plan, tables...)
	if err != nil {
		return nil, err
	}
	err = plan.Join(context.Background(), shuffle(blocks), collect(&pairs))
	return pairs, err
}

// firstOfEach sorts the pairs, and keeps the first k of each left id, or all for a k of 0.
func firstOfEach[K partition.ID](pairs []partition.Pair[K], k int) []partition.Pair[K] {
	slices.SortFunc(pairs, func(a, b partition.Pair[K]) int {
		return cmp.Or(cmp.Compare(a.Left, b.Left), cmp.Compare(a.Distance, b.Distance), cmp.Compare(a.Right, b.Right))
	})
	var kept []partition.Pair[K]
	for i, pair := range pairs {
		if k == 0 || i < k || pairs[i-k].Left != pair.Left {
			kept = append(kept, pair)
		}
	}
	return kept
}

func bruteForce[K partition.ID, T any](m metric.Metric[T], k int, radius float64, tables ...map[K]T) (pairs []partition.Pair[K]) {
	self := len(tables) == 1
	for left, a := range tables[0] {
		for right, b := range tables[len(tables)-1] {
			if self && (left == right || k == 0 && left > right) {
				continue
			}
			if d := m.Distance(a, b); d <= radius && !math.IsInf(d, 1) {
				pairs = append(pairs, partition.Pair[K]{Left: left, Right: right, Distance: d})
			}
		}
	}
	return firstOfEach(pairs, k)
}

func queryOf(k int, radius float64) index.Query {
	if k == 0 {
		return index.Within(radius)
	}
	return index.Nearest(k).Within(radius)
}

// anyPlan checks plans from any sample, even one that has nothing to do with the tables.
func anyPlan[K partition.ID, T any](m metric.Metric[T], id func(int) K, item func(*rand.Rand) T) func(*testing.T) {
	return func(t *testing.T) {
		cut := 0
		rapid.Check(t, func(t *rapid.T) {
			random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
			crowd := item(random)
			crowded := rapid.SampledFrom([]float64{0, 0, 0.3, 1}).Draw(t, "crowded")
			draw := func() T {
				if random.Float64() < crowded {
					return crowd
				}
				return item(random)
			}
			tables := make([]map[K]T, rapid.IntRange(1, 2).Draw(t, "tables"))
			samples := make([]partition.Sample[T], len(tables))
			for i := range tables {
				tables[i] = map[K]T{}
				for range random.IntN(70) {
					tables[i][id(random.IntN(400)-100)] = draw()
				}
				for range random.IntN(120) {
					samples[i].Items = append(samples[i].Items, draw())
				}
				samples[i].Of = random.Int64N(2000)
			}
			k := rapid.SampledFrom([]int{0, 0, 1, 3, 100}).Draw(t, "k")
			radius := math.Inf(1)
			if k == 0 || rapid.Bool().Draw(t, "has a radius") {
				for range rapid.IntRange(1, 200).Draw(t, "nearness") { // a distance that occurs, for ties
					radius = min(radius, m.Distance(item(random), item(random)))
				}
			}
			job := partition.Job[T]{
				Metric: m, Query: queryOf(k, radius), Left: samples[0],
				Cells:  rapid.IntRange(0, 24).Draw(t, "cells"),
				Memory: rapid.SampledFrom([]int64{0, 1 << 18}).Draw(t, "memory"),
			}
			if len(tables) == 2 {
				job.Right = &samples[1]
			}
			plan := travelled[K](t, job)
			if plan.Regions() > 1 {
				cut++
			}
			got, err := run(plan, tables...)
			if err != nil {
				t.Fatal(err)
			}
			if plan.NeedsMerge() {
				got = firstOfEach(got, k)
			}
			got = firstOfEach(got, 0)
			if want := bruteForce(m, k, radius, tables...); !slices.Equal(got, want) {
				t.Fatalf("%d cells in %d regions give\n%v, not\n%v", plan.Cells(), plan.Regions(), got, want)
			}
		})
		if hasTriangles := !metric.TraitsOf(m).NoTriangle; hasTriangles != (cut > 0) {
			t.Errorf("%d plans had regions", cut)
		}
	}
}

// travelled returns a job's plan as another machine gets it.
func travelled[K partition.ID, T any](t rapid.TB, job partition.Job[T]) *partition.Plan[K, T] {
	t.Helper()
	plan, err := partition.NewPlan[K](job)
	if err != nil {
		t.Fatal(err)
	}
	data, err := plan.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	plan, err = partition.LoadPlan[K](data, job.Metric)
	if err != nil {
		t.Fatal(err)
	}
	return plan
}

func number(i int) int64 { return int64(i) }

func anyPlace(r *rand.Rand) vector.LatLon {
	return vector.LatLon{Lat: math.Asin(2*r.Float64()-1) * 180 / math.Pi, Lon: 360*r.Float64() - 180}
}

func anyWord(r *rand.Rand) string {
	word := make([]byte, r.IntN(8))
	for i := range word {
		word[i] = "abc"[r.IntN(3)]
	}
	return strings.Repeat("x", 6*r.IntN(3)) + string(word)
}

func anyVector(dim int) func(*rand.Rand) []float32 {
	return func(r *rand.Rand) []float32 {
		v := make([]float32, dim)
		for i := range v {
			v[i] = float32(r.NormFloat64())
		}
		return v
	}
}

func TestAnyPlanGivesThePlainJoin(t *testing.T) {
	lattice := func(r *rand.Rand) []float64 { return []float64{0.1 * float64(r.IntN(12)), 0.1 * float64(r.IntN(12))} }
	line := func(r *rand.Rand) float64 { return 0.1 * float64(r.IntN(50)) }
	hash := func(r *rand.Rand) uint64 { return (1<<r.IntN(60) - 1) ^ 1<<r.IntN(64) }
	set := func(r *rand.Rand) sets.Set[string] { return sets.Grams(anyWord(r), 2) }
	t.Run("places", anyPlan(vector.Haversine{}, number, anyPlace))
	t.Run("lattice", anyPlan(vector.L2[float64]{}, strconv.Itoa, lattice))
	t.Run("function", anyPlan(metric.Func(func(a, b float64) float64 { return math.Abs(a - b) }), number, line))
	t.Run("hashes", anyPlan(vector.Hamming64{}, number, hash))
	t.Run("words", anyPlan(strs.Levenshtein{}, strconv.Itoa, anyWord))
	t.Run("sets", anyPlan(sets.Jaccard[string]{}, number, set))
	t.Run("asymmetric", anyPlan(strs.Prefix{}, number, anyWord))
	t.Run("negative", anyPlan(vector.InnerProduct[float32]{}, number, anyVector(4)))
}
