package dds

import (
	"math"
	"slices"
)

// tryGroups tries p, and projections onto ever fewer sums of the rows' correlated
// dimensions, for as long as they get better. The fewest are the lead of all.
func (t *trial) tryGroups(p projection, rows [][]float64) {
	levels, sums := [][]int32{p.groups}, merge(covariance(rows[:min(len(rows), 1024)]), p.groups)
	for len(sums) > leadDims {
		pairs, groups := pair(sums), slices.Clone(levels[len(levels)-1])
		for dim, group := range groups {
			groups[dim] = pairs[group]
		}
		levels, sums = append(levels, groups), merge(sums, pairs)
	}
	for _, groups := range levels {
		p.groups, p.dims = groups, slices.Max(groups)+1
		p.leads = make([]int32, p.dims)
		for dim, group := range groups {
			p.leads[group] = levels[len(levels)-1][dim]
		}
		if !t.try(p) || p.dims < 4*leadDims {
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
			if correlation := row[j] / math.Sqrt(math.Abs(covariance[j][j])+0x1p-500); !taken[j] && correlation > best {
				partner, best = j, correlation
			}
		}
		taken[partner], members = true, append(members, [2]int{i, partner})
		variances = append(variances, row[i]+2*row[partner]+covariance[partner][partner])
	}
	pairs := make([]int32, len(covariance))
	for number, i := range falling(variances) {
		pairs[members[i][0]], pairs[members[i][1]] = int32(number), int32(number)
	}
	return pairs
}
