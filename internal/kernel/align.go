package kernel

import (
	"math/bits"
	"slices"
)

// Edits says which edit table an [Aligner] fills.
type Edits int

const (
	// Levenshtein inserts, deletes and substitutes.
	Levenshtein Edits = iota
	// Damerau also swaps. The table is a lower bound on the true one.
	Damerau
	// Indel only inserts and deletes. A diagonal then grows in steps of two, which count as one.
	Indel
)

// A Band is the part of an edit distance table, with a row for each symbol of
// the query and a column for each of a text, that an [Aligner] fills.
type Band struct {
	Edits     Edits
	Low, High int // the diagonals, as row minus column; Low ≤ 0 ≤ High
	Last      int // the one among them that ends in the distance
	Growth    int // how much the table may grow along it
	Few       int // so many texts of a block are not worth another stretch of columns
}

// Width returns the number of diagonals.
func (b *Band) Width() int { return b.High - b.Low + 1 }

// digits returns the size of the counter of growth, in bits.
func (b *Band) digits() int { return bits.Len(uint(b.Growth)) }

// An Aligner filters texts by edit distance. It is only working memory.
type Aligner struct {
	// Job, if not nil, is asked between stretches of columns.
	// Once it has stopped, the texts that are left pass.
	Job interface{ Stopped() bool }

	rows   []Symbol // the query, from the row above the band's first
	state  []uint64
	alive  plane
	narrow [narrowDigits + narrowWidth]uint32

	words [PlaneWords]wordState // the portable twin's state
}

const (
	// diagonalWords is the size of a diagonal's state, which is vp, vn and across.
	diagonalWords = 3 * PlaneWords
	// maxStretch is the most columns between two counts of the texts that are left.
	// Strangers are gone by then, and a count costs little beside so many.
	maxStretch = 128
)

// A pass is one call of a kernel. It takes blocks through some columns until one keeps a text.
type pass struct {
	Texts
	first, end int  // the blocks
	done       int  // 1 to go on with the first block, whose first column is already filled; or 0
	only       bool // no other pass goes on from this one
}

// Next appends to dst the texts of the span that stay within the band's growth
// over all the columns, or until they are few. It stops after the first block that
// may have any, or after a short time, and returns the rest of the span.
func (a *Aligner) Next(dst []int32, texts Texts, span Span, query []Symbol, band *Band) ([]int32, Span) {
	columns := texts.Columns
	if len(columns) == 0 || band.Low > min(0, band.Last) || band.High < max(0, band.Last) || band.Growth < 0 {
		panic("kernel: no columns, or a bad band")
	}
	a.state = aligned(a.state, (band.Width()+1)*diagonalWords+band.digits()*PlaneWords)
	stretch := min(len(columns), maxStretch, max(maxCells/band.Width(), 1))

	p := pass{Texts: Texts{texts.Planes, columns[:stretch]}, only: stretch == len(columns)}
	p.first, p.end = firstBlocks(span, stretch*band.Width())
	a.setRows(query, band, 0, stretch)
	block := a.align(&p, span, band)
	if block == p.end {
		return dst, fromBlock(span, block)
	}
	a.alive.keep(block, span)

	rest := fromBlock(span, block+1)
	for from := stretch; from < len(columns) && a.worthGoingOn(band); from += stretch {
		to := min(from+stretch, len(columns))
		p = pass{Texts: Texts{texts.Planes, columns[from-1 : to]}, first: block, end: block + 1, done: 1}
		a.setRows(query, band, from-1, to)
		if a.align(&p, span, band) == p.end {
			return dst, rest
		}
	}
	return a.alive.appendTo(dst, block), rest
}

func (a *Aligner) worthGoingOn(band *Band) bool {
	return a.alive.count() > band.Few && (a.Job == nil || !a.Job.Stopped())
}

// setRows lays out the rows that the band crosses in some columns.
// Those outside the query cannot change those inside, whatever they match.
func (a *Aligner) setRows(query []Symbol, band *Band, from, to int) {
	n := to - from + band.Width()
	a.rows = slices.Grow(a.rows[:0], n)[:n]
	clear(a.rows)
	top := from + band.Low - 1
	for i := max(top, 0); i < min(len(query), top+n); i++ {
		a.rows[i-top] = query[i].safe()
	}
}

// align returns the first block with a text alive, or the end.
func (a *Aligner) align(p *pass, span Span, band *Band) int {
	p.check(p.first, p.end)
	if active == portable {
		return a.alignPortable(p, span, band)
	}
	if band.Edits == Indel && p.only && band.Width() <= maxNarrow[active] && band.digits() <= narrowDigits {
		return a.alignNarrow(p, band)
	}
	kernel := alignKernels[band.Edits][active]
	const diagonal = 8 * diagonalWords // the kernels count in bytes
	zero := diagonal * -band.Low
	last := diagonal * (band.Last - band.Low)
	return kernel(&p.Planes[0], p.Columns, p.done, p.first, p.end, &a.rows[0][0], &a.state[0],
		zero, last, diagonal*band.Width(), band.Growth, 8*PlaneWords*band.digits(), &a.alive[0])
}

var alignKernels = [...][levels]func(*uint64, []int64, int, int, int, *uint8, *uint64, int, int, int, int, int, *uint64) int{
	Levenshtein: {neon: alignNEON, avx2: alignAVX2, avx512: alignAVX512},
	Damerau:     {neon: alignSwapsNEON, avx2: alignSwapsAVX2, avx512: alignSwapsAVX512},
	Indel:       {neon: alignIndelNEON, avx2: alignIndelAVX2, avx512: alignIndelAVX512},
}

