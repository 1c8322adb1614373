package strs

import "unicode/utf8"

// spread extends each bit of x down the rows for as long as D grows, and one further.
func spread(x, vp uint64) uint64 { return (x&vp + vp) ^ vp | x }

// levenshtein returns the distance from a pattern of one strip and m rows to a text.
func (s *strip) levenshtein(m int, text string) int {
	vp, vn, n := ^uint64(0), uint64(0), 0
	for i := 0; i < len(text); n++ {
		c, size := rune(text[i]), 1
		if c >= utf8.RuneSelf {
			c, size = decode(text[i:])
		}
		i += size
		d0 := spread(s.eq(c), vp) | vn
		hp, hn := (vn|^(d0|vp))<<1|1, (d0&vp)<<1
		vp, vn = hn|^(d0|hp), d0&hp
	}
	return n + descent(vp, vn, m)
}

// levenshteinAcross takes a strip across some columns, and returns the last.
func (s *strip) levenshteinAcross(text []rune, carries []carry) (vp, vn uint64) {
	vp, carries = ^uint64(0), carries[:len(text)]
	for j, c := range text {
		in := uint64(carries[j])
		d0 := spread(s.eq(c)|in>>1, vp) | vn
		hp, hn := vn|^(d0|vp), d0&vp
		carries[j] = carry(hp>>63 | hn>>63<<1)
		hp, hn = hp<<1|in&1, hn<<1|in>>1
		vp, vn = hn|^(d0|hp), d0&hp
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
		d0 = spread(eq|down&before|across&(eq<<1), vp) | vn
		hp, hn := (vn|^(d0|vp))<<1|1, (d0&vp)<<1
		before, across = eq, eq&^(d0<<1)|across&hp
		vp, vn = hn|^(d0|hp), d0&hp
	}
	return n + descent(vp, vn, m)
}

// damerauAcross is levenshteinAcross with swaps. Bits 2 to 4 of a carry are down, eq and d0.
func (s *strip) damerauAcross(text []rune, carries []carry) (vp, vn uint64) {
	var d0, before, across uint64
	vp, carries = ^uint64(0), carries[:len(text)]
	for j, c := range text {
		in, eq := uint64(carries[j]), s.eq(c)
		down := spread((eq&^d0)<<1|in>>2&1, vp)
		onward := eq&^d0 | down&vp
		d0 = spread(eq|down&before|across&(eq<<1|in>>3&1)|in>>1&1, vp) | vn
		hp, hn := vn|^(d0|vp), d0&vp
		carries[j] = carry(hp>>63 | hn>>63<<1 | onward>>63<<2 | eq>>63<<3 | d0>>63<<4)
		hp, hn = hp<<1|in&1, hn<<1|in>>1&1
		before, across = eq, eq&^(d0<<1|in>>4)|across&hp
		vp, vn = hn|^(d0|hp), d0&hp
	}
	return vp, vn
}
