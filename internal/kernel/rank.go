package kernel

import "math"

// Lanes holds a short key for each query of a group: the bits of a float32 sum,
// without its sign and with a tag below [Tags] in place of its last bits.
type Lanes [Group]int32

// Tags is the number of tags that a short key can have.
const Tags = 1 << 12

// Cross is [Near] under SquaredGap for a whole group of queries. It writes the keys
// of each point or box that is below the limit of some query, and returns their
// number. No limit is negative or above the bits of +Inf. Cross may write to keys[:Group*groups].
func Cross(shape Shape, dim int, queries, rows []uint32, groups int, limits *Lanes, first uint32, keys []Lanes) int {
	_, _, _ = queries[dim*Group-1], rows[groups*Group*(int(shape)*dim+1)-1], keys[groups*Group-1]
	switch active {
	case avx512:
		return crossAVX512(&queries[0], dim, &rows[0], groups, int(shape), &limits[0], first, &keys[0][0])
	case avx2:
		return crossAVX2(&queries[0], dim, &rows[0], groups, int(shape), &limits[0], first, &keys[0][0])
	}
	n := 0
	for i := range groups * Group {
		row := rows[i/Group*Group*(int(shape)*dim+1)+i%Group:]
		var sums [Group]float32
		for axis := range dim {
			low, high := math.Float32frombits(row[axis*int(shape)*Group]), math.Float32frombits(row[((axis+1)*int(shape)-1)*Group])
			for lane, bits := range (*[Group]uint32)(queries[axis*Group:]) {
				q, x := math.Float32frombits(bits), low
				if shape == Boxes {
					x = min(max(q, low), high)
				}
				sums[lane] += float32((x - q) * (x - q))
			}
		}
		var signs int32
		for lane, sum := range sums {
			key := int32(math.Float32bits(sum)&(1<<31-Tags) | (first + uint32(i)))
			keys[n][lane], signs = key, signs|(key-limits[lane])
		}
		n -= int(signs >> 31)
	}
	return n
}

// Rank makes each lane of best, which is sorted, the least of its keys there and
// in keys, which it overwrites. The length of best is a multiple of 8.
func Rank(best, keys []Lanes) {
	for ; len(best) > 0 && len(keys) > 0; best = best[8:] {
		switch places := best[:8]; active {
		case avx512:
			rankAVX512(&places[0][0], &keys[0][0], len(keys))
		case avx2:
			rankAVX2(&places[0][0], &keys[0][0], len(keys))
		default:
			for i := range keys {
				for lane, key := range keys[i] {
					for j := 0; key < places[7][lane]; j++ {
						places[j][lane], key = min(places[j][lane], key), max(places[j][lane], key)
					}
					keys[i][lane] = key
				}
			}
		}
	}
}
