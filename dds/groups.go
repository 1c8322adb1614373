package dds

import (
	"iter"
	"slices"

	"gonum.org/v1/gonum/floats"
)

// groupings yields p, and projections onto ever fewer sums of correlated dimensions.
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
