package strs

import "math/bits"

// Edit distances fill the usual table D, with a row for each symbol of a pattern
// and a column for each symbol of a text. Neighbouring cells differ by at most 1,
// so the differences of 64 rows fit in two words (Myers, 1999):
//
//	vp, vn  the cell is one more, or one less, than the cell above
//	hn      the cell is one less than the cell to its left
//	level   the cell is no more than that one
//	d0      the cell equals the one diagonally before it; otherwise it is one more
//	eq      the row's symbol is the column's

// stripRows is the number of rows that are filled at a step.
const stripRows = 64

// A strip finds a symbol among its rows. It has a table for each 7 bits of a
// symbol, so all scripts take three loads and no branch.
type strip [3][128]uint64

func (s *strip) eq(c rune) uint64 { return s[0][c&127] & s[1][c>>7&127] & s[2][c>>14&127] }

func (s *strip) add(c rune, row uint) {
	s[0][c&127] |= 1 << row
	s[1][c>>7&127] |= 1 << row
	s[2][c>>14&127] |= 1 << row
}

// addASCII fills an empty strip. The high bits of all its symbols are 0.
func (s *strip) addASCII(text string) {
	for row, c := range bytesOf(text) {
		s[0][c&127] |= 1 << (row % stripRows)
	}
	s[1][0] = ^uint64(0)
	s[2][0] = ^uint64(0)
}

// remove takes out a symbol, and spoils the others. It empties a strip faster than clear does.
func (s *strip) remove(c rune) {
	s[0][c&127] = 0
	s[1][c>>7&127] = 0
	s[2][c>>14&127] = 0
}

// A carry is what the last row of a strip tells the next strip about a column.
type carry uint8

// The places of a carry's bits. Only swaps need the last three.
const (
	levelBit = iota
	hnBit
	downBit
	eqBit
	d0Bit
)

// last makes a bit of a carry from the last row of a word.
func last(word uint64, bit int) carry { return carry(word >> (stripRows - 1) << bit) }

// bit returns a bit as the first row of a word.
func (c carry) bit(bit int) uint64 { return uint64(c) >> bit & 1 }

// step returns how much the cell exceeds the one to its left.
func (c carry) step() int { return 1 - int(c.bit(levelBit)) - int(c.bit(hnBit)) }

// descent returns how much D grows down the first rows of a column.
func descent(vp, vn uint64, rows int) int {
	mask := uint64(1)<<uint(rows) - 1
	return bits.OnesCount64(vp&mask) - bits.OnesCount64(vn&mask)
}

// rows compares a column with the one before it, whose differences are vp and vn.
// Each column waits for the last, so the terms are grouped for the shortest chain.
func rows(eq, vp, vn uint64) (d0, level, hn uint64) {
	sum, x := eq&vp+vp, eq|vn // the carry takes a match down for as long as D grew
	d0 = sum ^ vp | x
	return d0, (sum | (vp | x)) &^ vn, d0 & vp
}

// levenshtein returns the distance from a pattern of one strip and m rows to a text.
func (s *strip) levenshtein(m int, text string) int {
	vp, vn := ^uint64(0), uint64(0)
	n := 0
	for i, c := range text {
		n++
		d0, level, hn := rows(s.eq(symbol(text, i, c)), vp, vn)
		vp, vn = hn<<1|level<<1&^d0, d0&^(level<<1)
	}
	return n + descent(vp, vn, m)
}

func levenshteinAcross[S byte | rune](s *strip, text []S, carries []carry) (vp, vn uint64) {
	vp = ^uint64(0)
	carries = carries[:len(text)]
	for j, c := range text {
		in := carries[j]
		d0, level, hn := rows(s.eq(rune(c))|in.bit(hnBit), vp, vn)
		carries[j] = last(level, levelBit) | last(hn, hnBit)
		level = level<<1 | in.bit(levelBit)
		hn = hn<<1 | in.bit(hnBit)
		vp, vn = hn|level&^d0, d0&^level
	}
	return vp, vn
}

// Without substitutions, neighbouring cells always differ. So vn is ^vp, level is hn,
// and a column takes one sum (Hyyrö's form of the longest common subsequence, 2004).

// indel is levenshtein without substitutions.
func (s *strip) indel(m int, text string) int {
	vp := ^uint64(0)
	n := 0
	for i, c := range text {
		n++
		matches := vp & s.eq(symbol(text, i, c))
		vp = (vp + matches) | (vp - matches)
	}
	return n + descent(vp, ^vp, m)
}

func indelAcross[S byte | rune](s *strip, text []S, carries []carry) (vp, vn uint64) {
	vp = ^uint64(0)
	carries = carries[:len(text)]
	for j, c := range text {
		matches := vp & s.eq(rune(c))
		sum, hn := bits.Add64(vp, matches, carries[j].bit(hnBit))
		carries[j] = carry(hn<<levelBit | hn<<hnBit)
		vp = sum | (vp - matches)
	}
	return vp, ^vp
}

// An optimal swap has only deletions or only insertions between its symbols.
// With deletions, rows k to i become columns j-1 and j:
//
//	D[i][j] ≤ D[k-1][j-2] + i-k    if eq(k, j) and eq(i, j-1)
//
// That is never below D[i-1][j-1], and equals it just if D grew at each step from
// [k-1][j-2] diagonally to [k][j-1] and down to [i-1][j-1]. So such a swap acts as a
// match. The word down marks the rows that this chain reaches, and across does
// the same along the rows, for insertions.

// spread extends each bit of x down the rows for as long as D grows, and one further.
func spread(x, vp uint64) uint64 { return (x&vp + vp) ^ vp | x }

// damerau is levenshtein with swaps.
func (s *strip) damerau(m int, text string) int {
	var vn, d0, before, across uint64
	vp := ^uint64(0)
	n := 0
	for i, c := range text {
		n++
		eq := s.eq(symbol(text, i, c))
		down := spread((eq&^d0)<<1, vp)
		var level, hn uint64
		d0, level, hn = rows(eq|across&(eq<<1)|down&before, vp, vn)
		before = eq
		across = eq&^(d0<<1) | across&^(level<<1)
		vp, vn = hn<<1|level<<1&^d0, d0&^(level<<1)
	}
	return n + descent(vp, vn, m)
}

func damerauAcross[S byte | rune](s *strip, text []S, carries []carry) (vp, vn uint64) {
	var d0, before, across uint64
	vp = ^uint64(0)
	carries = carries[:len(text)]
	for j, c := range text {
		in := carries[j]
		eq := s.eq(rune(c))
		down := spread((eq&^d0)<<1|in.bit(downBit), vp)
		onward := eq&^d0 | down&vp
		swaps := across&(eq<<1|in.bit(eqBit)) | down&before
		var level, hn uint64
		d0, level, hn = rows(eq|in.bit(hnBit)|swaps, vp, vn)
		carries[j] = last(level, levelBit) | last(hn, hnBit) | last(onward, downBit) | last(eq, eqBit) | last(d0, d0Bit)
		level = level<<1 | in.bit(levelBit)
		hn = hn<<1 | in.bit(hnBit)
		before = eq
		across = eq&^(d0<<1|in.bit(d0Bit)) | across&^level
		vp, vn = hn|level&^d0, d0&^level
	}
	return vp, vn
}
