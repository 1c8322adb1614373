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

// A strip finds a symbol among 64 rows. It has a table for each 7 bits of a
// symbol, so all scripts take three loads and no branch.
type strip [3][128]uint64

func (s *strip) eq(c rune) uint64 { return s[0][c&127] & s[1][c>>7&127] & s[2][c>>14&127] }

// A carry is what the last row of a strip tells the next strip about a column.
// Bit 0 is level and bit 1 is hn.
type carry uint8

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
	vp, vn, n := ^uint64(0), uint64(0), 0
	for i, c := range text {
		n++
		d0, level, hn := rows(s.eq(symbol(text, i, c)), vp, vn)
		vp, vn = hn<<1|level<<1&^d0, d0&^(level<<1)
	}
	return n + descent(vp, vn, m)
}

// levenshteinAcross takes a strip across some columns, and returns the last.
func levenshteinAcross[S byte | rune](s *strip, text []S, carries []carry) (vp, vn uint64) {
	vp, carries = ^uint64(0), carries[:len(text)]
	for j, c := range text {
		in := uint64(carries[j])
		d0, level, hn := rows(s.eq(rune(c))|in>>1, vp, vn)
		carries[j] = carry(level>>63 | hn>>63<<1)
		level, hn = level<<1|in&1, hn<<1|in>>1
		vp, vn = hn|level&^d0, d0&^level
	}
	return vp, vn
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
	vp, n := ^uint64(0), 0
	for i, c := range text {
		n++
		eq := s.eq(symbol(text, i, c))
		down := spread((eq&^d0)<<1, vp)
		var level, hn uint64
		d0, level, hn = rows(eq|across&(eq<<1)|down&before, vp, vn)
		before, across = eq, eq&^(d0<<1)|across&^(level<<1)
		vp, vn = hn<<1|level<<1&^d0, d0&^(level<<1)
	}
	return n + descent(vp, vn, m)
}

// damerauAcross is levenshteinAcross with swaps. Bits 2 to 4 of a carry are down, eq and d0.
func damerauAcross[S byte | rune](s *strip, text []S, carries []carry) (vp, vn uint64) {
	var d0, before, across uint64
	vp, carries = ^uint64(0), carries[:len(text)]
	for j, c := range text {
		in, eq := uint64(carries[j]), s.eq(rune(c))
		down := spread((eq&^d0)<<1|in>>2&1, vp)
		onward := eq&^d0 | down&vp
		var level, hn uint64
		d0, level, hn = rows(eq|in>>1&1|across&(eq<<1|in>>3&1)|down&before, vp, vn)
		carries[j] = carry(level>>63 | hn>>63<<1 | onward>>63<<2 | eq>>63<<3 | d0>>63<<4)
		level, hn = level<<1|in&1, hn<<1|in>>1&1
		before, across = eq, eq&^(d0<<1|in>>4)|across&^level
		vp, vn = hn|level&^d0, d0&^level
	}
	return vp, vn
}
