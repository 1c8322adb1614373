package dds

import (
	"math"
	"slices"
	"sync"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
)

const (
	leafBlocks = 4
	leafSize   = leafBlocks * kernel.Block // the items in one box
	runLeaves  = kernel.Blocks / leafBlocks
	runQueries = 16 // the most queries under one prediction, which bounds the cost of a bad one
)

// A query is the state of one search.
type query struct {
	leaves     []kernel.Key // a bound above each leaf's number; NoKey once it was a seed
	last       kernel.Key   // the greatest of those that is within the radius
	dimensions int64        // read so far
	codedQuery
	search *bnb.Search
}

// A run is some leaves in a row that are read under one prediction.
type run struct {
	stages
	stage       int // the prediction
	leaf, items int // the first leaf, and the size of all
	codedRun
}

// A sweep is one pass over the leaves, for some queries that share a predictor.
type sweep struct {
	reader    reader
	leaves    int
	predictor predictor
	run       run

	queries, needy, tile []*query
	needs                []uint64 // for each needy query, a byte for each leaf that is 1 if it needs that
}

// Sweep gives each query a tight radius from its nearest leaves. Then it takes
// each leaf to all the queries that still need it, while it is in the cache.
func (h *scan) Sweep(searches []*bnb.Search) {
	w := sweeps.Get().(*sweep)
	w.reader, w.leaves, w.run.stages = h.reader, ceilDiv(h.reader.slots(), leafSize), newStages(int(h.dims))
	for _, s := range searches {
		q := bnb.Scratch[query](s)
		if q.search, q.dimensions = s, 0; q.leaves == nil {
			q.leaves = make([]kernel.Key, w.leaves+kernel.Group+3) // the kernels write past the end
		}
		w.reader.begin(q)
		w.queries = append(w.queries, q)
	}
	for _, q := range w.queries {
		w.predictor = predictor{stages: w.run.stages, threshold: h.threshold}
		w.predictor.restart(w.reader.failureCost(1))
		w.seed(q)
	}
	// The nearest leaves say little of the others, so the prediction starts again.
	w.predictor.restart(w.reader.failureCost(len(searches)))
	for leaf := 0; leaf < w.leaves; {
		n := w.reader.alike(leaf, min(w.leaves-leaf, runLeaves))
		w.visit(leaf, n)
		leaf += n
	}
	for _, q := range w.queries {
		w.reader.end(q)
		q.search.Stats().Dimensions += q.dimensions
	}
	w.release()
}

var sweeps = sync.Pool{New: func() any { return new(sweep) }}

// release returns the sweep to the pool, where it must keep no index alive.
func (w *sweep) release() {
	n := len(w.queries)
	clear(w.queries)
	clear(w.needy[:min(n, cap(w.needy))])
	clear(w.tile[:min(n, cap(w.tile))])
	w.reader, w.queries = nil, w.queries[:0]
	clear(w.run.sieves[:])
	sweeps.Put(w)
}

// seed reads the leaves that are nearest to a query. A batch shares the others, and so takes fewer.
func (w *sweep) seed(q *query) {
	seeds := 4
	if len(w.queries) >= runQueries {
		seeds = 2
	}
	var nearest [8]kernel.Key
	for i := range nearest {
		nearest[i] = kernel.NoKey
	}
	kernel.Merge(nearest[:], q.leaves, w.leaves)
	w.tile = append(w.tile[:0], q)
	for _, key := range nearest[:seeds] {
		if leaf := int(uint32(key)); key <= q.last {
			w.read(leaf, 1)
			q.leaves[leaf] = kernel.NoKey
		}
	}
}

// visit takes n leaves to the queries that need them. Those that most of these
// need make one run, since short codes take less time to read than to set up.
func (w *sweep) visit(first, n int) {
	ones := func(n int) uint64 { return 0x01010101_01010101 >> (64 - 8*n) }
	var votes uint64 // a byte for each leaf
	w.needy, w.needs = w.needy[:0], w.needs[:0]
	for _, q := range w.queries {
		needs := ones(n)
		for i, key := range q.leaves[first:][:n] {
			needs ^= (q.last - key) >> 63 << (8 * i & 63)
		}
		if needs == 0 {
			continue
		}
		if w.needy, w.needs = append(w.needy, q), append(w.needs, needs); len(w.needy) <= math.MaxUint8 {
			votes += needs
		}
	}
	popular := func(i int) bool { return 3*int(uint8(votes>>(8*i))) >= 2*len(w.needy) }
	for from, to := 0, 1; from < n && len(w.needy) > 0; from, to = to, to+1 {
		for to < n && popular(from) && popular(to) {
			to++
		}
		tile, leaves := w.tile[:0], ones(to-from)<<(8*from)
		for i, q := range w.needy {
			if w.needs[i]&leaves != 0 {
				tile = append(tile, q)
			}
		}
		w.tile = tile
		w.read(first+from, to-from)
	}
}

// read is a step of the paper's loop, for n leaves and the tile: it reads the
// predicted dimensions, then the rest where those did not reject, and moves the prediction.
func (w *sweep) read(leaf, n int) {
	r := &w.run
	r.leaf, r.items = leaf, min(w.reader.slots()-leaf*leafSize, n*leafSize)
	for tile := range slices.Chunk(w.tile, runQueries) {
		r.stage = w.predictor.predict()
		failures := w.reader.read(r, tile)
		w.predictor.record(r.items*len(tile), failures)
	}
}
