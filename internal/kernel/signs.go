package kernel

import (
	"encoding/binary"
	"math"
)

// SignDims is the number of dimensions in a row of signs: a word for each item of a [Group].
const SignDims = 32

// SignsSize returns the number of words in a [Group] of items' signs. The group has
// their rows of signs; then the bits of their offsets; those of their factors; and their tags.
func SignsSize(dims int) int { return (dims/SignDims + 3) * Group }

// PutSigns writes an item into a group that was zero. Each byte of signs is eight dimensions.
func PutSigns(group []uint32, item int, signs []byte, offset, factor float32, tag uint32) {
	for i, eight := range signs {
		at := i*Group + signLane(item)
		group[at/4] |= uint32(eight) << (at % 4 * 8)
	}
	rest := group[len(signs)*Group/4+item:]
	rest[0] = math.Float32bits(offset)
	rest[Group] = math.Float32bits(factor)
	rest[2*Group] = tag
}

// signLane interleaves the halves of a group, since the sums of even and of odd bytes come out apart.
func signLane(item int) int { return item%(Group/2)*2 + item/(Group/2) }

// tableSize is the number of ways to choose four signs.
const tableSize = 16

// tableIndex returns the place of the table for four dimensions. Those of a row's low
// nibbles come first, then those of its high ones.
func tableIndex(dim int) int { return (dim/SignDims*8 + dim/4%2*4 + dim/8%4) * tableSize }

// Tabulate prepares the weights of a [Rounded] for [Estimate], in four bytes for each.
// An entry is the sum of the sizes of those weights whose signs it agrees with.
// Tabulate returns the sum of all the sizes.
func Tabulate(tables, weights []byte) (total int) {
	const all, first, second, third = 0x0101010101010101, 0x0100010001000100, 0x0101000001010000, 0x0101010100000000
	for dim := 0; dim < len(weights); dim += 4 {
		w := (*[4]byte)(weights[dim:])
		a, b, c, d := int64(int8(w[0])), int64(int8(w[1])), int64(int8(w[2])), int64(int8(w[3]))
		negative := -(a&(a>>63) + b&(b>>63) + c&(c>>63) + d&(d>>63))
		low := negative*all + a*first + b*second + c*third // eight entries at once
		table := (*[tableSize]byte)(tables[tableIndex(dim):])
		binary.LittleEndian.PutUint64(table[:], uint64(low))
		binary.LittleEndian.PutUint64(table[8:], uint64(low+d*all))
		total += int(a + b + c + d + 2*negative)
	}
	return total
}

// A Gauge turns an item's sum of table entries, modulo 2¹⁶, into a gap:
//
//	√max(Base + offset - factor·(Scale·sum + Margin), 0).
//
// The generator knows its layout.
type Gauge struct{ Base, Scale, Margin, Limit float32 }

// Estimate writes the key of each item of some groups whose gap is within the limit, with
// its tag. It returns their number, but may write a key for each item.
func Estimate(keys []Key, signs []uint32, tables []byte, gauge *Gauge) int {
	rows := len(tables) / (4 * SignDims)
	groups := len(signs) / SignsSize(rows*SignDims)
	if rows == 0 || groups == 0 {
		return 0
	}
	_ = keys[groups*Group-1]
	switch active {
	case avx512:
		return estimateAVX512(&keys[0], &signs[0], groups, &tables[0], rows, &gauge.Base)
	case avx2:
		return estimateAVX2(&keys[0], &signs[0], groups, &tables[0], rows, &gauge.Base)
	case neon:
		return estimateNEON(&keys[0], &signs[0], groups, &tables[0], rows, &gauge.Base)
	}
	return estimatePortable(keys, signs, groups, tables[:rows*4*SignDims], gauge)
}

func estimatePortable(keys []Key, signs []uint32, groups int, tables []byte, gauge *Gauge) (n int) {
	for range groups {
		var sums [Group]uint16
		for dim := 0; dim < len(tables)/4; dim += 8 {
			low := (*[tableSize]byte)(tables[tableIndex(dim):])
			high := (*[tableSize]byte)(tables[tableIndex(dim+4):])
			for i, word := range (*[Group / 4]uint32)(signs) {
				sums[4*i] += uint16(low[word&15] + high[word>>4&15])
				sums[4*i+1] += uint16(low[word>>8&15] + high[word>>12&15])
				sums[4*i+2] += uint16(low[word>>16&15] + high[word>>20&15])
				sums[4*i+3] += uint16(low[word>>24&15] + high[word>>28])
			}
			signs = signs[Group/4:]
		}
		for item := range Group {
			offset, factor := math.Float32frombits(signs[item]), math.Float32frombits(signs[Group+item])
			product := float32(gauge.Scale*float32(sums[signLane(item)])) + gauge.Margin
			square := gauge.Base + offset - float32(factor*product)
			if gap := float32(math.Sqrt(float64(max(square, 0)))); gap <= gauge.Limit {
				keys[n] = NewKey(gap, signs[2*Group+item])
				n++
			}
		}
		signs = signs[3*Group:]
	}
	return n
}
