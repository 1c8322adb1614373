package index

import (
	"math"

	"github.com/nearby-go/nearby/bnb"
)

// cells is the most cells of a grid.
const cells = 1 << 12

// tour returns the order in which to run a batch. Many points in few dimensions
// go cell by cell through a grid, so that each search finds its leaves in the cache.
func (p *part[T]) tour(queries []T) (order []int, shuffled bool) {
	const cached = 1 << 18 // coordinates
	order = make([]int, len(queries))
	var cell []uint16
	if points, ok := p.store.Data.(bnb.Points); ok && points.Dim() <= 8 &&
		int64(p.Space.Len)*int64(points.Dim()) > cached && len(queries) > max(p.Space.Len/128, cells) {
		cell = p.locate(queries, newGrid(points, p.Space.Len))
	}
	if cell == nil {
		for i := range order {
			order[i] = i
		}
		return order, false
	}
	next := make([]int, cells+1)
	for _, c := range cell {
		next[c+1]++
	}
	for c := range cells {
		next[c+1] += next[c]
	}
	for i, c := range cell {
		order[next[c]] = i
		next[c]++
	}
	return order, true
}

// locate returns each query's cell. If one is bad it returns nil, so that the first gets the blame.
func (p *part[T]) locate(queries []T, g grid) []uint16 {
	cell := make([]uint16, len(queries))
	probe, aim := p.store.Probe()
	point := probe.(bnb.PointProbe).Point
	for i, q := range queries {
		if aim(q) != nil {
			return nil
		}
		cell[i] = g.cell(point())
	}
	return cell
}

// fetch returns some scattered queries. It reads them, and what they point to,
// in tight loops, where the waits for memory overlap.
func (p *part[T]) fetch(queries []T, numbers []int) []T {
	some := make([]T, len(numbers))
	for j, i := range numbers {
		some[j] = queries[i]
	}
	_, aim := p.store.Probe()
	for _, q := range some {
		_ = aim(q) // locate has accepted it
	}
	return some
}

// A grid spans a sample of some points. Its outer cells have no end.
type grid struct {
	low, scale []float64
	side       int
}

func newGrid(points bnb.Points, n int) grid {
	const sample = 64
	dim := points.Dim()
	g := grid{make([]float64, dim), make([]float64, dim), int(math.Pow(cells+0.5, 1/float64(dim)))}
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

func (g grid) cell(point []float64) uint16 {
	c := 0
	for axis, x := range point { // any int will do for a product that is NaN or too large
		c = c*g.side + min(max(int((x-g.low[axis])*g.scale[axis]), 0), g.side-1)
	}
	return uint16(c)
}
