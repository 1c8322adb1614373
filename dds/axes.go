package dds

import (
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
)

// rotations yields projections onto ever more principal axes.
func rotations(p projection, rows [][]float64) iter.Seq[projection] {
	return func(yield func(projection) bool) {
		dim := len(p.origin)
		data := newMatrix(len(rows), dim, func(i, j int) float64 { return rows[i][j] })
		for most, n := min(dim, 128), 0; ; most = min(2*most, dim) {
			axes := principalAxes(rows, data, most)
			p.groups, p.gain = nil, stretch(axes)
			all := newMatrix(dim, most, func(i, j int) float64 { return axes[j][i] })
			for n < most {
				n = min(max(n+n/6+kernel.PanelWidth, 96)&-kernel.PanelWidth, most)
				p.dims, p.axes = int32(n), all[:ceilDiv(n, kernel.PanelWidth)*kernel.PanelWidth*dim]
				if !yield(p) {
					return
				}
			}
			if most == dim || 3*most > len(rows) {
				return
			}
		}
	}
}

// principalAxes approaches the leading eigenvectors of the rows' covariance by
// orthogonal iteration. A few rounds find nearly all the variance that they hold,
// in a small part of the time of solving for all eigenvectors.
func principalAxes(rows [][]float64, data matrix, n int) [][]float64 {
	dim := len(rows[0])
	axes, images, columns := newRows(n, dim), newRows(len(rows), n), newRows(n, len(rows))
	random := rand.New(rand.NewPCG(1, 0))
	for _, column := range columns {
		for i := range column {
			column[i] = random.Float64() - 0.5
		}
	}
	for round := 0; ; round++ {
		parallel.Each(n, func(j int) { data.multiply(axes[j], columns[j]) })
		if orthonormalize(axes); round == 3 {
			return axes
		}
		m := newMatrix(dim, n, func(i, j int) float64 { return axes[j][i] })
		parallel.Each(len(rows), func(i int) { m.multiply(images[i], rows[i]) })
		for i, image := range images {
			for j, x := range image {
				columns[j][i] = x
			}
		}
	}
}

// orthonormalize is Gram and Schmidt's. An axis that adds no direction becomes zero.
func orthonormalize(axes [][]float64) {
	for j, axis := range axes {
		before := floats.Norm(axis, 2)
		for _, earlier := range axes[:j] {
			floats.AddScaled(axis, -kernel.Fold(kernel.Product, axis, earlier), earlier)
		}
		if after := floats.Norm(axis, 2); after > before*0x1p-30+0x1p-500 {
			floats.Scale(1/after, axis)
		} else {
			clear(axis)
		}
	}
}

// stretch rounds the axes to float32, and returns the most that they then lengthen
// a vector. By Gershgorin, its square is at most the largest absolute row sum of their products.
func stretch(axes [][]float64) float64 {
	for _, axis := range axes {
		for i, x := range axis {
			axis[i] = float64(float32(x))
		}
	}
	sums := make([]float64, len(axes))
	parallel.Each(len(axes), func(j int) {
		for _, other := range axes {
			sums[j] += math.Abs(kernel.Fold(kernel.Product, axes[j], other))
		}
	})
	return math.Sqrt(max(slices.Max(sums), 1)) * grow
}
