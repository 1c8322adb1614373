package dds

import (
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
)

func dot(a, b []float64) float64 { return kernel.Fold(kernel.Product, a, b) }

// A matrix is kept as panels of kernel.PanelWidth columns.
type matrix []float32

// newMatrix makes a matrix whose elements come from a function.
func newMatrix(rows, columns int, at func(row, column int) float64) matrix {
	const width = kernel.PanelWidth
	m := make(matrix, roundUp(columns, width)*rows)
	for first := 0; first < columns; first += width {
		for row := range rows {
			for j := range min(width, columns-first) {
				m[first*rows+row*width+j] = float32(at(row, first+j))
			}
		}
	}
	return m
}

// rowsAtOnce is as many rows as stay in the cache while the panels go by.
const rowsAtOnce = 32

// multiply sets the first columns of dst to those of rows·m, and so the rest of their last panel.
func (m matrix) multiply(dst, rows [][]float64, columns int) {
	for first := 0; first < len(rows); first += rowsAtOnce {
		some := rows[first:min(first+rowsAtOnce, len(rows))]
		for column := 0; column < columns; column += kernel.PanelWidth {
			kernel.Project(dst[first:], column, some, m[column*len(rows[0]):])
		}
	}
}

// newRows leaves room after each row for [matrix.multiply].
func newRows(n, dim int) [][]float64 {
	stride := roundUp(dim, kernel.PanelWidth)
	flat := make([]float64, n*stride)
	rows := make([][]float64, n)
	for i := range rows {
		rows[i] = flat[i*stride:][:dim:stride]
	}
	return rows
}

// covariance returns the sums of products of the rows' coordinates.
func covariance(rows [][]float64) [][]float64 {
	dim := len(rows[0])
	data := newMatrix(len(rows), dim, func(i, j int) float64 { return rows[i][j] })
	sums := newRows(dim, dim)
	parallel.Chunks(dim, rowsAtOnce, func(from, to int) { // up to the diagonal
		columns := newRows(to-from, len(rows))
		for i, row := range rows {
			for j, x := range row[from:to] {
				columns[j][i] = x
			}
		}
		data.multiply(sums[from:], columns, to)
	})
	for i, row := range sums {
		for j, x := range row[:i] {
			sums[j][i] = x
		}
	}
	return sums
}
