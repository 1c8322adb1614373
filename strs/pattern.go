package strs

import (
	"slices"
	"sync"
)

// A pattern is a string prepared for measuring.
type pattern struct {
	symbols []rune
	strips  []strip // at least one; all zero beyond their length

	stopped func() bool // if not nil, a long distance may give up once this reports true

	// Working memory.
	decoded []rune   // a text
	carries []carry  // for each of its columns
	paired  []rune   // those of its symbols that Jaro's matching pairs
	taken   []uint64 // the rows that they are paired with
}

var patterns = sync.Pool{New: func() any { return new(pattern) }}

func (p *pattern) set(s string) {
	for i, c := range p.symbols {
		p.strips[uint(i)/stripRows].remove(c)
	}
	p.symbols = symbols(p.symbols, s)
	n := max(len(p.symbols)+stripRows-1, stripRows) / stripRows
	p.strips = slices.Grow(p.strips[:0], n)[:n]
	if ascii(s) {
		for i := 0; i < len(s); i += stripRows {
			p.strips[i/stripRows].addASCII(s[i:min(i+stripRows, len(s))])
		}
		return
	}
	for i, c := range p.symbols {
		p.strips[uint(i)/stripRows].add(c, uint(i)%stripRows)
	}
}

// topRow returns the carries of row 0, for a text of n symbols.
// A zero carry says that D grows, as it does along the top and beyond a band.
func (p *pattern) topRow(n int) []carry {
	p.carries = slices.Grow(p.carries[:0], n)[:n]
	clear(p.carries)
	return p.carries
}

// pollRows is how many rows of a long distance lie between two looks at stopped.
// Against a million symbols they take about ten milliseconds.
const pollRows = 4 * stripRows

// givesUp reports whether a distance that has come to a row may end with any value.
func (p *pattern) givesUp(row int) bool {
	return p.stopped != nil && row > 0 && row%pollRows == 0 && p.stopped()
}

// A query is a pattern that is measured against many texts.
type query struct {
	pattern
	text string

	// The core is the query without so many bytes at its ends, unless both are 0.
	core       pattern
	head, tail int
}

func (q *query) set(text string) {
	q.pattern.set(text)
	q.text = text
	q.head, q.tail = 0, 0
}

const (
	// minShared is the fewest shared bytes that are worth leaving out.
	minShared = 32
	// coreSlack is how many shared bytes a core may keep, so that it serves the
	// many texts that share a letter or two more by chance.
	coreSlack = 8
	// setCost is the time to prepare a symbol, in steps of a strip.
	setCost = 3
)

// trim leaves out the bytes that the query and a text share at their ends, which
// cost no edit, if that pays in a distance with this limit.
func (q *query) trim(text string, head, tail, limit int) (*pattern, string) {
	if head+tail < minShared {
		return &q.pattern, text
	}
	if head < q.head || tail < q.tail || head+tail > q.head+q.tail+coreSlack {
		core := q.text[head : len(q.text)-tail]
		strips := 1 + min(limit, len(q.symbols))/stripRows // in each column
		if int64(head+tail)*int64(strips) < setCost*int64(len(core)) {
			return &q.pattern, text
		}
		q.core.set(core)
		q.head, q.tail = head, tail
	}
	q.core.stopped = q.stopped
	return &q.core, text[q.head : len(text)-q.tail]
}
