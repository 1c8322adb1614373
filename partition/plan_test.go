package partition_test

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/partition"
	"github.com/nearby-go/nearby/sets"
	"github.com/nearby-go/nearby/strs"
	"github.com/nearby-go/nearby/vector"
)

// tableOf returns n items, and a sample of them.
func tableOf[T any](n, sampled int, item func(*rand.Rand) T) (map[int64]T, partition.Sample[T]) {
	random := rand.New(rand.NewPCG(3, 4))
	table := make(map[int64]T, n)
	sample := partition.Sample[T]{Of: int64(n)}
	for id := range int64(n) {
		table[id] = item(random)
		if id < int64(sampled) {
			sample.Items = append(sample.Items, table[id])
		}
	}
	return table, sample
}

// townPlace draws from towns of very different sizes, each some ten kilometres wide.
func townPlace(r *rand.Rand) vector.LatLon {
	town := anyPlace(rand.New(rand.NewPCG(uint64(math.Exp(8*r.Float64())), 0)))
	return vector.LatLon{Lat: 0.9*town.Lat + 0.1*r.NormFloat64(), Lon: town.Lon + 0.1*r.NormFloat64()}
}

func TestPlacesAreSeldomCopied(t *testing.T) {
	if testing.Short() {
		t.Skip("it routes many places")
	}
	const n, cells = 50_000, 64
	for name, item := range map[string]func(*rand.Rand) vector.LatLon{"even": anyPlace, "towns": townPlace} {
		table, sample := tableOf(n, 256*cells, item)
		for _, query := range []index.Query{index.Within(0.2), index.Nearest(3)} {
			plan := travelled[int64](t, partition.Job[vector.LatLon]{Metric: vector.Haversine{}, Query: query, Left: sample, Cells: cells})
			blocks, err := blocksOf(plan, table)
			if err != nil {
				t.Fatal(err)
			}
			rows := partition.RowsByCell(plan, blocks)
			total := 0
			for _, count := range rows {
				total += count
			}
			copies := float64(total) / n
			t.Logf("%s: %d cells, %.3f copies (%.3f estimated), at most %d rows", name, plan.Cells(), copies, plan.Copies(), slices.Max(rows))
			if plan.Cells() < cells || copies >= 1.5 || math.Abs(copies-plan.Copies()) > 0.15 || slices.Max(rows) > 3*total/cells {
				t.Errorf("%s: that is too few cells, too many copies, a poor estimate, or uneven", name)
			}
		}
	}
}

func TestManyDimensionsGetAGrid(t *testing.T) {
	_, sample := tableOf(2000, 2000, anyVector(64))
	job := partition.Job[[]float32]{Metric: vector.L2[float32]{}, Query: index.Within(8), Left: sample, Cells: 36}
	if plan := travelled[int64](t, job); plan.Regions() != 1 || plan.Cells() != 36 || plan.Copies() != 8 {
		t.Errorf("got %d regions, %d cells and %v copies", plan.Regions(), plan.Cells(), plan.Copies())
	}
}

func TestASmallTableGoesToEveryCell(t *testing.T) {
	_, customers := tableOf(2000, 2000, anyPlace)
	_, stores := tableOf(100, 100, anyPlace)
	customers.Of = 1e9
	job := partition.Job[vector.LatLon]{Metric: vector.Haversine{}, Query: index.Nearest(1), Left: customers, Right: &stores, Cells: 50}
	if plan := travelled[int64](t, job); plan.NeedsReach() || plan.Copies() > 1.001 {
		t.Errorf("got %d regions and %v copies", plan.Regions(), plan.Copies())
	}
}

