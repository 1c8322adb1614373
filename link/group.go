package link

import (
	"context"
	"slices"

	"github.com/nearby-go/nearby/internal/perm"
)

// maxDelegates is the number of a group's records that stand for it, so that comparing two groups takes constant time.
const maxDelegates = 6

// A grouping joins records by average linkage: two groups become one if their records match on average.
type grouping struct {
	groupOf []int32
	members [][]int32 // by group
	score   func(a, b int32) float64
	refused map[[3]int32]float64 // by two groups and the sum of their sizes
}

// group fills in the result for so many rows, given each record's rows and the candidate pairs with their scores.
func (r *Result) group(ctx context.Context, n int, rows [][]int32, pairs []pair, score func(a, b int32) float64) error {
	g := &grouping{groupOf: perm.Identity[int32](len(rows)), score: score, refused: map[[3]int32]float64{}}
	records := slices.Clone(g.groupOf)
	for record, copies := range rows {
		g.members = append(g.members, records[record:record+1:record+1])
		for _, row := range copies[1:] {
			r.add(Pair{Left: int(copies[0]), Right: int(row), Score: 1})
		}
	}
	var misses []pair
	missed := make([]bool, len(rows))
	for _, i := range descending(values(pairs)) {
		p := pairs[i]
		if g.groupOf[p.first] == g.groupOf[p.second] {
			continue
		}
		if err := ctx.Err(); err != nil {
			return err
		}
		p.value = float32(g.link(p, r.Cut))
		if roundScore(float64(p.value)) >= r.Cut {
			r.add(rowsOf(rows, p))
		} else if !missed[p.first] && !missed[p.second] {
			missed[p.first], missed[p.second] = true, true
			misses = append(misses, p)
		}
	}
	for _, p := range misses {
		if g.groupOf[p.first] != g.groupOf[p.second] {
			r.add(rowsOf(rows, p))
		}
	}
	r.sort()
	r.Groups = g.number(n, rows)
	return nil
}

func rowsOf(rows [][]int32, p pair) Pair {
	a, b := int(rows[p.first][0]), int(rows[p.second][0])
	return Pair{Left: min(a, b), Right: max(a, b), Score: roundScore(float64(p.value))}
}

// link joins the groups of a pair's records if their score reaches the cut, and returns that score.
func (g *grouping) link(p pair, cut float64) float64 {
	score := roundScore(float64(p.value))
	if score < cut {
		return score
	}
	large, small := g.groupOf[p.first], g.groupOf[p.second]
	if len(g.members[large]) < len(g.members[small]) {
		large, small = small, large
	}
	if size := len(g.members[large]) + len(g.members[small]); size > 2 {
		key := [3]int32{min(large, small), max(large, small), int32(size)}
		if known, ok := g.refused[key]; ok {
			return known
		}
		score = g.average(large, small)
		if score < cut {
			g.refused[key] = score
			return score
		}
	}
	for _, record := range g.members[small] {
		g.groupOf[record] = large
	}
	g.members[large] = append(g.members[large], g.members[small]...)
	g.members[small] = nil
	return score
}

func (g *grouping) average(a, b int32) float64 {
	var m mean
	others := delegates(g.members[b])
	for _, x := range delegates(g.members[a]) {
		for _, y := range others {
			m.add(g.score(x, y), 1)
		}
	}
	return roundScore(m.value())
}

// delegates returns records that are spread from a group's first to its latest.
func delegates(members []int32) []int32 {
	if len(members) <= maxDelegates {
		return members
	}
	some := make([]int32, maxDelegates)
	for i := range some {
		some[i] = members[int64(i)*int64(len(members)-1)/(maxDelegates-1)]
	}
	return some
}

// number returns each row's group, in order of appearance. A row of no record is alone.
func (g *grouping) number(n int, rows [][]int32) []int {
	groups := slices.Repeat([]int{-1}, n)
	for record, copies := range rows {
		for _, row := range copies {
			groups[row] = int(g.groupOf[record])
		}
	}
	numbers := slices.Repeat([]int{-1}, len(rows))
	next := 0
	for row, group := range groups {
		if group >= 0 && numbers[group] >= 0 {
			groups[row] = numbers[group]
			continue
		}
		if group >= 0 {
			numbers[group] = next
		}
		groups[row] = next
		next++
	}
	return groups
}
