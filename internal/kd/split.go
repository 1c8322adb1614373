package kd

import (
	"math"
	"slices"

	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/kernel"
)

// order sets the keys of some positions, so that each run of span of them names the rows of one child.
func (b *builder) order(from, to int, rows []uint32, span int, around box) {
	keys := b.keys[from:to]
	for i := range keys {
		keys[i] = uint64(from + i)
	}
	if around.length(around.longestAxis()) > 0 {
		b.split(keys, rows, span, around)
		return
	}
	// They are all one point. In the order of their items, a search finds those that win the tie first.
	for i := range keys {
		keys[i] |= uint64(rows[(from+i+1)*b.width-1]) << 32
	}
	slices.Sort(keys)
}

// split orders keys into runs of span rows, by halving along the longest side of their cell.
func (b *builder) split(keys []uint64, rows []uint32, span int, cell box) {
	if len(keys) <= span {
		return
	}
	axis := cell.longestAxis()
	half := ceil.Div(ceil.Div(len(keys), span), 2) * span
	if b.wide() {
		b.selectWide(keys, rows, axis, half)
	} else {
		b.selectNarrow(keys, rows, axis, half)
	}
	if half == span {
		return
	}
	cut := b.coordinate(rows, keys[half], axis)
	halves := [2][]uint64{keys[:half], keys[half:]}
	each(len(keys), len(halves), func(side int) {
		smaller := slices.Clone(cell)
		smaller[2*axis+1-side] = cut
		b.split(halves[side], rows, span, smaller)
	})
}

// selectNarrow puts the key of the n-th row along an axis in its place, with those of lower rows before it.
func (b *builder) selectNarrow(keys []uint64, rows []uint32, axis, n int) {
	column, width := rows[axis:], b.width
	for i, key := range keys {
		keys[i] = kernel.Rekey(key, column[int(uint32(key))*width])
	}
	kernel.Select(keys, n)
}

// selectWide is selectNarrow for float64. A key has room for only 20 bits of a
// mantissa, so it ranks by the offset from an origin, which is most exact near that.
// If the n-th row ties with others, it becomes the origin, which gains 20 bits a round.
func (b *builder) selectWide(keys []uint64, rows []uint32, axis, n int) {
	origin := b.coordinate(rows, keys[n], axis)
	for {
		for i, key := range keys {
			offset := b.coordinate(rows, key, axis) - origin
			keys[i] = kernel.Rekey(key, uint32(math.Float64bits(offset)>>32))
		}
		kernel.Select(keys, n)
		cut := b.coordinate(rows, keys[n], axis)
		if cut == origin || slices.Max(keys[:n])>>32 != keys[n]>>32 {
			return
		}
		origin = cut
	}
}
