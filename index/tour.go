package index

import (
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/counting"
	"github.com/nearby-go/nearby/internal/kernel"
)

const (
	// maxCells is the size of the grid.
	maxCells = 1 << 12
	// maxGridDims is the most dimensions in which so many cells tell near from far.
	maxGridDims = 8
	// cachedCoordinates stay in the cache, whatever the order of the queries.
	cachedCoordinates = 1 << 19
	// itemsPerQuery is the most at which neighbouring queries still share leaves.
	itemsPerQuery = 128
)

// tour returns the order in which to run a batch, or nil if any will do. Many points in
// few dimensions go cell by cell through a grid, so that each search finds its leaves in the cache.
func (p *part[T]) tour(queries []T) []int32 {
	points, ok := p.store.Data.(bnb.Points)
	if !ok || points.Dim() > maxGridDims || int64(p.Slots())*int64(points.Dim()) <= cachedCoordinates ||
		len(queries) <= max(p.Slots()/itemsPerQuery, maxCells) || len(queries) > math.MaxInt32 {
		return nil
	}
	g, cells := newGrid(points, p.Slots()), make([]int, len(queries))
	probe, aim := p.store.Probe()
	point := probe.(bnb.PointProbe).Point
	for i, q := range queries {
		if aim(q) != nil {
			return nil // so that the first bad query gets the blame
		}
		cells[i] = g.cell(point())
	}
	return counting.Order(cells)
}

// fetch returns some scattered queries. It reads them, and the usual vectors that
// they point to, in tight loops, where the waits for memory overlap.
func fetch[T any](queries []T, numbers []int) []T {
	some := make([]T, len(numbers))
	for j, i := range numbers {
		some[j] = queries[i]
	}
	switch vectors := any(some).(type) {
	case [][]float32:
		prefetchEach(vectors)
	case [][]float64:
		prefetchEach(vectors)
	}
	return some
}

func prefetchEach[F any](vectors [][]F) {
	for _, v := range vectors {
		kernel.Prefetch(v)
	}
}

// A grid spans a sample of some points. Its outer cells have no end.
type grid struct {
	low, scale []float64
	side       int
}

func newGrid(points bnb.Points, n int) grid {
	const sample = 64
	dim := points.Dim()
	g := grid{make([]float64, dim), make([]float64, dim), int(math.Pow(maxCells+0.5, 1/float64(dim)))}
	high, point := make([]float64, dim), make([]float64, dim)
	points.Point(0, g.low)
	points.Point(0, high)
	for i := range sample {
		points.Point(i*(n/sample), point)
		for axis, x := range point {
			g.low[axis], high[axis] = min(g.low[axis], x), max(high[axis], x)
		}
	}
	for axis := range g.scale {
		g.scale[axis] = float64(g.side) / (high[axis] - g.low[axis])
	}
	return g
}

func (g grid) cell(point []float64) (c int) {
	for axis, x := range point { // any int will do for a product that is NaN or too large
		c = c*g.side + min(max(int((x-g.low[axis])*g.scale[axis]), 0), g.side-1)
	}
	return c
}
