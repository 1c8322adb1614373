package kernel

import "math"

// A GapQuery is a point for which [Near] runs again and again, in float32 or in float64.
//
// A key in float64 is the bits of a sum, of which the last give way to a tag.
// Such keys too order as their sums do, and suit [Merge].
type GapQuery struct {
	Term    Term
	Point32 []float32
	Keys    []Key // where it writes

	// These are for a query in float64, which has no Point32.
	Point64 []float64
	Words   int // in a row's coordinate: 1 for float32, or 2 for the high and then the low word of a float64
	Tags    Key // the bits of a key that hold its tag
}

// Near is the function [Near]. The limit is a key without a tag, so in float64 it is a whole sum.
func (q *GapQuery) Near(shape Shape, rows []uint32, groups int, limit Key, first uint32) int {
	if q.Point32 == nil {
		return q.near64(shape, rows, groups, math.Float64frombits(limit), first)
	}
	dim := len(q.Point32)
	_ = rows[groups*groupWords(shape, dim)-1]
	_ = q.Keys[groups*Group-1]
	switch active {
	case avx512:
		return nearAVX512(&q.Point32[0], dim, &rows[0], groups, nearVariant(q.Term, shape), Sum(limit), first, &q.Keys[0])
	case avx2:
		return nearAVX2(&q.Point32[0], dim, &rows[0], groups, nearVariant(q.Term, shape), Sum(limit), first, &q.Keys[0])
	case neon:
		return nearNEON(&q.Point32[0], dim, &rows[0], groups, nearVariant(q.Term, shape), Sum(limit), first, &q.Keys[0])
	}
	return nearPortable(q.Term, shape, q.Point32, rows, groups, Sum(limit), first, q.Keys)
}

func (q *GapQuery) near64(shape Shape, rows []uint32, groups int, limit float64, first uint32) int {
	dim := len(q.Point64)
	_ = rows[groups*groupWords(shape, dim*q.Words)-1]
	_ = q.Keys[groups*Group-1]
	if active == portable {
		return q.near64Portable(shape, rows, groups, limit, first)
	}
	variant := nearVariant(q.Term, shape) | (q.Words-1)<<2
	if active == neon {
		return near64NEON(&q.Point64[0], dim, &rows[0], groups, variant, limit, Key(first), q.Tags, &q.Keys[0])
	}
	return near64AVX2(&q.Point64[0], dim, &rows[0], groups, variant, limit, Key(first), q.Tags, &q.Keys[0])
}

func (q *GapQuery) near64Portable(shape Shape, rows []uint32, groups int, limit float64, first uint32) (n int) {
	side := q.Words * Group
	for group := range groups {
		var sums [Group]float64
		for _, own := range q.Point64 {
			for lane := range sums {
				x := q.coordinate(rows[lane:])
				if shape == Boxes { // take its nearest point
					x = min(max(own, x), q.coordinate(rows[side+lane:]))
				}
				sums[lane] = q.Term.add(sums[lane], own, x)
			}
			rows = rows[int(shape)*side:]
		}
		rows = rows[Group:]
		for lane, sum := range &sums {
			if sum <= limit {
				q.Keys[n] = math.Float64bits(sum)&^q.Tags | (Key(first) + Key(group*Group+lane))
				n++
			}
		}
	}
	return n
}

func (q *GapQuery) coordinate(planes []uint32) float64 {
	if q.Words == 1 {
		return float64(math.Float32frombits(planes[0]))
	}
	return math.Float64frombits(uint64(planes[0])<<32 | uint64(planes[Group]))
}
