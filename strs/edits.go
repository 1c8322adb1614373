package strs

import "github.com/nearby-go/nearby/internal/kernel"

// edits is the measure that counts the fewest edits, and may divide them by a length.
// A radius allows so many edits for each length, so one filter serves counts and scores.
type edits struct {
	recurrence
	divisor func(m, n int) int // positive; nil for a count
	inPlace bool               // there are only substitutions
}

func (e *edits) properties() properties {
	count := e.divisor == nil
	return properties{integer: count, triangle: count, symmetric: true, sameLength: e.inPlace, banded: !e.inPlace}
}

// between measures two strings, of which neither is prepared.
func (e *edits) between(a, b string) float64 {
	count := e.fewest(a, b)
	if e.divisor == nil {
		return float64(count)
	}
	return fraction(count, e.divisor(length(a), length(b)))
}

func (e *edits) fewest(a, b string) int {
	head, tail := shared(a, b)
	a, b = a[head:len(a)-tail], b[head:len(b)-tail]
	if len(a) > len(b) {
		a, b = b, a
	}
	switch { // all that is left of one typing error
	case a == "":
		return length(b)
	case len(b) == 1:
		return e.substitution
	}
	p := patterns.Get().(*pattern)
	p.set(a)
	count := e.align(p, b, unlimited)
	patterns.Put(p)
	return count
}

func (e *edits) distance(q *query, text string, limit float64) float64 {
	if e.divisor == nil {
		return float64(e.count(q, text, whole(limit)))
	}
	divisor := e.divisor(len(q.symbols), length(text))
	return fraction(e.count(q, text, within(limit, divisor)), divisor)
}

// within returns the most edits whose [fraction] is within a radius, or -1.
func within(radius float64, divisor int) int {
	count := whole(radius * float64(divisor))
	switch {
	case fraction(count+1, divisor) <= radius: // the product was rounded down
		count++
	case count >= 0 && fraction(count, divisor) > radius:
		count--
	}
	return count
}

// of returns the distance that some edits make between strings of two lengths.
func (e *edits) of(count, m, n int) float64 {
	if e.divisor == nil {
		return float64(count)
	}
	return fraction(count, e.divisor(m, n))
}

// A difference in length takes as many edits.
func (e *edits) least(m, n int) float64 { return e.of(abs(m-n), m, n) }

func (e *edits) most(m, n int) float64 { return e.of(e.rewrite(m, n), m, n) }

func (e *edits) scale(m int) float64 {
	if e.divisor == nil {
		return 1
	}
	return float64(e.divisor(m, m))
}

// allowed returns the most edits that a radius allows for a group, or -1.
func (e *edits) allowed(m int, g *group, radius float64) int {
	switch {
	case e.inPlace && int64(m) != g.length:
		return -1
	case e.divisor == nil:
		return whole(radius)
	}
	return within(radius, e.divisor(m, int(g.length)))
}

func (e *edits) build(d *dictionary) {
	chance := d.learnAlphabet()
	d.layColumns()
	d.layTables(chance)
	d.fill(func(w *worker, g *group, rank int) {
		d.slice(w.symbols, rank)
		d.enter(w, g, rank)
	})
	d.sortTables()
}

// The first rounds take the most edits that each cut of the segments serves.
// Then they double, since a sweep soon narrows a radius that is too wide.
func (e *edits) nextRound(edits int64) int64 {
	for _, segments := range cuts {
		if edits < int64(segments-1) {
			return int64(segments - 1)
		}
	}
	return 2 * edits
}

func (e *edits) lookUp(f *finder, g *group, lowest int32, radius float64) bool {
	return f.lookUpSegments(e, g, lowest, e.allowed(len(f.symbols), g, radius))
}

// scan follows the diagonal of the edit table that starts at |m - n|, and never falls on its way to the distance.
func (e *edits) scan(f *finder, dst []int32, g *group, ranks kernel.Span, radius float64) ([]int32, kernel.Span) {
	m, n := len(f.symbols), int(g.length)
	r := e.allowed(m, g, radius)
	if r < abs(m-n) {
		return dst, none(ranks)
	}
	band := kernel.Band{Edits: e.table, Last: m - n, Growth: (r - abs(m-n)) / e.substitution}
	if most := abs(m-n) + band.Growth*e.substitution; e.of(most, m, n) <= f.covered { // the radius has grown, but by no edit
		return dst, none(ranks)
	}
	if !e.inPlace {
		band.Low, band.High = diagonals(band.Last, r)
	}
	band.Few = f.few(band.Width())
	if g.size() <= band.Few || band.Width() > maxWidth {
		return f.pass(dst, ranks)
	}
	head, tail := f.sharedWith(g)
	texts := f.texts(head, n-tail)
	if band.Growth >= min(m-head-tail, len(texts.Columns)) {
		return f.pass(dst, ranks)
	}
	return f.aligner.Next(dst, texts, ranks, f.sliced()[head:m-tail], &band)
}

// maxWidth is the most diagonals whose state, of 192 bytes each, stays in the cache.
const maxWidth = 1 << 12
