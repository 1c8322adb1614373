package dds

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
)

const (
	// firstAxes is how many principal axes are found at first. Most data needs no more.
	firstAxes = 128
	// fewestAxes is the smallest projection to try. The predictor reads less of it where that is enough.
	fewestAxes = 96
	// rowsPerAxis is the least sample from which an axis is more than noise.
	rowsPerAxis = 1.5
	// Beyond manyAxes, finding more takes longer than the rest of the build. That
	// is worth it only while more than fewSurvivors of the items survive in vain.
	manyAxes     = 256
	fewSurvivors = 0.005
	// powerRounds find nearly all the variance that the leading axes hold, in a
	// small part of the time of solving for all axes.
	powerRounds = 4
)

// tryAxes tries projections onto ever more principal axes of some rows, for as long
// as they get better. Whenever it has tried all that it has, it finds twice as many.
func (t *trial) tryAxes(p projection, rows [][]float64) {
	dim := len(p.origin)
	sums := covariance(rows)
	m := newMatrix(dim, dim, func(i, j int) float64 { return sums[i][j] })
	p.groups = nil
	tried := 0
	for found := min(dim, firstAxes); ; found = min(2*found, dim) {
		axes := eigenvectors(m, dim, found)
		p.gain = roundAxes(axes)
		all := newMatrix(dim, found, func(i, j int) float64 { return axes[j][i] })
		for tried < found {
			tried = min(moreAxes(tried), found)
			p.dims = int32(tried)
			p.axes = all[:roundUp(tried, kernel.PanelWidth)*dim]
			if !t.try(p) {
				return
			}
		}
		noisy := rowsPerAxis*float64(2*found) > float64(len(rows))
		if found == dim || noisy || found >= manyAxes && t.survivors < fewSurvivors {
			return
		}
	}
}

// moreAxes returns the next number to try: a sixth more, in whole panels.
func moreAxes(n int) int { return max(roundUp(n+n/6+1, kernel.PanelWidth), fewestAxes) }

// eigenvectors approaches the n leading ones by orthogonal iteration.
func eigenvectors(m matrix, dim, n int) [][]float64 {
	axes, next := newRows(n, dim), newRows(n, dim)
	random := rand.New(rand.NewPCG(1, 0))
	for _, axis := range axes {
		for i := range axis {
			axis[i] = random.Float64() - 0.5
		}
	}
	for range powerRounds {
		parallel.Chunks(n, rowsAtOnce, func(from, to int) { m.multiply(next[from:], axes[from:to], dim) })
		axes, next = next, axes
		orthonormalize(axes)
	}
	return axes
}

// orthonormalize is Gram and Schmidt's. An axis that adds no direction becomes zero.
func orthonormalize(axes [][]float64) {
	const noise, tiny = 0x1p-30, 0x1p-500 // what may be left of such an axis
	for j, axis := range axes {
		before := floats.Norm(axis, 2)
		for _, earlier := range axes[:j] {
			floats.AddScaled(axis, -dot(axis, earlier), earlier)
		}
		if after := floats.Norm(axis, 2); after > before*noise+tiny {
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
			sums[j] += math.Abs(dot(axes[j], other))
		}
	})
	return math.Sqrt(max(slices.Max(sums), 1)) * grow
}
