package dds

import (
	"math"

	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
)

const (
	// trialQueries is enough to tell projections apart, and takes a small part of the build.
	trialQueries = 24
	// codeBlur is how much farther than the radius an item can be, and still pass by its code's error.
	codeBlur = 1.05

	// The costs are in bytes of codes that a scan reads.
	survivorCost = 32      // a dimension of a survivor: four bytes, from memory that is eight times slower
	roomCost     = 1.0 / 6 // a dimension of a code, which is seldom read but takes room in the cache
	axisCost     = 4       // an element of the axes, which is read once for all items

	// Above roomyCodes bytes in all, codes of more than modestDims must be muchFaster to be chosen.
	// Among so many items the radius is far smaller than in a trial, and so are the survivors.
	roomyCodes = 1 << 27
	modestDims = 192
	muchFaster = 4
)

// A trial searches among points that no projection has learnt from.
type trial struct {
	points [][]float64
	radii  []float64 // the first points are queries; from each to the nearest of the rest, as a sum of terms
	items  int
	term   kernel.Term

	best             projection
	least, survivors float64 // what [trial.cost] says of it
}

func newTrial(points [][]float64, n int, term kernel.Term) *trial {
	radii := make([]float64, trialQueries)
	parallel.Each(trialQueries, func(i int) {
		radii[i] = math.Inf(1)
		for _, x := range points[trialQueries:] {
			radii[i] = min(radii[i], codeBlur*kernel.Fold(term, points[i], x))
		}
	})
	return &trial{points: points, radii: radii, items: n, term: term, least: math.Inf(1)}
}

// try reports whether a projection is the best so far.
func (t *trial) try(p projection) bool {
	cost, survivors := t.cost(&p)
	if cost > t.least {
		return false
	}
	t.best = p
	t.least = cost
	t.survivors = survivors
	return true
}

// cost returns the bytes that a scan would read for each item, and the share of
// items that would survive in vain.
func (t *trial) cost(p *projection) (cost, survivors float64) {
	read, survivors := t.scan(p)
	cost = read + survivorCost*survivors*float64(len(p.origin))
	cost += roomCost * float64(p.dims)
	cost += axisCost * float64(len(p.axes)) / float64(t.items)
	if p.dims > modestDims && int64(p.dims)*int64(t.items) > roomyCodes {
		cost *= muchFaster
	}
	return cost, survivors
}

// scan returns the mean dimensions that it takes to reject an item, and the share of items that survive in vain.
func (t *trial) scan(p *projection) (read, survivors float64) {
	dims := int(p.dims)
	stages := newStages(dims, kernel.Stretch)
	images := newRows(len(t.points), dims)
	parallel.Chunks(len(images), rowsAtOnce, func(from, to int) { p.reduce(images[from:], t.points[from:to], dims) })
	items := images[trialQueries:]
	for i, radius := range t.radii {
		survivors-- // the nearest
		for _, x := range items {
			end, sum := t.reject(images[i], x, stages, radius)
			if end == stages[0] && sum > 2*radius { // so far off that its box would be too
				continue
			}
			read += float64(end)
			if sum <= radius {
				survivors++
			}
		}
	}
	pairs := float64(trialQueries * len(items))
	return read / pairs, survivors / pairs
}

// reject sums the terms of two images up to the first stage that exceeds the radius, or else the last.
func (t *trial) reject(a, b []float64, stages []int32, radius float64) (end int32, sum float64) {
	for _, next := range stages {
		sum += kernel.Fold(t.term, a[end:next], b[end:])
		end = next
		if sum > radius {
			break
		}
	}
	return end, sum
}
