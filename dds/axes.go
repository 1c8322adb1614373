package dds

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
)

// tryAxes tries projections onto ever more principal axes of some rows, for as long as they get better.
// It finds 128 axes, and twice as many whenever it has tried them all.
func (t *trial) tryAxes(p projection, rows [][]float64) {
	dim, sums := len(p.origin), covariance(rows)
	m := newMatrix(dim, dim, func(i, j int) float64 { return sums[i][j] })
	for most, n := min(dim, 128), 0; ; most = min(2*most, dim) {
		axes := eigenvectors(m, dim, most)
		p.groups, p.gain = nil, roundAxes(axes)
		all := newMatrix(dim, most, func(i, j int) float64 { return axes[j][i] })
		for n < most {
			n = min(max(roundUp(n+n/6+1, kernel.PanelWidth), 96), most)
			p.dims, p.axes = int32(n), all[:roundUp(n, kernel.PanelWidth)*dim]
			if !t.try(p) {
				return
			}
		}
		if most == dim || 3*most > len(rows) || most >= 256 && t.survivors < 0.005 { // not worth finding more
			return
		}
	}
}

// eigenvectors approaches the n leading ones by orthogonal iteration. A few rounds find
// nearly all the variance that they hold, in a small part of the time of solving for all.
func eigenvectors(m matrix, dim, n int) [][]float64 {
	axes, next := newRows(n, dim), newRows(n, dim)
	random := rand.New(rand.NewPCG(1, 0))
	for _, axis := range axes {
		for i := range axis {
			axis[i] = random.Float64() - 0.5
		}
	}
	for range 4 {
		parallel.Chunks(n, rowsAtOnce, func(from, to int) { m.multiply(next[from:], axes[from:to], dim) })
		axes, next = next, axes
		orthonormalize(axes)
	}
	return axes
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

// roundAxes rounds them to float32, and returns the most that they then lengthen
// a vector. By Gershgorin, its square is at most the largest absolute row sum of their products.
func roundAxes(axes [][]float64) float64 {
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
