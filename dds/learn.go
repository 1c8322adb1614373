package dds

import (
	"cmp"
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
	// mostDims keeps a sum of products of bytes within an int32.
	mostDims = 1 << 15
)

// learn returns the projection that promises the fastest scan under L1, L2 or L∞,
// and a sample of centred points.
func learn(points bnb.Points, n int, norm float64) (projection, [][]float64) {
	dim, size := points.Dim(), min(n, 16+n/32, 1024)
	learning := n >= worthLearning && n >= 1<<21/dim && dim > leadDims && dim <= 1<<13 && !math.IsInf(norm, 1)
	if learning {
		size = min(n/6, 8192)
	}
	sample := draw(points, n, min(size, max(1<<23/dim, 8)))
	own := place(sample)
	for _, point := range sample {
		own.centre(point, point)
	}
	if !learning {
		own.order(tame(sample))
		return own, sample
	}

	trial, rows := newTrial(sample[:min(len(sample)/4, 1024)], n, norm), tame(sample[min(len(sample)/4, 1024):])
	own.order(rows)
	rivals := groupings
	if norm == 2 {
		rivals = rotations
	}
	best, least := own, math.Inf(1)
	for rival := range rivals(own, rows) {
		cost, survivors := trial.cost(&rival)
		if cost > least {
			break
		}
		if best, least = rival, cost; norm == 2 && rival.dims >= 256 && survivors < 0.005 { // not worth finding more axes
			break
		}
	}
	if cost, _ := trial.cost(&own); norm == 2 && least > 0.9*cost { // the items' own dimensions make the best codes and boxes
		best = own
	}
	return best, sample
}

// draw reads one point from each of some equal stretches, and shuffles them.
func draw(points bnb.Points, n, size int) [][]float64 {
	random, sample := rand.New(rand.NewPCG(uint64(n), 0)), newRows(size, points.Dim())
	for i, point := range sample {
		from, to := int(int64(i)*int64(n)/int64(size)), int(int64(i+1)*int64(n)/int64(size))
		points.Point(from+random.IntN(to-from), point)
	}
	random.Shuffle(size, func(i, j int) { sample[i], sample[j] = sample[j], sample[i] })
	return sample
}

// place chooses the origin and the unit.
func place(sample [][]float64) projection {
	origin := middle(sample, 3+len(sample)/32, 0.5)
	typical, _ := spread(sample, origin)
	_, exponent := math.Frexp(min(typical, math.MaxFloat64))
	return projection{origin: origin, unit: math.Ldexp(1, min(max(-exponent, -990), 1000)), gain: 1}
}

// tame returns the rows about their mean, after pulling in any outlier that would pass for a trend.
func tame(sample [][]float64) [][]float64 {
	rows, lengths := newRows(len(sample), len(sample[0])), make([]float64, len(sample))
	for i, x := range sample {
		lengths[i] = math.Sqrt(kernel.Fold(kernel.Product, x, x))
	}
	longest, mean := 2*slices.Sorted(slices.Values(lengths))[len(sample)*7/8]+0x1p-40, make([]float64, len(sample[0]))
	for i, x := range sample {
		floats.ScaleTo(rows[i], longest/max(lengths[i], longest), x)
		floats.AddScaled(mean, 1/float64(len(sample)), rows[i])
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

// falling returns the places of some values, from the largest down.
func falling(values []float64) []int {
	places := make([]int, len(values))
	for i := range places {
		places[i] = i
	}
	slices.SortFunc(places, func(a, b int) int { return cmp.Or(cmp.Compare(values[b], values[a]), a-b) })
	return places
}