// A narrow band of insertions and deletions fits in half the registers, and is filled much faster there.
const (
	narrowWidth  = 16
	narrowDigits = 3 // enough to count its growth
)

var maxNarrow = [levels]int{neon: narrowWidth / 2, avx2: narrowWidth / 2, avx512: narrowWidth}

var narrowKernels = [levels]func(*uint64, []int64, int, int, *uint8, *uint32, int, int, *uint64) int{
	neon: narrowIndelNEON, avx2: narrowIndelAVX2, avx512: narrowIndelAVX512,
}

func (a *Aligner) alignNarrow(p *pass, band *Band) int {
	start := &a.narrow // as in [wordState.start]
	clear(start[:])
	for i := range narrowDigits {
		start[i] = uint32(band.Growth>>i&1) - 1
	}
	for k := range -band.Low {
		start[narrowDigits+k] = ^uint32(0)
	}
	kernel := narrowKernels[active]
	return kernel(&p.Planes[0], p.Columns, p.first, p.end, &a.rows[0][0], &start[0], band.Last-band.Low, band.Width(), &a.alive[0])
}

func (a *Aligner) alignPortable(p *pass, span Span, band *Band) int {
	for block := p.first; block < p.end; block++ {
		if p.done == 0 {
			a.alive = everyText
			a.alive.keep(block, span)
		}
		for word := range a.alive {
			if a.alive[word] != 0 {
				a.alignWord(p, block, word, band)
			}
		}
		if a.alive != (plane{}) {
			return block
		}
	}
	return p.end
}

// A wordState is the band of 64 texts between two columns.
type wordState struct {
	diagonals []diagonal
	counter   []uint64 // of the growth, in binary, from so high that too much overflows
}

// A diagonal holds the differences at one cell of the band, for the next column.
type diagonal struct{ vp, vn, d0, across uint64 }

// start sets the band to the table's column 0.
func (w *wordState) start(band *Band) {
	w.diagonals = append(w.diagonals[:0], diagonal{})
	for k := band.Low; k <= band.High; k++ {
		falls := uint64(int64(k) >> 63) // D falls down to row 0 and grows from there
		w.diagonals = append(w.diagonals, diagonal{vp: ^falls, vn: falls})
	}
	w.counter = w.counter[:0]
	for i := range band.digits() {
		w.counter = append(w.counter, uint64(band.Growth>>i&1)-1)
	}
}

// count adds one to the growth of some texts, and returns those that have grown too much.
func (w *wordState) count(grown uint64) uint64 {
	for i, digit := range w.counter {
		w.counter[i] = digit ^ grown
		grown &= digit
	}
	return grown
}

// alignWord fills the band for 64 texts, with a bit for each where Myers' algorithm has a bit for each row.
func (a *Aligner) alignWord(p *pass, block, word int, band *Band) {
	w := &a.words[word]
	if p.done == 0 {
		w.start(band)
	}
	alive := a.alive[word]
	last := &w.diagonals[band.Last-band.Low]
	before := p.column(0, block, word)
	for j := p.done; j < len(p.Columns) && alive != 0; j++ {
		c := p.column(j, block, word)
		rows := a.rows[j:][:len(w.diagonals)]
		switch band.Edits {
		case Levenshtein:
			c.fill(rows, w.diagonals)
		case Damerau:
			c.fillSwapping(before, rows, w.diagonals)
		case Indel:
			c.fillIndel(rows, w.diagonals)
		}
		alive &^= w.count(^last.d0)
		before = c
	}
	a.alive[word] = alive
}

func (c *column) fill(rows []Symbol, diagonals []diagonal) {
	hp, hn := ^uint64(0), uint64(0)
	for k := 1; k < len(rows) && k < len(diagonals); k++ {
		vp, vn := diagonals[k].vp, diagonals[k].vn
		d0 := c.eq(rows[k]) | vn | hn
		next := &diagonals[k-1]
		next.vp = hn | ^(d0 | hp)
		next.vn = d0 & hp
		next.d0 = d0
		hp, hn = vn|^(d0|vp), d0&vp
	}
}

// fillSwapping lets a swap, with deletions or insertions inside, act as a match.
func (c *column) fillSwapping(before *column, rows []Symbol, diagonals []diagonal) {
	hp, hn := ^uint64(0), uint64(0)
	above := c.eq(rows[0])
	var down uint64
	for k := 1; k < len(rows) && k < len(diagonals); k++ {
		old := diagonals[k]
		eq, left := c.eq(rows[k]), before.eq(rows[k])
		down |= above
		d0 := eq | left&down | above&old.across | old.vn | hn
		diagonals[k-1] = diagonal{vp: hn | ^(d0 | hp), vn: d0 & hp, d0: d0, across: (left | old.across) & hp}
		hp, hn = old.vn|^(d0|old.vp), d0&old.vp
		above = eq
		down &= old.vp
	}
}

// fillIndel is fill where every difference is 1 or -1, so that vp is ^vn and hp is ^hn.
func (c *column) fillIndel(rows []Symbol, diagonals []diagonal) {
	var hn uint64
	for k := 1; k < len(rows) && k < len(diagonals); k++ {
		vn := diagonals[k].vn
		d0 := c.eq(rows[k]) | vn | hn
		diagonals[k-1].vn = d0 &^ hn
		diagonals[k-1].d0 = d0
		hn = d0 &^ vn
	}
}
