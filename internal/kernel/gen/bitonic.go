package main

import (
	"fmt"
	"slices"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// A bitonic emits Batcher's sorting network for 16 words in two vectors of eight.
//
// Each stage compares the words whose ranks differ in one bit. Shuffles first make
// that the bit which tells the vectors apart, so that a stage is one minimum and one maximum.
type bitonic struct {
	*emitter
	words     [2]reg.VecVirtual
	laneBits  [3]int // the bit of the rank that each bit of a lane's number stands for
	vectorBit int    // and the one that the vector's number does
}

// sortFour is the pairs of places that a network compares to sort four values.
var sortFour = [][2]int{{0, 1}, {2, 3}, {0, 2}, {1, 3}, {1, 2}}

// topBit is that of a rank.
const topBit = 3

// mergeWords makes a sorted list in memory the least of its 16 words and as many others.
func mergeWords(c *emitter, words [2]reg.VecVirtual, list operand.Mem) {
	b := bitonic{emitter: c, words: words, laneBits: [3]int{1, 2, topBit}}
	for top := range topBit + 1 { // merges pairs of sorted runs
		b.separate(top)
		b.reverseSecond()
		b.compare()
		b.clean(top - 1)
	}
	// The lesser of each word and its opposite in the list are the least 16, and first rise and then fall.
	b.arrange("descending", len(b.words)*8-1)
	for i, v := range b.words {
		c.VPMINUD(list.Offset(32*i), v, v)
	}
	b.clean(topBit)
	b.arrange("ascending", 0)
	for i, v := range b.words {
		c.VMOVDQU(v, list.Offset(32*i))
	}
}

// clean sorts runs that rise and then fall, whose ranks differ up to some bit.
func (b *bitonic) clean(top int) {
	for bit := top; bit >= 0; bit-- {
		b.separate(bit)
		b.compare()
	}
}

// arrange puts the word of rank i^flip in place i, which becomes its rank.
func (b *bitonic) arrange(name string, flip int) {
	b.separate(topBit)
	sources := make([]uint32, 8)
	for lane := range sources {
		rank := 0
		for i, bit := range b.laneBits {
			rank |= lane >> i & 1 << bit
		}
		sources[(rank^flip)%8] = uint32(lane)
	}
	permute(b.emitter, name, sources, b.words[:])
	if flip>>topBit == 1 {
		b.words[0], b.words[1] = b.words[1], b.words[0]
	}
	b.laneBits = [3]int{0, 1, 2}
}

// separate puts the words whose ranks have a bit set in the second vector.
func (b *bitonic) separate(bit int) {
	first, second := b.words[0], b.words[1]
	low, high := b.YMM(), b.YMM()
	switch slices.Index(b.laneBits[:], bit) {
	case 0:
		b.VSHUFPS(operand.U8(0b10_00_10_00), second, first, low)
		b.VSHUFPS(operand.U8(0b11_01_11_01), second, first, high)
		b.laneBits[0], b.laneBits[1] = b.laneBits[1], b.vectorBit
	case 1:
		b.VPUNPCKLQDQ(second, first, low)
		b.VPUNPCKHQDQ(second, first, high)
		b.laneBits[1] = b.vectorBit
	case 2:
		b.VPERM2I128(operand.U8(0x20), second, first, low)
		b.VPERM2I128(operand.U8(0x31), second, first, high)
		b.laneBits[2] = b.vectorBit
	default:
		return
	}
	b.vectorBit = bit
	b.words = [2]reg.VecVirtual{low, high}
}

// reverseSecond reverses the sorted runs in the second vector.
func (b *bitonic) reverseSecond() {
	flip := 0
	for i, bit := range b.laneBits {
		if bit < b.vectorBit {
			flip |= 1 << i
		}
	}
	b.words[1] = flipLanes(b.emitter, b.words[1], flip)
}

// compare puts the lesser word of each lane in the first vector.
func (b *bitonic) compare() {
	low, high := b.YMM(), b.YMM()
	b.VPMINUD(b.words[0], b.words[1], low)
	b.VPMAXUD(b.words[0], b.words[1], high)
	b.words = [2]reg.VecVirtual{low, high}
}

// permute gives lane i of each vector the word from its lane sources[i].
func permute(c *emitter, name string, sources []uint32, vectors []reg.VecVirtual) {
	if !c.onNEON() {
		permutation := c.YMM()
		c.VMOVDQU(c.table(name, sources), permutation)
		for _, v := range vectors {
			c.VPERMD(v, permutation, v)
		}
		return
	}
	// NEON looks bytes up in one half at a time, and passes over the places beyond it.
	var places [2]reg.VecVirtual
	for half := range places {
		var words []uint32
		for _, source := range sources {
			words = append(words, bytePlaces(source^uint32(4*half)))
		}
		places[half] = c.YMM()
		c.VMOVDQU(c.table(fmt.Sprint(name, half), words), places[half])
	}
	for _, v := range vectors {
		high := c.XMM()
		c.VEXTRACTI128(operand.U8(1), v, high)
		c.native("tbl d.16b, {a.16b}, b.16b", v, v.AsX(), places[0])
		c.native("mov d.16b, o.16b; tbx d.16b, {a.16b}, b.16b", v, high, places[1])
	}
}

// bytePlaces returns the places of the four bytes of a lane.
func bytePlaces(lane uint32) uint32 { return 0x03020100 + 0x04040404*lane }

// spreadLeast gives every lane of a vector the least of its words.
func spreadLeast(c *emitter, v reg.VecVirtual) {
	if c.onNEON() {
		c.native("umin t.4s, a.4s, A.4s; uminp t.4s, t.4s, t.4s; uminp d.4s, t.4s, t.4s", v, v)
		return
	}
	for _, flip := range []int{4, 2, 1} {
		c.VPMINUD(flipLanes(c, v, flip), v, v)
	}
}

// flipLanes returns a vector whose lane i is lane i^flip of another.
func flipLanes(c *emitter, v reg.VecVirtual, flip int) reg.VecVirtual {
	if flip&4 != 0 {
		swapped := c.YMM()
		c.VPERM2I128(operand.U8(1), v, v, swapped)
		v = swapped
	}
	if flip&3 != 0 {
		const identity, eachField = 0b11_10_01_00, 0b01_01_01_01
		shuffled := c.YMM()
		c.VPSHUFD(operand.U8(identity^((flip&3)*eachField)), v, shuffled)
		v = shuffled
	}
	return v
}
