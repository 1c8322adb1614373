package dds

import (
	"math"
	"slices"
)

// tryGroups tries p, and projections onto ever fewer sums of the rows' correlated
// dimensions, for as long as they get better. The fewest are the lead of all.
func (t *trial) tryGroups(p projection, rows [][]float64) {
	const enoughRows = 1024 // to tell which pairs are the most correlated
	levels := [][]int32{p.groups}
	sums := merge(covariance(rows[:min(len(rows), enoughRows)]), p.groups)
	for len(sums) > leadDims {
		pairs := pair(sums)
		groups := slices.Clone(levels[len(levels)-1])
		for dim, group := range groups {
			groups[dim] = pairs[group]
		}
		levels = append(levels, groups)
		sums = merge(sums, pairs)
	}
	fewest := levels[len(levels)-1]
	for _, groups := range levels {
		p.groups = groups
		p.dims = slices.Max(groups) + 1
		p.leads = make([]int32, p.dims)
		for dim, group := range groups {
			p.leads[group] = fewest[dim]
		}
		if !t.try(p) || p.dims < 4*leadDims { // half of that would be little more than the boxes
			return
		}
	}
}

// merge returns the covariance of some groups' sums.
func merge(covariance [][]float64, groups []int32) [][]float64 {
	n := int(slices.Max(groups) + 1)
	merged := newRows(n, n)
	for i, row := range covariance {
		for j, x := range row {
			merged[groups[i]][groups[j]] += x
		}
	}
	return merged
}

// pair gives each dimension in turn the free one that is most correlated with it.
// It returns each one's pair, and numbers those by falling variance.
func pair(covariance [][]float64) []int32 {
	var members [][2]int
	var variances []float64
	taken := make([]bool, len(covariance))
	for i, row := range covariance {
		if taken[i] {
			continue
		}
		partner, best := i, math.Inf(-1)
		for j := i + 1; j < len(row); j++ {
			correlation := row[j] / math.Sqrt(math.Abs(covariance[j][j])+0x1p-500) // times a factor that all j share
			if !taken[j] && correlation > best {
				partner, best = j, correlation
			}
		}
		taken[partner] = true
		members = append(members, [2]int{i, partner})
		variances = append(variances, row[i]+2*row[partner]+covariance[partner][partner])
	}
	pairs := make([]int32, len(covariance))
	for number, i := range falling(variances) {
		for _, dim := range members[i] {
			pairs[dim] = int32(number)
		}
	}
	return pairs
}
