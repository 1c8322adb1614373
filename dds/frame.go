package dds

import (
	"slices"

	"github.com/nearby-go/nearby/internal/kernel"
)

// A frame is where the codes of a leaf are measured from.
type frame struct {
	centre []float64
	step   float64 // the side of a cell, for a coder that has a grid
}

const (
	// A leaf's centre comes from leafSample of its points. Trimming outlierShare
	// from each end drops the least and the greatest of those.
	leafSample   = 9
	outlierShare = 0.14
	// leastStep keeps the farthest gap, in steps, below [emptyWord].
	leastStep = 0x1p-52
)

// fit returns a frame that suits all but the outliers among some points, from about size of them.
func fit(points [][]float64, size int) frame {
	centre := middle(points, size, outlierShare)
	typical, largest := spread(points, centre)
	side := min(largest, 2*typical)
	return frame{centre, max(side/maxCode, leastStep)}
}

// refit returns a frame for a leaf's points, and whether it is worth each query another
// code. For that, f must be too small for them, or much too coarse.
func (f frame) refit(points [][]float64) (fitted frame, better bool) {
	fitted = fit(points, leafSample)
	within, _ := spread(points, fitted.centre)
	around, _ := spread(points, f.centre)
	side := maxCode * f.step
	tooSmall := around > 3*side
	much := 2 + 256/float64(len(f.centre)) // errors add up over the dimensions, so fewer may be coarser
	tooCoarse := much*within < max(around, side/2)
	return fitted, tooSmall || tooCoarse
}

// middle returns the midrange of each coordinate among size of the points, after trimming a share from both ends.
func middle(points [][]float64, size int, trim float64) []float64 {
	centre := make([]float64, len(points[0]))
	column := make([]float64, min(size, len(points)))
	skip := int(trim*float64(len(column)-1) + 0.49) // rounds a half down, so that the ends do not cross
	for dim := range centre {
		for i := range column {
			column[i] = points[i*len(points)/len(column)][dim]
		}
		slices.Sort(column)
		centre[dim] = column[skip]/2 + column[len(column)-1-skip]/2
	}
	return centre
}

// spread returns the median and the greatest L∞ gap to a centre from some of the
// points that are not on it.
func spread(points [][]float64, centre []float64) (typical, largest float64) {
	const enough = 32
	gaps := make([]float64, 0, enough)
	for i := 0; i < len(points) && len(gaps) < enough; i++ {
		const stride = 8209 // a prime above any number of points, so that all parts are tried
		if gap := kernel.Fold(kernel.LargestGap, points[i*stride%len(points)], centre); gap > 0 {
			gaps = append(gaps, gap)
		}
	}
	if len(gaps) == 0 {
		return 0, 0
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2], gaps[len(gaps)-1]
}
