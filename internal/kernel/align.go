package kernel

import (
	"math/bits"
	"slices"
)

// Texts are stored bit-sliced, so that one instruction works on hundreds of them.
// A block is one symbol of each of TextBlock texts, as 8 planes with a bit for
// each text. A symbol sets its bit in two of the planes.
const (
	TextBlock  = 512
	PlaneWords = TextBlock / 64
	BlockWords = 8 * PlaneWords
)

// A Symbol says at which words of a block its two planes start.
type Symbol [2]uint8

// A Band is the part of an edit distance table, with a row for each symbol of
// the query and a column for each of a text, that an [Aligner] fills.
type Band struct {
	Low, High int  // the diagonals, as row minus column; Low ≤ 0 ≤ High
	Last      int  // the one among them that ends in the distance
	Growth    int  // how much the table may grow along it
	Swaps     bool // bound Damerau's distance from below, instead of finding Levenshtein's
}

// An Aligner filters texts by edit distance. It is only working memory.
type Aligner struct {
	rows  []Symbol // the query, from the row above the band's first
	state []uint64
	alive [PlaneWords]uint64

	diagonals []diagonal // the portable twin's state
}

// Each diagonal keeps vp, vn and across between columns.
const diagonalWords = 3 * PlaneWords

// Next appends to dst the texts of the span that stay within the band's growth
// over all the columns. It stops after the first block that may have any, and
// returns the rest of the span. Column j of block b starts at planes[columns[j]+b*BlockWords].
func (a *Aligner) Next(dst []int32, planes []uint64, columns []int64, texts Span, query []Symbol, band Band) ([]int32, Span) {
	first, end := int(texts.From)/TextBlock, (int(texts.To)-1)/TextBlock+1
	if texts.From < 0 || texts.From >= texts.To || len(columns) == 0 ||
		band.Low > min(0, band.Last) || band.High < max(0, band.Last) || band.Growth < 0 {
		panic("kernel: no texts, no columns or a bad band")
	}
	for _, start := range columns {
		_ = planes[start+int64(first)*BlockWords : start+int64(end)*BlockWords : len(planes)]
	}
	width := band.High - band.Low + 1
	// Rows outside the query cannot change those inside, whatever they match.
	a.rows = slices.Grow(a.rows[:0], len(columns)+width)[:len(columns)+width]
	clear(a.rows)
	for i, s := range query[:min(len(query), len(columns)+band.High)] {
		a.rows[1-band.Low+i] = Symbol{s[0] & planeStarts, s[1] & planeStarts}
	}
	if need := (width+1)*diagonalWords + 64*PlaneWords; len(a.state) < need {
		a.state = make([]uint64, 1<<bits.Len(uint(need))) // a power of two is aligned
	}
	block := a.align(planes, columns, texts, band)
	if block == end {
		return dst, Span{texts.To, texts.To}
	}
	for i, word := range a.alive {
		for ; word != 0; word &= word - 1 {
			if text := block*TextBlock + 64*i + bits.TrailingZeros64(word); int(texts.From) <= text && text < int(texts.To) {
				dst = append(dst, int32(text))
			}
		}
	}
	return dst, Span{int32(min(int64(block+1)*TextBlock, int64(texts.To))), texts.To}
}

// alignPortable returns the first block with a text alive, or the end.
func (a *Aligner) alignPortable(planes []uint64, columns []int64, texts Span, band Band) int {
	block := int(texts.From) / TextBlock
	for ; block <= (int(texts.To)-1)/TextBlock; block++ {
		var some uint64
		for i := range a.alive {
			a.alive[i] = 0
			if from := block*TextBlock + 64*i; from+63 >= int(texts.From) && from < int(texts.To) {
				a.alive[i] = a.alignWord(planes, int64(block)*BlockWords+int64(i), columns, band)
			}
			some |= a.alive[i]
		}
		if some != 0 {
			break
		}
	}
	return block
}

