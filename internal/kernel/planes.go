package kernel

import "math/bits"

// Texts are stored bit-sliced, so that one instruction works on hundreds of them.
// A block is one symbol of each of TextBlock texts, as 8 planes with a bit for
// each text. A symbol sets its bit in two of the planes.
const (
	TextBlock  = 512
	PlaneWords = TextBlock / 64
	BlockWords = 8 * PlaneWords
)

// maxCells is the most cells of an edit table, for a block each, that one call of a
// kernel fills. The runtime cannot preempt it, and these take a third of a millisecond at most.
const maxCells = 1 << 16

// A Symbol says at which words of a block its two planes start.
type Symbol [2]uint8

// planeStarts has the bits that may be set in the start of a plane.
const planeStarts = BlockWords - PlaneWords

// safe returns a symbol that lies within a block, whatever s is.
func (s Symbol) safe() Symbol { return Symbol{s[0] & planeStarts, s[1] & planeStarts} }

// Texts are some columns of bit-sliced texts. A column is one symbol of each text.
type Texts struct {
	Planes  []uint64
	Columns []int64 // column j of block b starts at Planes[Columns[j]+b*BlockWords]
}

// check panics unless all the columns have the blocks from first up to end.
func (t Texts) check(first, end int) {
	for _, start := range t.Columns {
		_ = t.Planes[start+int64(first)*BlockWords : start+int64(end)*BlockWords : len(t.Planes)]
	}
}

// column returns the part of column j that holds one word of a block's texts.
func (t Texts) column(j, block, word int) *column {
	return (*column)(t.Planes[t.Columns[j]+int64(block)*BlockWords+int64(word):])
}

// A column starts at one word of a block's first plane.
type column [planeStarts + 1]uint64

// eq returns the texts that have a symbol in this column.
func (c *column) eq(s Symbol) uint64 { return c[s[0]&planeStarts] & c[s[1]&planeStarts] }

// A plane has a bit for each text of a block.
type plane [PlaneWords]uint64

// everyText is the plane with all its bits set.
var everyText = plane{1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 1<<64 - 1, 1<<64 - 1}

// keep clears the bits of a block's texts that lie outside a span.
func (p *plane) keep(block int, span Span) {
	from := int(span.From) - block*TextBlock
	to := int(span.To) - block*TextBlock
	if from <= 0 && to >= TextBlock {
		return
	}
	below := func(n int) uint64 { return 1<<uint(max(n, 0)) - 1 }
	for i := range p {
		p[i] &= below(to-64*i) &^ below(from-64*i)
	}
}

func (p *plane) count() (n int) {
	for _, word := range p {
		n += bits.OnesCount64(word)
	}
	return n
}

// appendTo appends the numbers of a block's texts whose bits are set.
func (p *plane) appendTo(dst []int32, block int) []int32 {
	for i, word := range p {
		for ; word != 0; word &= word - 1 {
			dst = append(dst, int32(block*TextBlock+64*i+bits.TrailingZeros64(word)))
		}
	}
	return dst
}

// firstBlocks returns the first blocks of a span of texts: as many as one call of
// a kernel may take if it fills so many cells for each.
func firstBlocks(span Span, cells int) (first, end int) {
	if span.From < 0 || span.From >= span.To {
		panic("kernel: no texts")
	}
	first = int(span.From) / TextBlock
	end = int(span.To-1)/TextBlock + 1
	return first, first + min(end-first, max(maxCells/cells, 1))
}

// fromBlock returns what is left of a span of texts from a block on.
func fromBlock(span Span, block int) Span {
	return Span{int32(min(int64(block)*TextBlock, int64(span.To))), span.To}
}

// aligned returns at least n words, in the memory of words if that has enough.
// New memory starts on a cache line, as its size is a power of two.
func aligned(words []uint64, n int) []uint64 {
	if len(words) >= n {
		return words
	}
	return make([]uint64, 1<<bits.Len(uint(n)))
}
