package partition

import (
	"hash/fnv"
	"math"

	"github.com/nearby-go/nearby/internal/ceil"
)

// A grid cuts a region into cells by a hash of the ids, which parts even copies.
//
// A resident goes to every cell of one column, and a visitor to every cell of one row,
// so the two meet exactly once. In a mutual join the grid is a triangle: a square
// without the cells below its diagonal, where the same items would meet again.
type grid struct {
	First         int // the number of its first cell
	Rows, Columns int
	Triangle      bool
}

// A role is what a record is in a cell.
type role uint8

const (
	resident role = 1 << iota
	visitor
	both = resident | visitor
)

// cells returns their number, or one more than a plan may have.
func (g grid) cells() int {
	cells := int64(g.Rows) * int64(g.Columns)
	if g.Triangle {
		cells = (cells + int64(g.Columns)) / 2
	}
	return int(min(cells, maxCells+1))
}

func (g grid) cell(row, column int) int {
	if g.Triangle {
		return g.First + column*(column+1)/2 + row
	}
	return g.First + column*g.Rows + row
}

// home returns the one cell where a record's own row and column cross, in a rectangle.
func (g grid) home(h hash) int { return g.cell(h.row(g.Rows), h.column(g.Columns)) }

// spread calls send for each cell that a record goes to, given its role in the region.
func (g grid) spread(h hash, as role, send func(cell int, as role)) {
	if g.Triangle {
		g.spreadInTriangle(h, as, send)
		return
	}
	ownRow := h.row(g.Rows)
	ownColumn := h.column(g.Columns)
	send(g.cell(ownRow, ownColumn), as)
	for row := range g.Rows {
		if as&resident != 0 && row != ownRow {
			send(g.cell(row, ownColumn), resident)
		}
	}
	for column := range g.Columns {
		if as&visitor != 0 && column != ownColumn {
			send(g.cell(ownRow, column), visitor)
		}
	}
}

func (g grid) spreadInTriangle(h hash, as role, send func(cell int, as role)) {
	if as == visitor { // from another region, so it must meet each column, in any row
		for column := range g.Columns {
			send(g.cell(h.row(column+1), column), visitor)
		}
		return
	}
	own := h.column(g.Columns)
	for row := range own {
		send(g.cell(row, own), resident)
	}
	send(g.cell(own, own), both)
	for column := own + 1; column < g.Columns; column++ {
		send(g.cell(own, column), visitor)
	}
}

// copies returns what some amounts, by their roles in the region, come to in all its cells.
func (g grid) copies(amounts [both + 1]float64) float64 {
	rows, columns := float64(g.Rows), float64(g.Columns)
	if g.Triangle {
		return (amounts[both] + amounts[visitor]) * columns
	}
	return amounts[resident]*rows + amounts[visitor]*columns + amounts[both]*(rows+columns-1)
}

// triangleOf returns the smallest triangle with at least so many cells and columns.
func triangleOf(cells, columns int) grid {
	side := int(math.Ceil((math.Sqrt(8*float64(cells)+1) - 1) / 2))
	side = max(side, columns)
	return grid{Rows: side, Columns: side, Triangle: true}
}

// cheapestRectangle returns the cheapest one with at least so many cells and columns.
func cheapestRectangle(cells, columns int, cost func(grid) float64) grid {
	best := grid{Rows: ceil.Div(cells, columns), Columns: columns}
	for columns++; columns <= cells; columns++ {
		g := grid{Rows: ceil.Div(cells, columns), Columns: columns}
		if cost(g) < cost(best) {
			best = g
		}
	}
	return best
}

// A hash of an id is the same on every machine. Its halves choose a row and a column.
type hash uint64

func (h hash) row(rows int) int       { return int(uint32(h>>32) % uint32(rows)) }
func (h hash) column(columns int) int { return int(uint32(h) % uint32(columns)) }

func hashOf[K ID](id K) hash {
	var x uint64
	switch id := any(id).(type) {
	case int64:
		x = uint64(id)
	case string:
		f := fnv.New64a()
		f.Write([]byte(id))
		x = f.Sum64()
	}
	// The finalizer of SplitMix64, since ids often run in steps.
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return hash(x ^ x>>31)
}
