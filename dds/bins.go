package dds

import (
	"math"
	"slices"

	"github.com/nearby-go/nearby/internal/kernel"
)

// bins is a query's way through the cells: best bin first, until its [rule] says
// that the rest hold few enough neighbours.
type bins struct {
	*sketch
	rule
	rounded [1]kernel.Rounded
	ratings []float32 // of the centres; with the sketch's square, a squared gap
	tables  []byte
	total   int          // of the weights' sizes
	waiting []kernel.Key // the squared gap of each cell that may yet be read, above its number
}

const (
	// signError is the deviation of an estimated square, over the item's factor and the
	// gap to its centre. It is √(1 - 2/π) for coordinates that are normal.
	signError = 0.603
	// The first cells are read until they have given seedFactor·k candidates, or mostSeedCells have given fewer.
	seedFactor    = 4
	mostSeedCells = 8
	// firstWave is the number of cells after those, before the radius is brought up to date. Each wave is waveGrowth times the last.
	firstWave  = 4
	waveGrowth = 3
	// wordsAtOnce of signs are read between two looks at the context.
	wordsAtOnce = 1 << 16
	// wordsAhead of the next cell are fetched while one is read. The kernel fetches the rest.
	wordsAhead = 256
)

// aimBins prepares the query's sketch, its gaps to the centres and its tables.
func (q *query) aimBins() *bins {
	if q.bins == nil {
		q.bins = &bins{
			sketch:  newSketch(q.flips),
			ratings: make([]float32, len(q.starts)-1),
			tables:  make([]byte, 4*len(q.flips)),
		}
	}
	b := q.bins
	b.set(q.centred)
	b.rounded[0] = b.Rounded
	kernel.Rate(b.ratings, q.centres, b.rounded[:])
	b.total = kernel.Tabulate(b.tables, b.Weights)
	return b
}

// squareTo returns the squared gap to a cell's centre.
func (b *bins) squareTo(cell int) float64 { return max(float64(b.ratings[cell])+b.square, 0) }

// searchCells answers a query under a rule.
func (q *query) searchCells(r rule) {
	b := q.aimBins()
	q.dimensions += int64(len(b.ratings) * len(q.flips))
	q.refresh()
	nearest := b.squareTo(kernel.Lowest(b.ratings))
	b.rule = q.promise.adapt(r, nearest)
	q.seedCells(nearest)

	q.listCells(b.at(nearest, q.reach))
	for n := firstWave; len(b.waiting) > 0 && !q.search.Stopped(); n *= waveGrowth {
		wave := b.waiting
		if n < len(wave) {
			kernel.Select(wave, n)
			wave = wave[:n]
		}
		q.readCells(wave)
		q.narrow()
		q.dropCells(len(wave), b.at(nearest, q.reach))
	}
	q.finish()
	q.search.MarkInexact()
}

// seedCells reads the nearest cells, for a first radius.
func (q *query) seedCells(nearest float64) {
	b := q.bins
	h := b.at(nearest, q.reach)
	for range mostSeedCells {
		cell := kernel.Lowest(b.ratings)
		if len(q.candidates)/seedFactor >= q.search.K() || b.squareTo(cell) > h.near {
			break
		}
		q.readCell(cell, b.squareTo(cell))
		b.ratings[cell] = float32(math.Inf(1))
	}
	q.narrow()
}

// listCells makes the cells within a horizon wait.
func (q *query) listCells(h horizon) {
	b := q.bins
	waiting := b.waiting[:0]
	for cell, size := range q.sizes[:len(b.ratings)] {
		if square := float64(b.ratings[cell]) + b.square; h.holds(square, float64(size)) {
			waiting = append(waiting, kernel.NewKey(float32(math.Abs(square)), uint32(cell))) // it may round below 0
		}
	}
	b.waiting = waiting
}

// dropCells removes the first n cells that wait, and those beyond a horizon.
func (q *query) dropCells(n int, h horizon) {
	b := q.bins
	waiting := b.waiting[:0]
	for _, key := range b.waiting[n:] {
		if h.holds(float64(kernel.Sum(key)), float64(q.sizes[uint32(key)])) {
			waiting = append(waiting, key)
		}
	}
	b.waiting = waiting
}

func (q *query) readCells(keys []kernel.Key) {
	for i, key := range keys {
		if i+1 < len(keys) {
			next := q.cell(int(uint32(keys[i+1])))
			kernel.Prefetch(next[:min(len(next), wordsAhead)])
		}
		q.readCell(int(uint32(key)), float64(kernel.Sum(key)))
	}
}

func (c *cells) cell(number int) []uint32 { return c.span(c.starts[number], c.starts[number+1]) }

// readCell makes candidates of the items that may be within reach, by their signs.
func (q *query) readCell(cell int, square float64) {
	b := q.bins
	gauge := b.gauge(square, b.deviations)
	gauge.Limit = float32(q.reach)
	size := kernel.SignsSize(len(q.flips))
	for signs := range slices.Chunk(q.cell(cell), wordsAtOnce/size*size) {
		if q.search.Stopped() {
			return
		}
		items := len(signs) / size * kernel.Group
		q.dimensions += int64(items * len(q.flips) / 8)
		q.candidates = slices.Grow(q.candidates, items)
		room := q.candidates[len(q.candidates):][:items]
		for _, key := range room[:kernel.Estimate(room, signs, b.tables, &gauge)] {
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
