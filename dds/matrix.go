package dds

import (
	"github.com/nearby-go/nearby/internal/kernel"
)

// A matrix is kept as panels of kernel.PanelWidth columns.
type matrix []float32

// newMatrix makes a matrix whose elements come from a function.
func newMatrix(rows, columns int, at func(row, column int) float64) matrix {
	const width = kernel.PanelWidth
	m := make(matrix, ceilDiv(columns, width)*width*rows)
	for first := 0; first < columns; first += width {
		for row := range rows {
			for j := range min(width, columns-first) {
				m[first*rows+row*width+j] = float32(at(row, first+j))
			}
		}
	}
	return m
}

// multiply sets dst to the first columns of x·m. It overwrites up to a panel's width past the end.
func (m matrix) multiply(dst, x []float64) {
	for first := 0; first < len(dst); first += kernel.PanelWidth {
		kernel.Project((*[kernel.PanelWidth]float64)(dst[first:first+kernel.PanelWidth]), x, m[first*len(x):])
	}
}

// newRows leaves room after each row for [matrix.multiply].
func newRows(n, dim int) [][]float64 {
	stride := ceilDiv(dim, kernel.PanelWidth) * kernel.PanelWidth
	rows, flat := make([][]float64, n), make([]float64, n*stride)
	for i := range rows {
		rows[i] = flat[i*stride:][:dim:stride]
	}
	return rows
}
