package dds

import (
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/counting"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
)

// cells serve the searches that may miss a share of their neighbours. Each item
// belongs to the nearest of some k-means centres, and is coded as the signs b of
// its residual r = x - c (Gao and Long's RaBitQ). With f = |r|²/|r|₁, f·b stands for r:
//
//	|q - x|² ≈ |q - c|² + (|r|² + 2f·b·c) - 2f·b·q.
//
// The term in brackets is the item's offset, and 2f its factor. The last product
// does not depend on the cell, so one set of tables serves a whole search.
type cells struct {
	flips   []float64 // of a [sketch]; none if there are no cells
	centres []uint32  // as kernel.Rate reads them
	sizes   []float32 // the mean gap from each centre to its items
	starts  []int32   // the first group of each cell, and the end of the last
	signs   []uint32  // groups of items, as kernel.Estimate reads them
	promise promise
}

const (
	// Below either of these, the exact scan is about as fast as a search of cells could be.
	leastCellItems = 8192
	leastCellDims  = 72
	// mostCellDims and mostCells keep a pass over the centres to about a millisecond.
	mostCellDims = 4096
	mostCells    = 8192
	// There are cellsPerRoot·√n cells. A query then spends about as long on their centres as on their signs.
	cellsPerRoot = 2.4
	// samplePerCell is the number of items that each centre is learnt from.
	samplePerCell = 48
)

// addCells gives the scan cells, if they make it faster.
func (c *coded) addCells(sp *bnb.Space) {
	dim := len(c.origin)
	if c.points.Norm() != 2 || c.n < leastCellItems || dim < leastCellDims || dim > mostCellDims {
		return
	}
	count := min(int(cellsPerRoot*math.Sqrt(float64(c.n))), mostCells)
	count = roundUp(count, kernel.Block)
	// The centres never see the items that will stand for queries.
	sample := draw(c.n, min(c.n, itemQueries+samplePerCell*count))
	queries, rest := sample[:itemQueries], sample[itemQueries:]
	if !slices.ContainsFunc(queries, func(item int32) bool { return ranksByGaps(sp, item) }) {
		return
	}
	c.flips = newFlips(roundUp(dim, kernel.SignDims))
	centres := kMeans(c.roundAll(rest), count, newSketch(c.flips))
	c.centres = centres.packed
	residuals := c.residuals(sp, centres)
	c.group(sp, residuals, count)
	c.calibrate(sp, queries, residuals)
	if c.promise.LeastMiss > usefulMiss {
		c.cells = cells{}
	}
}

// ranksByGaps reports whether an item's neighbours are those with the least gaps, as calibration
// assumes. Under the inner product they are not, if a few items are far longer than the rest.
func ranksByGaps(sp *bnb.Space, item int32) (ranks bool) {
	sp.From(int(item), func(p bnb.Probe) { ranks = !math.IsInf(p.(bnb.PointProbe).Blur(), 1) })
	return ranks
}

// sketchItem sets a sketch to an item, by way of some memory for its point.
func (c *coded) sketchItem(s *sketch, item int, point []float64) {
	c.points.Point(item, point)
	c.centre(point, point)
	s.set(point)
}

// roundAll returns the rounded sketches of some items.
func (c *coded) roundAll(items []int32) []kernel.Rounded {
	rounded := make([]kernel.Rounded, len(items))
	parallel.Chunks(len(items), pointsPerTask, func(from, to int) {
		s := newSketch(c.flips)
		point := make([]float64, len(c.origin))
		weights := make([]byte, (to-from)*len(c.flips))
		for i := from; i < to; i++ {
			c.points.Prefetch(items[i+1 : min(i+2, to)])
			s.Weights = weights[(i-from)*len(c.flips):][:len(c.flips)]
			c.sketchItem(s, int(items[i]), point)
			rounded[i] = s.Rounded
		}
	})
	return rounded
}

