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
	// worthLearning is the number of items from which anything but their own dimensions can pay.
	worthLearning = 4096
	// mostLearnt is the most dimensions whose covariance is worth its time and memory.
	mostLearnt = 1 << 12
	// mostDims keeps a sum of products of bytes within an int32.
	mostDims = 1 << 15
)

// learn returns the projection that promises the fastest scan under the norm of a term.
func learn(points bnb.Points, n int, term kernel.Term) projection {
	dim, size := points.Dim(), min(n, 16+n/32, 1024)
	learning := n >= worthLearning && n >= (1<<21)/dim && dim > leadDims && dim <= mostLearnt && term != kernel.LargestGap
	if learning {
		size = min(n/6, 8192)
	}
	items := draw(n, min(size, max((1<<23)/dim, 8)))
	sample := newRows(len(items), dim)
	for i, item := range items {
		points.Point(int(item), sample[i])
	}
	own := place(sample)
	for _, point := range sample {
		own.centre(point, point)
	}
	if !learning {
		own.order(tame(sample))
		return own
	}

	held := min(len(sample)/4, 1024)
	trial, rows := newTrial(sample[:held], n, term), tame(sample[held:])
	own.order(rows)
	if term == kernel.AbsoluteGap {
		trial.tryGroups(own, rows)
	} else {
		trial.tryAxes(own, rows)
		trial.least /= 0.9 // the items' own dimensions make the best codes
		trial.try(own)
	}
	return trial.best
}

// draw returns one item from each of some equal stretches, in random order.
func draw(n, size int) []int32 {
	random, items := rand.New(rand.NewPCG(uint64(n), 0)), make([]int32, size)
	for i := range items {
		from, to := int64(i)*int64(n)/int64(size), int64(i+1)*int64(n)/int64(size)
		items[i] = int32(from + random.Int64N(to-from))
	}
	random.Shuffle(size, func(i, j int) { items[i], items[j] = items[j], items[i] })
	return items
}

// place chooses the origin and the unit.
func place(sample [][]float64) projection {
	origin := middle(sample, 3+len(sample)/32, 0.5)
	typical, _ := spread(sample, origin)
	_, exponent := math.Frexp(min(typical, math.MaxFloat64))
	return projection{origin: origin, unit: math.Ldexp(1, min(max(-exponent, -990), 1000)), gain: 1}
}

// tame moves the rows about their mean, after pulling in any outlier that would pass for a trend.
func tame(rows [][]float64) [][]float64 {
	lengths, mean := make([]float64, len(rows)), make([]float64, len(rows[0]))
	for i, row := range rows {
		lengths[i] = math.Sqrt(kernel.Fold(kernel.Product, row, row))
	}
	longest := 2*slices.Sorted(slices.Values(lengths))[len(rows)*7/8] + 0x1p-40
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
	p.dims, p.groups = int32(min(len(variances), mostDims)), make([]int32, len(variances))
	for rank, dim := range falling(variances) {
		if p.groups[dim] = int32(rank); rank >= mostDims {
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
