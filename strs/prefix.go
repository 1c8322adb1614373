package strs

import (
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/metric"
)

// Prefix is the least [Levenshtein] distance from the query to a prefix of the item.
// It completes what a user has begun to type, errors and all: "resta" is 0 from
// "restaurant", and "rsta" is 1. It is not symmetric; the query comes first.
//
// Equally near items come in the order of their ids, so give the likeliest the lowest.
type Prefix struct{}

// Distance implements [metric.Metric].
func (Prefix) Distance(query, item string) float64 {
	head := sharedHead(query, item)
	p := patterns.Get().(*pattern)
	p.set(query[head:])
	count := p.toPrefix(item[head:], unlimited)
	patterns.Put(p)
	return float64(count)
}

// Traits states the metric's promises and fast paths.
func (m Prefix) Traits() metric.Traits[string] { return traits(m, "prefix", completion{}) }

// completion is the measure of [Prefix].
type completion struct{}

func (completion) properties() properties { return properties{integer: true, banded: true} }

func (completion) distance(q *query, text string, limit float64) float64 {
	p := &q.pattern
	if len(text) >= minShared {
		p, text = q.trim(text, sharedHead(q.text, text), 0, whole(limit))
	}
	return float64(p.toPrefix(text, whole(limit)))
}

func (completion) least(m, n int) float64 { return float64(max(m-n, 0)) }

// The empty prefix is m away.
func (completion) most(m, _ int) float64 { return float64(m) }

func (completion) scale(int) float64 { return 1 }

func (completion) build(d *dictionary) {
	d.learnAlphabet()
	d.layColumns()
	d.fill(func(w *worker, _ *group, rank int) { d.slice(w.symbols, rank) })
}

func (completion) nextRound(edits int64) int64 { return max(2*edits, 1) }

func (completion) lookUp(*finder, *group, int32, float64) bool { return false }

func (completion) scan(f *finder, dst []int32, g *group, ranks kernel.Span, radius float64) ([]int32, kernel.Span) {
	m, n := len(f.symbols), int(g.length)
	r := whole(radius)
	if r < max(m-n, 0) {
		return dst, none(ranks)
	}
	if r > kernel.MaxCompleterEdits || g.size() <= max((r+1)*(r+1)/2, f.few(1)) { // a state costs half as much as an item
		return f.pass(dst, ranks)
	}
	head, _ := f.sharedWith(g)
	texts := f.texts(head, n)
	rows := m - head
	if len(texts.Columns) < n-head {
		rows = min(rows, len(texts.Columns)-r) // the start of the query is no farther than all of it
	}
	if rows <= r || len(texts.Columns) == 0 {
		return f.pass(dst, ranks)
	}
	return f.completer.Next(dst, texts, ranks, f.sliced()[head:][:rows], r)
}

// toPrefix returns the distance to the nearest prefix of a text, or any value above limit if it is above that.
func (p *pattern) toPrefix(text string, limit int) int {
	m := len(p.symbols)
	limit = min(limit, m)
	if max(m-len(text), 0) > limit {
		return limit + 1
	}
	// A prefix of more than m+limit symbols is too far.
	start := text[:min(len(text), m+limit)]
	if ascii(start) {
		return nearestPrefix(p, bytesOf(start), levenshteinAcross[byte], limit)
	}
	p.decoded = firstSymbols(p.decoded, text, m+limit)
	return nearestPrefix(p, p.decoded, levenshteinAcross[rune], limit)
}

// nearestPrefix finds the least cell in the table's last row, filling only the diagonals within limit.
// That cell never falls from row to row, and rises by one for each row after the pattern's end.
func nearestPrefix[S byte | rune](p *pattern, text []S, fill stripFiller[S], limit int) (least int) {
	m, n := len(p.symbols), len(text)
	carries := p.topRow(n)
	from, corner := 0, 0 // corner is D[top][from]
	for top := 0; top < m && least <= limit && !p.givesUp(top); top += stripRows {
		bottom := top + stripRows
		to := min(bottom+limit, n)
		fill(&p.strips[top/stripRows], text[from:to], carries[from:to])
		corner += stripRows
		least = corner + dip(carries[from:to]) - max(bottom-m, 0)

		next := min(max(bottom-limit, 0), n)
		corner += rise(carries[from:next])
		from = next
	}
	return least
}

// dip returns how far D falls along a row at most, as a number that is not positive.
func dip(carries []carry) (lowest int) {
	sum := 0
	for _, c := range carries {
		sum += c.step()
		lowest = min(lowest, sum)
	}
	return lowest
}