// residuals are what the cells hold of each item, in the order of the items.
type residuals struct {
	cells                     []int32
	lengths, offsets, factors []float32
	signs                     []byte
	groups                    []int32 // set by [coded.group]
}

func (r *residuals) signsOf(item int) []byte {
	size := len(r.signs) / len(r.cells)
	return r.signs[item*size:][:size]
}

// residuals finds each item's cell, and codes the item from there.
func (c *coded) residuals(sp *bnb.Space, centres *centres) *residuals {
	r := &residuals{
		cells:   make([]int32, c.n),
		lengths: make([]float32, c.n),
		offsets: make([]float32, c.n),
		factors: make([]float32, c.n),
		signs:   huge.MakeIn[byte](sp.Spill, c.n*len(c.flips)/8),
	}
	parallel.Chunks(c.n, pointsPerTask, func(from, to int) {
		var sketches [pointsAtOnce]*sketch
		var rounded [pointsAtOnce]kernel.Rounded
		for i := range sketches {
			sketches[i] = newSketch(c.flips)
		}
		point := make([]float64, len(c.origin))
		ratings := centres.newRatings()
		for first := from; first < to; first += pointsAtOnce {
			some := sketches[:min(pointsAtOnce, to-first)]
			for i, s := range some {
				c.sketchItem(s, first+i, point)
				rounded[i] = s.Rounded
			}
			centres.assign(r.cells[first:], rounded[:len(some)], ratings)
			for i, s := range some {
				r.set(first+i, s, centres.points[r.cells[first+i]])
			}
		}
	})
	return r
}

// set codes an item.
func (r *residuals) set(item int, s *sketch, centre []float64) {
	square := kernel.Fold(kernel.SquaredGap, s.point, centre)
	size := kernel.Fold(kernel.AbsoluteGap, s.point, centre)
	product := kernel.TakeSigns(r.signsOf(item), s.point, centre)
	factor := 2 * square / max(size, underflow)
	r.lengths[item] = float32(math.Sqrt(square))
	r.factors[item] = float32(factor)
	r.offsets[item] = float32(square + factor*product)
}

// group lays the items out cell by cell. A place in a cell's last group that has none is infinitely far.
func (c *coded) group(sp *bnb.Space, r *residuals, count int) {
	counts := make([]int, count)
	for _, cell := range r.cells {
		counts[cell]++
	}
	c.sizes = make([]float32, count)
	for item, cell := range r.cells {
		c.sizes[cell] += r.lengths[item] / float32(counts[cell])
	}
	c.starts = make([]int32, count+1)
	for cell, n := range counts {
		c.starts[cell] = int32(ceil.Div(n, kernel.Group))
	}
	groups := counting.Starts(c.starts, 0)
	c.signs = huge.MakeIn[uint32](sp.Spill, int(groups)*kernel.SignsSize(len(c.flips)))
	r.groups = make([]int32, c.n)
	members := counting.Order(r.cells)
	none := make([]byte, len(c.flips)/8)
	for cell, n := range counts {
		for i := range roundUp(n, kernel.Group) {
			group := c.starts[cell] + int32(i/kernel.Group)
			signs := c.span(group, group+1)
			if i >= n {
				kernel.PutSigns(signs, i%kernel.Group, none, float32(math.Inf(1)), 0, math.MaxUint32)
				continue
			}
			item := int(members[i])
			r.groups[item] = group
			kernel.PutSigns(signs, i%kernel.Group, r.signsOf(item), r.offsets[item], r.factors[item], uint32(item))
		}
		members = members[n:]
	}
}

// span returns the signs of the groups from one up to another.
func (c *cells) span(from, to int32) []uint32 {
	size := kernel.SignsSize(len(c.flips))
	return c.signs[int(from)*size : int(to)*size]
}

func (c *cells) cell(number int) []uint32 { return c.span(c.starts[number], c.starts[number+1]) }
