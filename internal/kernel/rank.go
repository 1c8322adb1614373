package kernel

import "math"

// Lanes holds a short key for each query of a group: the bits of a float32 sum,
// without its sign and with a tag below [Tags] in place of its last bits.
type Lanes [Group]int32

const (
	// Tags is the number of tags that a short key can have.
	Tags = 1 << 12
	// RankBlock divides the length of the lists that [Rank] keeps. So many places stay in registers.
	RankBlock = 8
)

// Cross is [Near] under SquaredGap for a whole group of queries. It writes the keys
// of each point or box that is below the limit of some query, and returns their
// number. No limit is negative or above the bits of +Inf. Cross may write to keys[:Group*groups].
func Cross(shape Shape, dim int, queries, rows []uint32, groups int, limits *Lanes, first uint32, keys []Lanes) int {
	_ = queries[dim*Group-1]
	_ = rows[groups*groupWords(shape, dim)-1]
	_ = keys[groups*Group-1]
	switch active {
	case avx512:
		return crossAVX512(&queries[0], dim, &rows[0], groups, int(shape), &limits[0], first, &keys[0][0])
	case avx2:
		return crossAVX2(&queries[0], dim, &rows[0], groups, int(shape), &limits[0], first, &keys[0][0])
	case neon:
		return crossNEON(&queries[0], dim, &rows[0], groups, int(shape), &limits[0], first, &keys[0][0])
	}
	return crossPortable(shape, dim, queries, rows, groups, limits, first, keys)
}

func crossPortable(shape Shape, dim int, queries, rows []uint32, groups int, limits *Lanes, first uint32, keys []Lanes) (n int) {
	const sumBits = 1<<31 - Tags
	for i := range groups * Group {
		sums := laneSums(shape, dim, queries, rows[i/Group*groupWords(shape, dim)+i%Group:])
		var signs int32
		for lane, sum := range &sums {
			key := int32(math.Float32bits(sum)&sumBits | (first + uint32(i)))
			keys[n][lane] = key
			signs |= key - limits[lane]
		}
		if signs < 0 {
			n++
		}
	}
	return n
}

// laneSums sums the squared gaps from each query of a group to one row.
func laneSums(shape Shape, dim int, queries, row []uint32) (sums [Group]float32) {
	for axis := range dim {
		sides := row[axis*int(shape)*Group:]
		low := math.Float32frombits(sides[0])
		high := math.Float32frombits(sides[(shape-1)*Group])
		for lane, bits := range (*[Group]uint32)(queries[axis*Group:]) {
			q, x := math.Float32frombits(bits), low
			if shape == Boxes { // take its nearest point
				x = min(max(q, low), high)
			}
			sums[lane] += float32((x - q) * (x - q))
		}
	}
	return sums
}

// Rank makes each lane of best, which is sorted, the least of its keys there and
// in keys, which it overwrites.
func Rank(best, keys []Lanes) {
	if len(keys) == 0 {
		return
	}
	for ; len(best) > 0; best = best[RankBlock:] {
		places := (*[RankBlock]Lanes)(best)
		switch active {
		case avx512:
			rankAVX512(&places[0][0], &keys[0][0], len(keys))
		case avx2:
			rankAVX2(&places[0][0], &keys[0][0], len(keys))
		case neon:
			rankNEON(&places[0][0], &keys[0][0], len(keys))
		default:
			rankPortable(places, keys)
		}
	}
}

// rankPortable keeps the least keys in places, and leaves the losers in keys.
func rankPortable(places *[RankBlock]Lanes, keys []Lanes) {
	for i := range keys {
		for lane, key := range keys[i] {
			for j := 0; key < places[RankBlock-1][lane]; j++ {
				places[j][lane], key = min(places[j][lane], key), max(places[j][lane], key)
			}
			keys[i][lane] = key
		}
	}
}
