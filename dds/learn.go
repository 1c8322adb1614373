package dds

import (
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
)

const (
	// Below either of these, nothing but the items' own dimensions can pay.
	leastItemsToLearn       = 4096
	leastCoordinatesToLearn = 1 << 21
	// mostLearnt is the most dimensions whose covariance is worth its time and memory.
	mostLearnt = 1 << 12
	// mostDims keeps a sum of products of bytes within an int32.
	mostDims = 1 << 15

	// The sample to learn from is a sixth of the items, within these limits. More would hardly improve the axes.
	mostSampled     = 8192
	mostCoordinates = 1 << 23
	// mostHeldOut is the most points that a projection is tried on, or that variances are taken from.
	mostHeldOut = 1024

	// ownAdvantage favours the items' own dimensions, which make the best codes and need no product.
	ownAdvantage = 0.9
)

// smallSample returns the size of a sample that takes a small part of a build's time.
func smallSample(n int) int { return min(n, 16+n/32) }

// learn returns the projection that promises the fastest scan under the norm of a term.
func learn(points bnb.Points, n int, term kernel.Term) projection {
	dim := points.Dim()
	large := n >= leastItemsToLearn && n >= leastCoordinatesToLearn/dim
	if !large || dim <= leadDims || dim > mostLearnt || term == kernel.LargestGap {
		own, sample := centredSample(points, n, min(smallSample(n), mostHeldOut))
		own.order(recentre(sample))
		return own
	}

	own, sample := centredSample(points, n, min(n/6, mostSampled))
	held := min(len(sample)/4, mostHeldOut)
	trial := newTrial(sample[:held], n, term)
	rows := recentre(sample[held:])
	own.order(rows)
	if term == kernel.AbsoluteGap {
		trial.tryGroups(own, rows)
	} else {
		trial.tryAxes(own, rows)
		trial.least /= ownAdvantage
		trial.try(own)
	}
	return trial.best
}

// centredSample returns a projection that has only its origin and unit, and some points in those terms.
func centredSample(points bnb.Points, n, size int) (projection, [][]float64) {
	items := draw(n, min(size, max(mostCoordinates/points.Dim(), 1)))
	sample := newRows(len(items), points.Dim())
	for i, item := range items {
		points.Point(int(item), sample[i])
	}
	p := place(sample)
	for _, point := range sample {
		p.centre(point, point)
	}
	return p, sample
}

// draw returns one item from each of some equal stretches, in random order.
func draw(n, size int) []int32 {
	random := rand.New(rand.NewPCG(uint64(n), 0))
	items := make([]int32, size)
	for i := range items {
		from := int64(i) * int64(n) / int64(size)
		to := int64(i+1) * int64(n) / int64(size)
		items[i] = int32(from + random.Int64N(to-from))
	}
	random.Shuffle(size, func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// place chooses the origin and the unit.
func place(sample [][]float64) projection {
	const median = 0.5
	origin := middle(sample, 3+len(sample)/32, median)
	typical, _ := spread(sample, origin)
	_, exponent := math.Frexp(min(typical, math.MaxFloat64))
	unit := min(max(math.Ldexp(1, -exponent), leastUnit), greatestUnit)
	return projection{origin: origin, unit: unit, gain: 1}
}

// recentre moves the rows about their mean, after pulling in any outlier that would pass for a trend.
func recentre(rows [][]float64) [][]float64 {
	lengths := make([]float64, len(rows))
	for i, row := range rows {
		lengths[i] = math.Sqrt(dot(row, row))
	}
	usual := slices.Sorted(slices.Values(lengths))[len(rows)*7/8]
	longest := 2*usual + 0x1p-40 // never 0
	mean := make([]float64, len(rows[0]))
	for i, row := range rows {
		floats.Scale(longest/max(lengths[i], longest), row)
		floats.AddScaled(mean, 1/float64(len(rows)), row)
	}
	for _, row := range rows {
		floats.Sub(row, mean)
	}
	return rows
}

// order makes p the points' own dimensions, by falling variance.
func (p *projection) order(rows [][]float64) {
	variances := make([]float64, len(p.origin))
	for _, row := range rows {
		for i, x := range row {
			variances[i] += x * x
		}
	}
	p.dims = int32(min(len(variances), mostDims))
	p.groups = make([]int32, len(variances))
	for rank, dim := range falling(variances) {
		p.groups[dim] = int32(rank)
		if rank >= mostDims {
			p.groups[dim] = -1
		}
	}
	for dim := range min(p.dims, leadDims) {
		p.leads = append(p.leads, dim)
	}
}

// falling returns the places of some values, from the largest down. It spoils the values.
func falling(values []float64) []int {
	places := make([]int, len(values))
	floats.Scale(-1, values)
	floats.ArgsortStable(values, places)
	return places
}
