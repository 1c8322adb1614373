package strs

import (
	"slices"
	"sync"
)

// A pattern is a string prepared for measuring.
type pattern struct {
	symbols []rune
	strips  []strip // at least one; all zero beyond their length

	text    []rune  // working memory
	carries []carry // for each column of text
}

func (p *pattern) set(s string) {
	for i, c := range p.symbols {
		t := &p.strips[i>>6]
		t[0][c&127], t[1][c>>7&127], t[2][c>>14&127] = 0, 0, 0
	}
	p.symbols = symbols(p.symbols, s)
	n := max(len(p.symbols)+63, 64) / 64
	p.strips = slices.Grow(p.strips[:0], n)[:n]
	for i, c := range p.symbols {
		t, row := &p.strips[i>>6], uint64(1)<<(i&63)
		t[0][c&127] |= row
		t[1][c>>7&127] |= row
		t[2][c>>14&127] |= row
	}
}

var patterns = sync.Pool{New: func() any { return new(pattern) }}

func (e edits) distance(a, b string) float64 {
	if a, b = trim(a, b); len(a) > len(b) {
		a, b = b, a
	}
	if len(b) <= 1 { // all that is left of one typing error
		return float64(len(b))
	}
	p := patterns.Get().(*pattern)
	p.set(a)
	d := p.to(b, e, unlimited)
	patterns.Put(p)
	return float64(d)
}

// to returns the distance to a text, or any value above limit if it is above that.
func (p *pattern) to(text string, e edits, limit int) int {
	m := len(p.symbols)
	switch {
	case m-len(text) > limit || len(text)/4-m > limit: // a symbol has 1 to 4 bytes
		return limit + 1
	case m <= 64 && e == damerau:
		return p.strips[0].damerau(m, text)
	case m <= 64:
		return p.strips[0].levenshtein(m, text)
	case ascii(text):
		return long(p, bytesOf(text), e, limit)
	}
	p.text = symbols(p.text, text)
	return long(p, p.text, e, limit)
}

// long is to for a pattern of several strips.
func long[S byte | rune](p *pattern, text []S, e edits, limit int) int {
	limit = min(limit, max(len(p.symbols), len(text)))
	// A narrow band is quick to fail, and long strings are often much alike.
	for guess := 64; 4*guess < limit; guess *= 4 {
		if d := banded(p, text, e, guess); d <= guess {
			return d
		}
	}
	return banded(p, text, e, limit)
}

// band returns the diagonals, as row minus column, that an alignment of at most
// limit edits can use on its way from diagonal 0 to diagonal last.
func band(last, limit int) (low, high int) {
	spare := (limit - abs(last)) / 2
	return min(last, 0) - spare, max(last, 0) + spare
}

// banded fills only the part of each strip that lies in the band.
func banded[S byte | rune](p *pattern, text []S, e edits, limit int) int {
	m, n := len(p.symbols), len(text)
	if abs(m-n) > limit {
		return limit + 1
	}
	// A swap looks one diagonal to each side, so the band is a little wider.
	low, high := band(m-n, limit+2)
	// A zero carry says that D grows, as it does along the top and beyond the band.
	p.carries = slices.Grow(p.carries[:0], n)[:n]
	clear(p.carries)
	from, corner := 0, 0 // corner is D[top][from]
	for top := 0; ; top += 64 {
		to := min(top+64-low, n)
		last := top+64 >= m
		if last {
			corner += rise(p.carries[from:to])
		}
		var vp, vn uint64
		if s := &p.strips[top/64]; e == damerau {
			vp, vn = damerauAcross(s, text[from:to], p.carries[from:to])
		} else {
			vp, vn = levenshteinAcross(s, text[from:to], p.carries[from:to])
		}
		if last {
			return corner + descent(vp, vn, m-top)
		}
		start := max(top+64-high, 0)
		from, corner = start, corner+64+rise(p.carries[from:start])
		// D never falls along a diagonal, and this one ends in the distance.
		if column := top + 64 - (m - n); column >= 0 && corner+rise(p.carries[from:column]) > limit {
			return limit + 1
		}
	}
}

// rise returns how much D grows along a row.
func rise(carries []carry) (sum int) {
	for _, c := range carries {
		sum += 1 - int(c&1) - int(c>>1&1)
	}
	return sum
}

func abs(n int) int { return max(n, -n) }