func liveHeap() int64 {
	runtime.GC()
	runtime.GC() // the second empties the pools
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// fits checks the memory that each cell holds while it is searched, with two in five items alike.
func fits[T any](m metric.Metric[T], n int, item func(*rand.Rand) T) func(*testing.T) {
	return func(t *testing.T) {
		defer runtime.GOMAXPROCS(runtime.GOMAXPROCS(1)) // each core has searchers of its own
		const memory = 6 << 20
		table, sample := tableOf(n, n/20, func(r *rand.Rand) T {
			if r.IntN(5) < 2 {
				r = rand.New(rand.NewPCG(0, 0))
			}
			return item(r)
		})
		few, left := tableOf(20, 20, item)
		plan := travelled[int64](t, partition.Job[T]{Metric: m, Query: index.Nearest(1), Left: left, Right: &sample, Memory: memory})
		blocks, err := blocksOf(plan, few, table)
		if err != nil {
			t.Fatal(err)
		}
		before := liveHeap()
		var most int64
		err = plan.Join(context.Background(), shuffle(blocks), func(pair partition.Pair[int64]) error {
			if pair.Left%8 == 0 {
				most = max(most, liveHeap()-before)
			}
			return nil
		})
		runtime.KeepAlive(blocks)
		t.Logf("%d cells hold at most %d bytes", plan.Cells(), most)
		if err != nil || plan.Cells() < 3 || most <= 0 || most > memory {
			t.Errorf("they may hold %d; error: %v", memory, err)
		}
	}
}

func TestCellsFitTheirMemory(t *testing.T) {
	if testing.Short() {
		t.Skip("it fills many cells")
	}
	word := func(r *rand.Rand) string { return fmt.Sprintf("%x", r.Uint64()>>r.IntN(40)) }
	t.Run("places", fits(vector.Haversine{}, 60_000, anyPlace))
	t.Run("hashes", fits(vector.Hamming64{}, 60_000, (*rand.Rand).Uint64))
	t.Run("vectors", fits(vector.L2[float32]{}, 12_000, anyVector(64)))
	t.Run("words", fits(strs.Levenshtein{}, 40_000, word))
	t.Run("sets", fits(sets.Jaccard[string]{}, 12_000, func(r *rand.Rand) sets.Set[string] { return sets.Grams(word(r), 3) }))
}

func placesPlan(t *testing.T, query index.Query) (*partition.Plan[int64, vector.LatLon], map[int64]vector.LatLon) {
	table, sample := tableOf(500, 500, anyPlace)
	return travelled[int64](t, partition.Job[vector.LatLon]{Metric: vector.Haversine{}, Query: query, Left: sample, Cells: 4}), table
}

func wantError(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got the error %v, want one with %q", err, text)
	}
}

func TestBadJobs(t *testing.T) {
	for text, job := range map[string]partition.Job[uint64]{
		"no metric":     {Query: index.Nearest(1)},
		"one neighbour": {Metric: vector.Hamming64{}},
		"a number":      {Metric: vector.Hamming64{}, Query: index.Within(math.NaN())},
		"exact":         {Metric: vector.Hamming64{}, Query: index.Nearest(1).Approximate(1)},
		"no filter":     {Metric: vector.Hamming64{}, Query: index.Nearest(1).Among([]int{1})},
		"not negative":  {Metric: vector.Hamming64{}, Query: index.Nearest(1), Memory: -1},
		"more memory":   {Metric: vector.Hamming64{}, Query: index.Within(1), Memory: 1, Left: partition.Sample[uint64]{Items: []uint64{1}, Of: 1e12}},
	} {
		_, err := partition.NewPlan[int64](job)
		wantError(t, err, text)
	}
}

func TestBadRowsAreNamed(t *testing.T) {
	for _, query := range []index.Query{index.Within(100), index.Within(20_000), index.Nearest(1)} {
		plan, table := placesPlan(t, query)
		table[777] = vector.LatLon{Lat: 95}
		_, err := run(plan, table)
		wantError(t, err, "id 777: latitude 95")
	}
}

func TestRepeatedIDsAreRefused(t *testing.T) {
	plan, table := placesPlan(t, index.Within(100))
	blocks, err := blocksOf(plan, table)
	if err != nil {
		t.Fatal(err)
	}
	err = plan.Route(partition.Left, maps.All(map[int64]vector.LatLon{7: {}}), collect(&blocks))
	if err != nil {
		t.Fatal(err)
	}
	wantError(t, plan.Join(t.Context(), shuffle(blocks), collect(new([]partition.Pair[int64]))), "have the id 7")
}

func TestAFaultyEngineIsCaught(t *testing.T) {
	plan, table := placesPlan(t, index.Within(500))
	blocks, err := blocksOf(plan, table)
	if err != nil {
		t.Fatal(err)
	}
	join := func(ctx context.Context, blocks []partition.Block) error {
		return plan.Join(ctx, inOrder(blocks), collect(new([]partition.Pair[int64])))
	}
	cancelled, cancel := context.WithCancel(t.Context())
	cancel()
	if err := join(cancelled, blocks); !errors.Is(err, context.Canceled) {
		t.Errorf("a cancelled join gives the error %v", err)
	}
	slices.Reverse(blocks)
	wantError(t, join(t.Context(), blocks), "out of order")
	blocks[0].Data[30]++
	wantError(t, join(t.Context(), blocks), "damaged")

	data, err := plan.MarshalBinary()
	if err != nil {
		t.Fatal(err)
	}
	_, err = partition.LoadPlan[int64](data[1:], vector.Haversine{})
	wantError(t, err, "damaged")
	_, err = partition.LoadPlan[int64](data, metric.Func(vector.Haversine{}.Distance))
	wantError(t, err, "wrong metric")
}
