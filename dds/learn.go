package dds

import (
	"cmp"
	"iter"
	"math"
	"math/rand/v2"
	"slices"

	"gonum.org/v1/gonum/floats"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
)

const (
	// worthLearning is the number of items from which anything but their own dimensions can pay.
	worthLearning = 4096
	// mostDims keeps a sum of products of bytes within an int32.
	mostDims = 1 << 15
	// Above roomyCodes bytes in all, codes of more than modestDims must be much faster to be chosen.
	roomyCodes, modestDims = 1 << 28, 160
)

// learn returns the projection that promises the fastest scan under L1, L2 or L∞,
// and a sample of centred points.
func learn(points bnb.Points, n int, norm float64) (projection, [][]float64) {
	size := min(n, 16+n/32)
	if n >= worthLearning && points.Dim() > leadDims && !math.IsInf(norm, 1) {
		size = min(n/3, 4096)
	}
	sample := draw(points, n, min(size, max(1<<23/points.Dim(), 8)))
	best := place(sample)
	parallel.Each(len(sample), func(i int) { best.centre(sample[i], sample[i]) })
	if len(sample) < 1024 || n < worthLearning || points.Dim() <= leadDims || math.IsInf(norm, 1) {
		best.order(tame(sample))
		return best, sample
	}

	trial, rows := newTrial(sample[:len(sample)/4], n, norm), tame(sample[len(sample)/4:])
	best.order(rows)
	rivals := groupings
	if norm == 2 {
		rivals = rotations
	}
	least, _ := trial.cost(&best)
	least *= 0.9 // the items' own dimensions make the best codes and boxes
	for rival := range rivals(best, rows) {
		cost, survivors := trial.cost(&rival)
		if cost < least {
			best, least = rival, cost
		}
		if norm == 2 && rival.dims >= 256 && (survivors < 1.0/200 || survivors > 0.9) { // more axes are needless, or hopeless
			break
		}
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

// newRows leaves room after each row for [matrix.multiply].
func newRows(n, dim int) [][]float64 {
	stride := ceilDiv(dim, kernel.PanelWidth) * kernel.PanelWidth
	rows, flat := make([][]float64, n), make([]float64, n*stride)
	for i := range rows {
		rows[i] = flat[i*stride:][:dim:stride]
	}
	return rows
}

// place chooses the origin and the unit.
func place(sample [][]float64) projection {
	f, spread := fit(sample, 3+len(sample)/32)
	if spread == 0 {
		spread = f.step
	}
	_, exponent := math.Frexp(min(spread, math.MaxFloat64))
	return projection{origin: f.centre, unit: math.Ldexp(1, min(max(-exponent, -990), 1000)), gain: 1}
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

// A trial searches among points that no projection has learnt from.
type trial struct {
	points [][]float64
	radii  []float64 // from each of the first points to its nearest other, as a sum of terms
	items  int
	term   kernel.Term
}

func newTrial(points [][]float64, n int, norm float64) *trial {
	t := &trial{points: points, radii: make([]float64, 24), items: n, term: kernel.SquaredGap}
	if norm == 1 {
		t.term = kernel.AbsoluteGap
	}
	parallel.Each(len(t.radii), func(i int) {
		t.radii[i] = math.Inf(1)
		for _, x := range points[len(t.radii):] {
			t.radii[i] = min(t.radii[i], kernel.Fold(t.term, points[i], x))
		}
	})
	return t
}

// cost returns the bytes that a scan would read for each item, and the share of
// items that would survive in vain.
func (t *trial) cost(p *projection) (cost, survivors float64) {
	images, s := newRows(len(t.points), int(p.dims)), newStages(int(p.dims))
	parallel.Each(len(images), func(i int) { p.reduce(images[i], t.points[i], int(p.dims)) })
	for i, radius := range t.radii {
		survivors-- // the nearest
		for _, x := range images[len(t.radii):] {
			read, sum := 0, 0.0
			for stage := 0; stage < s.count && sum <= radius*grow; stage++ {
				read, sum = s.end(stage), sum+kernel.Fold(t.term, images[i][read:s.end(stage)], x[read:])
			}
			if cost += float64(read); sum <= radius*grow {
				survivors++
			}
		}
	}
	pairs := float64(len(t.radii) * (len(images) - len(t.radii)))
	cost, survivors = cost/pairs, survivors/pairs
	// Blocks are read for the slowest of their items, and a point costs four bytes a dimension.
	cost = cost + float64(p.dims)/24 + survivors*32*float64(len(p.origin)) + 4*float64(len(p.axes))/float64(t.items)
	if p.dims > modestDims && int64(p.dims)*int64(t.items) > roomyCodes {
		cost *= 4
	}
	debug(p.dims, p.describe(), cost, survivors)
	return cost, survivors
}

var debug = func(...any) {}

// rotations yields projections onto ever more principal axes.
func rotations(p projection, rows [][]float64) iter.Seq[projection] {
	return func(yield func(projection) bool) {
		dim := len(p.origin)
		data := newMatrix(len(rows), dim, func(i, j int) float64 { return rows[i][j] })
		for most, n := min(dim, 256, len(rows)/8), 0; ; most *= 2 {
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
			if 3*most > min(dim, len(rows)) {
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
	return math.Sqrt(slices.Max(sums)) * grow
}

// groupings yields projections onto ever fewer sums of correlated dimensions.
// The fewest are the lead of all.
func groupings(p projection, rows [][]float64) iter.Seq[projection] {
	rows = rows[:min(len(rows), 1024)]
	columns := newRows(int(p.dims), len(rows))
	for i, row := range rows {
		for dim, x := range row {
			columns[p.groups[dim]][i] = x
		}
	}
	levels := [][]int32{p.groups}
	for len(columns) > leadDims {
		var pairs []int32
		pairs, columns = pair(columns)
		groups := slices.Clone(levels[len(levels)-1])
		for dim, group := range groups {
			groups[dim] = pairs[group]
		}
		levels = append(levels, groups)
	}
	return func(yield func(projection) bool) {
		for _, groups := range levels {
			p.groups, p.dims = groups, slices.Max(groups)+1
			p.leads = make([]int32, p.dims)
			for dim, group := range groups {
				p.leads[group] = levels[len(levels)-1][dim]
			}
			if p.dims < 2*leadDims || !yield(p) {
				return
			}
		}
	}
}

// pair adds to each column in turn the free one that is most correlated with it.
// It returns each column's place among the sums, which are in order of falling variance.
func pair(columns [][]float64) (places []int32, sums [][]float64) {
	data := newMatrix(len(columns[0]), len(columns), func(i, j int) float64 { return columns[j][i] })
	products, lengths := newRows(1, len(columns))[0], make([]float64, len(columns))
	for j, column := range columns {
		lengths[j] = floats.Norm(column, 2) + 0x1p-500
	}
	var members [][2]int
	var variances []float64
	taken := make([]bool, len(columns))
	for i, column := range columns {
		if taken[i] {
			continue
		}
		data.multiply(products, column)
		partner := i
		for j := i + 1; j < len(columns); j++ {
			if !taken[j] && (partner == i || products[j]/lengths[j] > products[partner]/lengths[partner]) {
				partner = j
			}
		}
		if taken[partner] = true; partner != i {
			floats.Add(column, columns[partner])
		}
		members, variances = append(members, [2]int{i, partner}), append(variances, floats.Dot(column, column))
	}
	places = make([]int32, len(columns))
	for place, i := range falling(variances) {
		places[members[i][0]], places[members[i][1]] = int32(place), int32(place)
		sums = append(sums, columns[members[i][0]])
	}
	return places, sums
}