// alignWord fills the band for 64 texts, with a bit for each where Myers'
// algorithm has a bit for each row. It counts the growth in binary, from so high
// that too much overflows.
func (a *Aligner) alignWord(planes []uint64, word int64, columns []int64, band Band) (alive uint64) {
	width := band.High - band.Low + 1
	a.diagonals = slices.Grow(a.diagonals[:0], width+1)[:width+1]
	diagonals, last := a.diagonals, &a.diagonals[band.Last-band.Low]
	for k := range width {
		falls := uint64(int64(band.Low+k) >> 63) // D falls down to row 0 and grows from there
		diagonals[k+1] = diagonal{vp: ^falls, vn: falls}
	}
	counter := a.state[:bits.Len(uint(band.Growth))]
	for i := range counter {
		counter[i] = uint64(band.Growth>>i&1) - 1
	}
	alive = ^uint64(0)
	before := (*column)(planes[columns[0]+word:])
	for j := 0; j < len(columns) && alive != 0; j++ {
		c, rows := (*column)(planes[columns[j]+word:]), a.rows[j:][:width+1]
		if band.Swaps {
			c.fillSwapping(before, rows, diagonals)
		} else {
			c.fill(rows, diagonals)
		}
		grew := ^last.d0
		for i, digit := range counter {
			counter[i], grew = digit^grew, digit&grew
		}
		alive, before = alive&^grew, c
	}
	return alive
}

// A diagonal holds the differences at one cell of the band, for the next column.
type diagonal struct{ vp, vn, d0, across uint64 }

// A column starts at one word of a block's first plane.
type column [planeStarts + 1]uint64

const planeStarts = BlockWords - PlaneWords

func (c *column) eq(s Symbol) uint64 { return c[s[0]&planeStarts] & c[s[1]&planeStarts] }

func (c *column) fill(rows []Symbol, diagonals []diagonal) {
	hp, hn := ^uint64(0), uint64(0)
	for k := 1; k < len(rows) && k < len(diagonals); k++ {
		vp, vn, d := diagonals[k].vp, diagonals[k].vn, &diagonals[k-1]
		d0 := c.eq(rows[k]) | vn | hn
		d.vp, d.vn, d.d0 = hn|^(d0|hp), d0&hp, d0
		hp, hn = vn|^(d0|vp), d0&vp
	}
}

// fillSwapping lets a swap, with deletions or insertions inside, act as a match.
func (c *column) fillSwapping(before *column, rows []Symbol, diagonals []diagonal) {
	hp, hn, above, down := ^uint64(0), uint64(0), c.eq(rows[0]), uint64(0)
	for k := 1; k < len(rows) && k < len(diagonals); k++ {
		old, eq, left := diagonals[k], c.eq(rows[k]), before.eq(rows[k])
		down |= above
		d0 := eq | left&down | above&old.across | old.vn | hn
		diagonals[k-1] = diagonal{hn | ^(d0 | hp), d0 & hp, d0, (left | old.across) & hp}
		hp, hn, above, down = old.vn|^(d0|old.vp), d0&old.vp, eq, down&old.vp
	}
}

func (a *Aligner) align(planes []uint64, columns []int64, texts Span, band Band) int {
	if active == portable {
		return a.alignPortable(planes, columns, texts, band)
	}
	kernel := alignAVX2
	switch {
	case active == avx512 && band.Swaps:
		kernel = alignSwapsAVX512
	case active == avx512:
		kernel = alignAVX512
	case band.Swaps:
		kernel = alignSwapsAVX2
	}
	const size = 8 * diagonalWords
	return kernel(&planes[0], columns, int(texts.From)/TextBlock, (int(texts.To)-1)/TextBlock+1, &a.rows[0][0], &a.state[0],
		size*-band.Low, size*(band.Last-band.Low), size*(band.High-band.Low+1), band.Growth, 8*PlaneWords*bits.Len(uint(band.Growth)), &a.alive[0])
}
