package kernel

import "math"

// Group is the number of points or boxes that [Near] measures at a time.
//
// A group is stored as planes of Group words. Each dimension has a plane with the
// bits of float32 coordinates, or for boxes one of low sides and one of high
// sides. A last plane is the caller's.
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
func Near(term Term, shape Shape, query []float32, rows []uint32, groups int, limit float32, first uint32, keys []Key) int {
	q := GapQuery{Term: term, Point32: query, Keys: keys}
	return q.Near(shape, rows, groups, NewKey(limit, 0), first)
}

func nearPortable(term Term, shape Shape, query []float32, rows []uint32, groups int, limit float32, first uint32, keys []Key) (n int) {
	for group := range groups {
		sums := groupSums(term, shape, query, rows[group*groupWords(shape, len(query)):])
		for lane, sum := range &sums {
			if sum <= limit {
				keys[n] = NewKey(sum, first+uint32(group*Group+lane))
				n++
			}
		}
	}
	return n
}

// groupWords returns the size of a group whose rows have so many words for a point.
func groupWords(shape Shape, pointWords int) int { return Group * (int(shape)*pointWords + 1) }

// nearVariant names one of a kernel's loops. The generator has the same formula.
func nearVariant(term Term, shape Shape) int { return int(term)<<4 | int(shape) }

// groupSums folds the gaps from a query to each row of a group.
func groupSums(term Term, shape Shape, query []float32, group []uint32) (sums [Group]float32) {
	for _, q := range query {
		low := (*[Group]uint32)(group)
		high := (*[Group]uint32)(group[(shape-1)*Group:])
		for lane := range sums {
			x := math.Float32frombits(low[lane])
			if shape == Boxes { // take its nearest point
				x = min(max(q, x), math.Float32frombits(high[lane]))
			}
			gap := q - x
			switch term {
			case SquaredGap:
				sums[lane] += float32(gap * gap) // the conversion forbids fusing
			case AbsoluteGap:
				sums[lane] += max(gap, -gap)
			default:
				sums[lane] = max(sums[lane], gap, -gap)
			}
		}
		group = group[shape*Group:]
	}
	return sums
}
