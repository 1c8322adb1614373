package kernel

import "math"

// Group is the number of points or boxes that [Near] measures at a time.
const Group = 16

// A Shape is the number of values that a row has in each dimension.
type Shape int

// The shapes.
const (
	Points Shape = 1
	Boxes  Shape = 2
)

// A Key is a float32 sum, not negative, above a 32-bit tag. Keys order as their sums do.
type Key = uint64

// NoKey is greater than every key.
const NoKey Key = 0x7ff << 52

// NewKey packs a sum and a tag.
func NewKey(sum float32, tag uint32) Key { return Key(math.Float32bits(sum))<<32 | Key(tag) }

// Sum returns a key's sum.
func Sum(k Key) float32 { return math.Float32frombits(uint32(k >> 32)) }

// Near folds the gaps from a query to some groups of points or boxes, in float32,
// and writes the keys of those within the limit, in their order, with tags that
// count from first. It returns their number, but may write to keys[:Group*groups].
// The term is not Product.
//
// A group is the bits of Group coordinates for each dimension, and then Group
// words of the caller's. For boxes, a dimension has the low sides and then the high sides.
func Near(term Term, shape Shape, query []float32, rows []uint32, groups int, limit float32, first uint32, keys []Key) int {
	_, _ = rows[groups*Group*(int(shape)*len(query)+1)-1], keys[groups*Group-1]
	switch variant := int(term)<<4 | int(shape); active {
	case avx512:
		return nearAVX512(&query[0], len(query), &rows[0], groups, variant, limit, first, &keys[0])
	case avx2:
		return nearAVX2(&query[0], len(query), &rows[0], groups, variant, limit, first, &keys[0])
	}
	return nearPortable(term, shape, query, rows, groups, limit, first, keys)
}

func nearPortable(term Term, shape Shape, query []float32, rows []uint32, groups int, limit float32, first uint32, keys []Key) (n int) {
	for range groups {
		var sums [Group]float32
		for _, q := range query {
			low, high := (*[Group]uint32)(rows), (*[Group]uint32)(rows[(shape-1)*Group:])
			for i := range sums {
				x := math.Float32frombits(low[i])
				if shape == Boxes {
					x = min(max(q, x), math.Float32frombits(high[i]))
				}
				switch gap := q - x; term {
				case SquaredGap:
					sums[i] += float32(gap * gap)
				case AbsoluteGap:
					sums[i] += max(gap, -gap)
				default:
					sums[i] = max(sums[i], gap, -gap)
				}
			}
			rows = rows[shape*Group:]
		}
		for i, sum := range sums {
			if sum <= limit {
				keys[n] = NewKey(sum, first+uint32(i))
				n++
			}
		}
		rows, first = rows[Group:], first+Group
	}
	return n
}

// Merge makes best, which is sorted, the least of its keys and keys[:n], for an n
// above 0. The length of best is a multiple of 8. Merge overwrites keys[n:n+3].
func Merge(best, keys []Key, n int) {
	_ = best[(len(best)-1)|7]
	*(*[3]Key)(keys[n:]) = [3]Key{NoKey, NoKey, NoKey}
	switch active {
	case avx512:
		mergeAVX512(&best[0], len(best), &keys[0], n)
	case avx2:
		mergeAVX2(&best[0], len(best), &keys[0], n)
	default:
		mergePortable(best, keys[:n])
	}
}

func mergePortable(best, keys []Key) {
	for _, key := range keys {
		i := len(best) - 1
		if key < best[i] {
			for ; i > 0 && key < best[i-1]; i-- {
				best[i] = best[i-1]
			}
			best[i] = key
		}
	}
}
