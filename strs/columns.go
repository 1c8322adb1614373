package strs

import "unicode/utf8"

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
	for i := 0; i < len(text); n++ {
		c, size := rune(text[i]), 1
		if c >= utf8.RuneSelf {
			c, size = decode(text[i:])
		}
		i += size
		d0, level, hn := rows(s.eq(c), vp, vn)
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
	for i := 0; i < len(text); n++ {
		c, size := rune(text[i]), 1
		if c >= utf8.RuneSelf {
			c, size = decode(text[i:])
		}
		i += size
		eq := s.eq(c)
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
