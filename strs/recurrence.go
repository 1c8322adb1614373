package strs

import (
	"unicode/utf8"

	"github.com/nearby-go/nearby/internal/kernel"
)

// A recurrence is a rule for filling the edit table.
type recurrence struct {
	table        kernel.Edits // the same for many texts at once
	substitution int          // what it costs to replace a symbol

	short func(s *strip, m int, text string) int // the distance from a pattern of one strip
	bytes stripFiller[byte]
	runes stripFiller[rune]
}

// A stripFiller takes a strip across some columns, and returns the last.
type stripFiller[S byte | rune] func(s *strip, text []S, carries []carry) (vp, vn uint64)

var (
	withSubstitutions = recurrence{kernel.Levenshtein, 1, (*strip).levenshtein, levenshteinAcross[byte], levenshteinAcross[rune]}
	withSwaps         = recurrence{kernel.Damerau, 1, (*strip).damerau, damerauAcross[byte], damerauAcross[rune]}
	onlyIndels        = recurrence{kernel.Indel, 2, (*strip).indel, indelAcross[byte], indelAcross[rune]}
)

// rewrite returns the edits between strings that have nothing in common.
func (r *recurrence) rewrite(m, n int) int { return r.substitution*min(m, n) + abs(m-n) }

// count returns the fewest edits from a query to a text, or any value above limit if they are more.
func (r *recurrence) count(q *query, text string, limit int) int {
	m := len(q.symbols)
	switch {
	case tooUnequal(m, text, limit):
		return limit + 1
	case m <= stripRows && len(text) < minShared:
		return r.short(&q.strips[0], m, text)
	}
	head, tail := shared(q.text, text)
	p, text := q.trim(text, head, tail, limit)
	return r.align(p, text, limit)
}

// tooUnequal reports whether the size of a text shows that its length is more than limit from m.
func tooUnequal(m int, text string, limit int) bool {
	return m-len(text) > limit || len(text)/utf8.UTFMax-m > limit
}

// align is count for a pattern, which it takes whole.
func (r *recurrence) align(p *pattern, text string, limit int) int {
	m := len(p.symbols)
	switch {
	case m <= stripRows:
		return r.short(&p.strips[0], m, text)
	case ascii(text):
		return widening(p, bytesOf(text), r.bytes, min(limit, r.rewrite(m, len(text))))
	}
	p.decoded = symbols(p.decoded, text)
	return widening(p, p.decoded, r.runes, min(limit, r.rewrite(m, len(p.decoded))))
}

// widen is the factor between the limits at which a long distance is tried.
// All the tries that fail then cost a third of the last.
const widen = 4

// widening tries narrow bands first. They are quick to fail, and long strings are often much alike.
func widening[S byte | rune](p *pattern, text []S, fill stripFiller[S], limit int) int {
	for guess := stripRows; guess < limit/widen; guess *= widen {
		if d := banded(p, text, fill, guess); d <= guess {
			return d
		}
	}
	return banded(p, text, fill, limit)
}

// diagonals returns those, as row minus column, that an alignment of at most
// limit edits can use on its way from diagonal 0 to diagonal last.
func diagonals(last, limit int) (low, high int) {
	spare := (limit - abs(last)) / 2
	return min(last, 0) - spare, max(last, 0) + spare
}

// banded fills only the part of each strip that lies within the diagonals.
func banded[S byte | rune](p *pattern, text []S, fill stripFiller[S], limit int) int {
	m, n := len(p.symbols), len(text)
	if abs(m-n) > limit {
		return limit + 1
	}
	low, high := diagonals(m-n, limit+2) // a swap looks one diagonal to each side
	carries := p.topRow(n)
	from, corner := 0, 0 // corner is D[top][from]
	for top := 0; ; top += stripRows {
		s := &p.strips[top/stripRows]
		bottom := top + stripRows
		to := min(bottom-low, n)
		if bottom >= m {
			corner += rise(carries[from:to])
			vp, vn := fill(s, text[from:to], carries[from:to])
			return corner + descent(vp, vn, m-top)
		}
		fill(s, text[from:to], carries[from:to])

		next := max(bottom-high, 0)
		corner += stripRows + rise(carries[from:next])
		from = next
		// D never falls along a diagonal, and this one ends in the distance.
		column := bottom - (m - n)
		if column >= 0 && corner+rise(carries[from:column]) > limit || p.givesUp(top) {
			return limit + 1
		}
	}
}

// rise returns how much D grows along a row.
func rise(carries []carry) (sum int) {
	for _, c := range carries {
		sum += c.step()
	}
	return sum
}
