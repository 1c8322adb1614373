package dds

import (
	"encoding/binary"
	"math"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
)

const (
	// The rough rounds take the parts of the sample in turn, and the fine ones take all.
	// Further rounds no longer make a search faster.
	roughRounds, roughParts = 4, 3
	fineRounds              = 2
	// A cell with less than starvedShare of the mean size costs every query its
	// centre, and serves few. It starts again as half of the largest cell.
	starvedShare = 0.2
	// splitStep is how far the halves' centres move, as a share of the way to a member.
	splitStep = 0.1
	// pointsAtOnce share each pass over the centres, and their ratings stay in the cache.
	pointsAtOnce = 8
	// pointsPerTask makes a task long beside the allocation of its memory.
	pointsPerTask = 1024
)

// centres are the middles of the cells, in the space of the sketches.
type centres struct {
	points [][]float64
	packed []uint32 // the same, as kernel.Rate reads them
}

// kMeans finds k centres for a sample that is in random order, by Lloyd's algorithm.
func kMeans(sample []kernel.Rounded, k int, s *sketch) *centres {
	c := &centres{points: newRows(k, len(s.point))}
	for cell, centre := range c.points {
		addRounded(centre, 1, sample[cell])
	}
	cells := make([]int32, len(sample))
	part := len(sample) / roughParts
	for round := 1; round <= roughRounds; round++ {
		some := sample[round%roughParts*part:][:part]
		c.replaceStarved(some, cells[:part], c.improve(some, cells[:part], s))
	}
	for range fineRounds {
		c.improve(sample, cells, s)
	}
	c.pack(s)
	return c
}

// improve is one round. It sets each point's cell, and returns the sizes of the cells.
func (c *centres) improve(sample []kernel.Rounded, cells []int32, s *sketch) (sizes []int) {
	c.pack(s)
	parallel.Chunks(len(sample), pointsPerTask, func(from, to int) {
		ratings := c.newRatings()
		for first := from; first < to; first += pointsAtOnce {
			c.assign(cells[first:], sample[first:min(first+pointsAtOnce, to)], ratings)
		}
	})
	return c.average(sample, cells)
}

// addRounded adds a multiple of a point to a sum.
func addRounded(sum []float64, factor float64, point kernel.Rounded) {
	factor *= float64(point.Step)
	for i, weight := range point.Weights[:len(sum)] {
		sum[i] += factor * float64(int8(weight))
	}
}

// pack rounds the centres to bytes. A place in the last block that has none is infinitely far.
func (c *centres) pack(s *sketch) {
	width := len(s.point)
	size := kernel.CentresSize(width)
	c.packed = make([]uint32, ceil.Div(len(c.points), kernel.Block)*size)
	codes := make([]byte, width)
	for cell := range roundUp(len(c.points), kernel.Block) {
		column := c.packed[cell/kernel.Block*size+cell%kernel.Block:]
		square, step := math.Inf(1), 0.0
		if cell < len(c.points) {
			centre := c.points[cell]
			step, _ = s.round(codes, centre, maxCode)
			clear(centre)
			addRounded(centre, 1, kernel.Rounded{Weights: codes, Step: float32(step)})
			square = dot(centre, centre)
		}
		for row := range width / 4 {
			column[row*kernel.Block] = binary.LittleEndian.Uint32(codes[4*row:]) ^ unsignedCodes
		}
		column[size-2*kernel.Block] = math.Float32bits(float32(square))
		column[size-kernel.Block] = math.Float32bits(float32(step))
	}
}

func (c *centres) newRatings() []float32 {
	return make([]float32, pointsAtOnce*roundUp(len(c.points), kernel.Block))
}

// assign finds the nearest centre for each of up to pointsAtOnce points.
func (c *centres) assign(cells []int32, points []kernel.Rounded, ratings []float32) {
	kernel.Rate(ratings, c.packed, points)
	stride := len(ratings) / pointsAtOnce
	for i := range points {
		cells[i] = int32(kernel.Lowest(ratings[i*stride:][:stride]))
	}
}

// average moves each centre to the mean of its points, and returns their numbers.
func (c *centres) average(sample []kernel.Rounded, cells []int32) (sizes []int) {
	sizes = make([]int, len(c.points))
	for _, cell := range cells {
		if sizes[cell] == 0 {
			clear(c.points[cell])
		}
		sizes[cell]++
	}
	for i, cell := range cells {
		addRounded(c.points[cell], 1/float64(sizes[cell]), sample[i])
	}
	return sizes
}

func (c *centres) replaceStarved(sample []kernel.Rounded, cells []int32, sizes []int) {
	least := starvedShare * float64(len(sample)) / float64(len(sizes))
	member := make([]int, len(sizes)) // one of each cell
	for i, cell := range cells {
		member[cell] = i
	}
	for cell, centre := range c.points {
		if sizes[cell] < 0 || float64(sizes[cell]) >= least {
			continue
		}
		largest := slices.Index(sizes, slices.Max(sizes))
		other := c.points[largest]
		floats.ScaleTo(centre, 1-splitStep, other)
		addRounded(centre, splitStep, sample[member[largest]])
		floats.Scale(1+splitStep, other)
		addRounded(other, -splitStep, sample[member[largest]])
		sizes[largest] = -1 // split already
	}
}
