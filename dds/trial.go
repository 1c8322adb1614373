package dds

import (
	"math"

	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
)

// Above roomyCodes bytes in all, codes of more than modestDims must be much faster to be chosen.
const roomyCodes, modestDims = 1 << 27, 160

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
	t := &trial{points: points, radii: make([]float64, 24), items: n, term: term, least: math.Inf(1)}
	parallel.Each(len(t.radii), func(i int) {
		t.radii[i] = math.Inf(1)
		for _, x := range points[len(t.radii):] {
			t.radii[i] = min(t.radii[i], 1.05*kernel.Fold(t.term, points[i], x)) // codes are that inexact
		}
	})
	return t
}

// try reports whether a projection is the best so far.
func (t *trial) try(p projection) bool {
	cost, survivors := t.cost(&p)
	if cost <= t.least {
		t.best, t.least, t.survivors = p, cost, survivors
	}
	return cost == t.least
}

// cost returns the bytes that a scan would read for each item, and the share of
// items that would survive in vain.
func (t *trial) cost(p *projection) (cost, survivors float64) {
	images, stages := newRows(len(t.points), int(p.dims)), newStages(int(p.dims), kernel.Stretch)
	parallel.Chunks(len(images), rowsAtOnce, func(from, to int) { p.reduce(images[from:], t.points[from:to], int(p.dims)) })
	for i, radius := range t.radii {
		survivors-- // the nearest
		for _, x := range images[len(t.radii):] {
			read, sum := int32(0), 0.0
			for _, end := range stages {
				sum += kernel.Fold(t.term, images[i][read:end], x[read:])
				if read = end; sum > radius {
					break
				}
			}
			if read == stages[0] && sum > 2*radius { // so far off that its box would be too
				continue
			}
			if cost += float64(read); sum <= radius {
				survivors++
			}
		}
	}
	pairs := float64(len(t.radii) * (len(images) - len(t.radii)))
	// A survivor is four bytes a dimension, from memory that is eight times slower. All
	// of a code is seldom read, but takes room in the cache. The axes are read once for all items.
	cost = (cost+survivors*32*float64(len(p.origin)))/pairs + float64(p.dims)/6 + 4*float64(len(p.axes))/float64(t.items)
	if p.dims > modestDims && int64(p.dims)*int64(t.items) > roomyCodes {
		cost *= 4
	}
	return cost, survivors / pairs
}
