package dds

import (
	"math"
	"math/bits"
	"slices"
	"sync"

	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A run is some leaves in a row that some queries read under one prediction.
const (
	runLeaves  = 8
	runDims    = 512 // in all its leaves, so that it stays in the cache
	runQueries = 32
)

// A seed is read out of order, for one query alone. Beyond these numbers, the
// tighter radius does not pay for that.
const leastSeeds, mostSeeds = 1, 32

// seedNeighbours is about how many items of a near leaf are among a query's nearest.
const seedNeighbours = leafSize / 4

// A sweep is one pass over the leaves, for some queries that share a predictor.
type sweep struct {
	*coded
	queries   []*query
	predictor predictor
	mask      *mask // the queries of a batch list the same ids, if any

	touring []*query // those that search the cells instead
	tour    tour

	centred, images [][]float64
	takers          [][]int32              // for each group of runLeaves leaves, the numbers of the queries that may need any
	readers         [runLeaves + 1][]int32 // the same for each leaf of a run, and for all of it
	nearest         []kernel.Key           // for each group, one query's least key
	reading         reading
}

var sweeps = sync.Pool{New: func() any { return new(sweep) }}

// Sweep takes the searches that may miss some neighbours through the cells, and the others through the leaves.
func (c *coded) Sweep(searches []*engine.Search) {
	w := sweeps.Get().(*sweep)
	w.coded = c
	for _, s := range searches {
		if s.Stopped() {
			continue
		}
		q := c.newQuery(s)
		if rule, ok := c.ruleFor(s); ok {
			q.bins.rule = rule
			s.MarkInexact()
			w.touring = append(w.touring, q)
		} else {
			w.queries = append(w.queries, q)
		}
	}
	w.tour.search(w.touring, math.MaxInt)
	w.touring = slices.Delete(w.touring, 0, len(w.touring))
	if len(w.queries) > 0 {
		w.prime()
		w.project()
		w.scan()
	}
	// The pool must keep no index alive.
	w.queries = slices.Delete(w.queries, 0, len(w.queries))
	w.touring = slices.Delete(w.touring, 0, len(w.touring))
	w.coded = nil
	w.mask = nil
	w.reading.stage = kernel.Stage{}
	w.predictor = predictor{}
	sweeps.Put(w)
}

// Priming reads the cells for a low recall, in waves of up to primingWave.
const (
	primingMiss = 0.2
	primingWave = firstWave * waveGrowth * waveGrowth
)

// prime has exact searches find most of their neighbours in the cells, for a radius that is tight from the start.
func (w *sweep) prime() {
	if len(w.flips) == 0 || w.promise.Primes == 0 {
		return
	}
	for _, q := range w.queries {
		if k := q.search.K(); k <= leafSize && q.search.Budget() > int64(w.n) {
			q.bins.rule = w.promise.rule(k, primingMiss)
			q.priming = true
			w.touring = append(w.touring, q)
		}
	}
	w.tour.search(w.touring, primingWave)
	for _, q := range w.touring {
		q.priming = false
		slices.Sort(q.primed)
	}
}

// project gives the queries their images.
func (w *sweep) project() {
	for some := range slices.Chunk(w.queries, rowsAtOnce) {
		w.centred, w.images = w.centred[:0], w.images[:0]
		for _, q := range some {
			if !q.search.Stopped() {
				w.centred = append(w.centred, q.centred)
				w.images = append(w.images, q.image)
			}
		}
		w.reduce(w.images, w.centred, int(w.dims))
	}
}

// scan gives each query a tight radius from its nearest leaves. Then it takes
// each leaf to all the queries that still need it, while it is in the cache.
func (w *sweep) scan() {
	w.mask = w.queries[0].maskFor()
	groups := ceil.Div(len(w.leaves), runLeaves)
	w.takers = slices.Grow(w.takers[:0], groups)[:groups]
	w.nearest = slices.Grow(w.nearest[:0], groups)[:groups]
	for number, q := range w.queries {
		if !q.search.Stopped() {
			w.start(int32(number))
		}
	}
	w.predictor = w.newPredictor(failureAmong(len(w.queries)))
	for group, takers := range w.takers {
		end := min((group+1)*runLeaves, len(w.leaves))
		for first := group * runLeaves; first < end && len(takers) > 0; {
			n := w.runFrom(first, end)
			w.visit(first, n, takers)
			first += n
		}
		w.takers[group] = takers[:0]
	}
	for _, q := range w.queries {
		q.finish()
	}
}

// seeds returns the number of leaves to read first, to find a radius.
func (w *sweep) seeds(q *query) int {
	k := q.search.K()
	if k >= len(w.items) || k <= len(q.primed) { // the radius will hardly shrink
		return 0
	}
	if w.mask == nil {
		return min(leastSeeds+k/seedNeighbours, mostSeeds)
	}
	// The k-th listed item has about half this rank among all. The others cost a seed little, so it takes twice as many.
	rank := 2 * float64(k) * float64(w.n) / float64(w.mask.of.Len()+1)
	return int(min(leastSeeds+rank/seedNeighbours, mostSeeds))
}

// start reads a query's nearest leaves in full. Then it signs the query up for the groups that it still needs.
func (w *sweep) start(number int32) {
	q := w.queries[number]
	q.inLeaves = true
	q.boundLeaves()
	for group := range w.nearest {
		w.nearest[group] = q.nearestIn(group)
	}
	for range w.seeds(q) {
		key := slices.Min(w.nearest)
		leaf := uint32(key)
		if key >= q.unwanted() || leaf >= uint32(len(w.leaves)) { // the latter only in a forged file
			break
		}
		w.read(int(leaf), 1, w.last(), []int32{number})
		q.keys[leaf] = kernel.NoKey
		w.nearest[leaf/runLeaves] = q.nearestIn(int(leaf / runLeaves))
	}
	for group, key := range w.nearest {
		if key < q.unwanted() {
			w.takers[group] = append(w.takers[group], number)
		}
	}
}

// runFrom returns how many of the leaves from first to end make a run. They share a frame.
func (w *sweep) runFrom(first, end int) int {
	most := min(1+runDims/w.dimsAt(w.predictor.predict()), end-first)
	n := 1
	for n < most && w.leaves[first+n] == w.leaves[first] {
		n++
	}
	return n
}

// visit takes n leaves to those of some queries that need them. One that needs most of them
// reads all at once, since short codes take less time to read than to set up.
func (w *sweep) visit(first, n int, takers []int32) {
	for i := range w.readers {
		w.readers[i] = w.readers[i][:0]
	}
	for _, number := range takers {
		q := w.queries[number]
		unwanted := q.unwanted()
		var needs uint64 // a bit for each list of readers
		for i, key := range q.keys[first:][:n] {
			needs |= (key - unwanted) >> 63 << (i & 63) // key < unwanted, without a branch
		}
		if 4*bits.OnesCount64(needs) >= 3*n {
			needs = 1 << runLeaves // the whole run
		}
		for ; needs != 0; needs &= needs - 1 {
			i := bits.TrailingZeros64(needs)
			w.readers[i] = append(w.readers[i], number)
		}
	}
	w.step(first, n, w.readers[runLeaves])
	for i, readers := range w.readers[:n] {
		w.step(first+i, 1, readers)
	}
}

// step is the paper's loop: read as predicted, and move the prediction.
func (w *sweep) step(leaf, n int, readers []int32) {
	for some := range slices.Chunk(readers, runQueries) {
		w.predictor.record(w.read(leaf, n, w.predictor.predict(), some))
	}
}
