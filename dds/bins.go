package dds

import (
	"math"
	"slices"

	"github.com/nearby-go/nearby/internal/counting"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A search of the cells is best bin first. It reads them in waves, brings its radius up
// to date after each, and stops once its [rule] wants no more. The queries of a batch
// take their waves together, so that a cell comes from memory once for all of them.

const (
	// signError is the deviation of an estimated square, over the item's factor and the
	// gap to its centre. It is √(1 - 2/π) for coordinates that are normal.
	signError = 0.603
	// The first cells are read until they have given seedFactor·k candidates, or mostSeedCells have given fewer.
	seedFactor    = 4
	mostSeedCells = 8
	// firstWave is the number of cells after those. Each later wave is waveGrowth times the last.
	firstWave  = 4
	waveGrowth = 3
	// mostWaves, with the first cell as one, read mostCells.
	mostWaves = 9
	// wordsAtOnce of signs are read between two looks at the context.
	wordsAtOnce = 1 << 14
	// wordsAhead of the next cell are fetched before one is read. The kernel fetches the rest.
	wordsAhead = 256
)

// bins is one query's way through the cells.
type bins struct {
	*sketch
	rule
	tables  []byte
	total   int          // of the weights' sizes
	ratings []float32    // of the centres, until the cells are listed
	nearest float64      // the squared gap to the nearest centre
	waiting []kernel.Key // the squared gap of each cell that may yet be read, above its number
}

// A tour is the memory that some queries share on their way through the cells.
type tour struct {
	active  []*query
	rounded []kernel.Rounded
	ratings []float32
	found   []kernel.Key

	visits []visit // of one wave
	order  []int32 // their cells
}

type visit struct {
	query *query
	cell  kernel.Key
}

// search takes some queries, each under its rule, through waves of up to so many cells.
// It measures all their candidates.
func (t *tour) search(queries []*query, largestWave int) {
	for some := range slices.Chunk(queries, pointsAtOnce) {
		if some[0].search.Context().Err() != nil {
			return
		}
		t.aim(some)
		for _, q := range some {
			t.start(q)
		}
	}
	t.active = append(t.active[:0], queries...)
	for n := firstWave; n <= largestWave && len(t.active) > 0; n *= waveGrowth {
		t.wave(n)
	}
	clear(t.active)
	for _, q := range queries {
		q.confirmAll()
	}
}

// aim gives some queries their sketches, their tables and the ratings of the centres.
func (t *tour) aim(queries []*query) {
	c := queries[0].coded
	t.rounded = t.rounded[:0]
	for _, q := range queries {
		b := &q.bins
		if b.sketch == nil {
			b.sketch = newSketch(c.flips)
			b.tables = make([]byte, 4*len(c.flips))
		}
		b.set(q.centred)
		b.total = kernel.Tabulate(b.tables, b.Weights)
		t.rounded = append(t.rounded, b.Rounded)
	}
	count := len(c.sizes)
	t.ratings = slices.Grow(t.ratings[:0], len(queries)*count)[:len(queries)*count]
	kernel.Rate(t.ratings, c.centres, t.rounded)
	for i, q := range queries {
		b := &q.bins
		b.ratings = t.ratings[i*count:][:count]
		b.nearest = b.squareTo(kernel.Lowest(b.ratings))
	}
}

// squareTo returns the squared gap to a cell's centre.
func (b *bins) squareTo(cell int) float64 { return max(float64(b.ratings[cell])+b.square, 0) }

// waveOf returns the wave that would read a cell, counting the nearest cell as wave 0.
func (b *bins) waveOf(cell int) (wave int) {
	nearer, own := 0, b.ratings[cell]
	for _, rating := range b.ratings {
		nearer += int(math.Float32bits(rating-own) >> 31)
	}
	for read, n := 1, firstWave; read <= nearer; n *= waveGrowth {
		read += n
		wave++
	}
	return wave
}

func (q *query) horizon() horizon { return q.bins.at(q.bins.nearest, q.reach) }

// start reads a query's nearest cells for a first radius, and lists those that are then within its horizon.
func (t *tour) start(q *query) {
	b := &q.bins
	b.rule = q.promise.adapt(b.rule, b.nearest)
	q.search.Stats().Dimensions += int64(len(b.ratings) * len(q.flips))
	q.refresh()
	for range mostSeedCells {
		cell := kernel.Lowest(b.ratings)
		if len(q.candidates)/seedFactor >= q.search.K() || b.squareTo(cell) > q.horizon().near {
			break
		}
		t.read(q, cell, b.squareTo(cell))
		b.ratings[cell] = float32(math.Inf(1))
	}
	q.narrow()

	h := q.horizon()
	waiting := b.waiting[:0]
	for cell, size := range q.sizes[:len(b.ratings)] {
		if square := float64(b.ratings[cell]) + b.square; h.holds(square, float64(size)) {
			waiting = append(waiting, kernel.NewKey(float32(math.Abs(square)), uint32(cell))) // it may round below 0
		}
	}
	b.waiting = waiting
}

// wave has each active query read the n nearest of its waiting cells.
func (t *tour) wave(n int) {
	t.visits = t.visits[:0]
	for _, q := range t.active {
		waiting := q.bins.waiting
		if n < len(waiting) {
			kernel.Select(waiting, n)
		}
		for _, cell := range waiting[:min(n, len(waiting))] {
			t.visits = append(t.visits, visit{q, cell})
		}
	}
	order := t.arrange()
	for i, place := range order {
		v := t.visits[place]
		if next := t.visits[order[min(i+1, len(order)-1)]]; uint32(next.cell) != uint32(v.cell) {
			signs := v.query.cell(int(uint32(next.cell)))
			kernel.Prefetch(signs[:min(len(signs), wordsAhead)])
		}
		t.read(v.query, int(uint32(v.cell)), float64(kernel.Sum(v.cell)))
	}
	clear(t.visits) // a pooled tour must keep no index alive
	t.active = slices.DeleteFunc(t.active, func(q *query) bool {
		q.narrow()
		q.dropCells(n)
		return len(q.bins.waiting) == 0 || q.search.Stopped()
	})
}

// arrange returns an order of the visits that brings those to one cell together.
func (t *tour) arrange() []int32 {
	t.order = t.order[:0]
	if len(t.active) == 1 { // any order does
		for place := range t.visits {
			t.order = append(t.order, int32(place))
		}
		return t.order
	}
	for _, v := range t.visits {
		t.order = append(t.order, int32(uint32(v.cell)))
	}
	return counting.Order(t.order)
}

// dropCells removes the first n cells that wait, and those that are now beyond the horizon.
func (q *query) dropCells(n int) {
	b := &q.bins
	h := q.horizon()
	waiting := b.waiting[:0]
	for _, key := range b.waiting[min(n, len(b.waiting)):] {
		if h.holds(float64(kernel.Sum(key)), float64(q.sizes[uint32(key)])) {
			waiting = append(waiting, key)
		}
	}
	b.waiting = waiting
}

// read makes candidates of the items in a cell that may be within a query's reach, by their signs.
func (t *tour) read(q *query, cell int, square float64) {
	b := &q.bins
	gauge := b.gauge(square, b.deviations)
	gauge.Limit = float32(q.reach)
	size := kernel.SignsSize(len(q.flips))
	for signs := range slices.Chunk(q.cell(cell), wordsAtOnce/size*size) {
		if q.search.Stopped() {
			return
		}
		items := len(signs) / size * kernel.Group
		q.search.Stats().Dimensions += int64(items * len(q.flips) / 8)
		t.found = slices.Grow(t.found[:0], items)[:items]
		for _, key := range t.found[:kernel.Estimate(t.found, signs, b.tables, &gauge)] {
			item := uint32(key)
			if item < uint32(q.n) && (!q.filtered || q.search.Admits(int(item))) { // a forged file may have any tag
				q.candidates = append(q.candidates, key)
			}
		}
	}
}

// gauge lowers the estimates in a cell by some deviations. A sum of table entries
// is half of b·q and of the total, in steps.
func (b *bins) gauge(square, deviations float64) kernel.Gauge {
	return kernel.Gauge{
		Base:   float32(square),
		Scale:  2 * b.Step,
		Margin: float32(deviations*signError*math.Sqrt(square)) - b.Step*float32(b.total),
		Limit:  farthest,
	}
}
