package strs

import (
	"slices"

	"github.com/nearby-go/nearby/internal/kernel"
)

// A finder runs a dictionary's filters for one query at a time. They only
// reject: what they let through is measured.
type finder struct {
	*dictionary
	growing bool            // the radius may grow, and a group be scanned again
	symbols []rune          // the query
	sliced  []kernel.Symbol // the same, once a scan needs it
	outline outline
	aligner kernel.Aligner
	lookups []kernel.Lookup
	scans   []*group
	found   []int32
	hints   []int32
}

func (f *finder) aim(symbols []rune) {
	f.symbols, f.sliced = symbols, f.sliced[:0]
	f.outline.set(&f.alphabet, symbols)
}

// sift runs the noted lookups, and returns the items that they find, some more than once.
func (f *finder) sift() []int32 {
	f.found, f.lookups = kernel.LookUp(f.found[:0], f.entries, f.lookups), f.lookups[:0]
	return f.found
}

// scan takes some ranks of a group, appends to dst those of their items that may
// be within r edits, and returns the ranks that are left. It follows the diagonal
// of the edit table that starts at |m - length| and never falls on its way to d.
func (f *finder) scan(dst []int32, g *group, ranks kernel.Span, r int) ([]int32, kernel.Span) {
	m, length := len(f.symbols), int(g.length)
	b := kernel.Band{Last: m - length, Growth: r - abs(m-length), Swaps: f.edits == damerau}
	if b.Growth < 0 {
		return dst, kernel.Span{}
	}
	if f.edits != hamming {
		b.Low, b.High = band(b.Last, r)
	}
	columns := f.columns[:min(length, len(f.columns), minColumns+2*r)] // strangers are out of reach by then
	if b.Growth >= min(m, len(columns)) || !f.worthSlicing(b.High-b.Low+1, g.size()) {
		n := min(ranks.To-ranks.From, overlap)
		return append(dst, f.order[ranks.From:][:n]...), kernel.Span{From: ranks.From + n, To: ranks.To}
	}
	for _, c := range f.symbols[len(f.sliced):] {
		f.sliced = append(f.sliced, planesOf[f.alphabet.class(c)])
	}
	n := len(dst)
	dst, ranks = f.aligner.Next(dst, f.planes, columns, ranks, f.sliced, b)
	for i, rank := range dst[n:] {
		dst[n+i] = f.order[rank]
	}
	return dst, ranks
}

// worthSlicing compares a step for each diagonal and block with a step, twice
// as long, for each 64 diagonals and item. A very wide band outgrows the cache.
func (f *finder) worthSlicing(diagonals, items int) bool {
	if f.growing && items < 24 { // measuring them once beats a scan for each radius
		return false
	}
	return diagonals < 1<<12 && diagonals/2/(1+diagonals/64) <= items
}

// overlap is enough items for their cache misses to overlap.
const overlap = 128

// prefetch asks for both ends of each item.
func (f *finder) prefetch(items []int32) {
	f.hints = slices.Grow(f.hints[:0], 2*len(items))[:2*len(items)]
	for i, item := range items {
		f.hints[2*i], f.hints[2*i+1] = int32(f.starts[item]), int32(f.starts[item+1]-1) // a wrong hint is harmless
	}
	kernel.PrefetchRows(bytesOf(f.text), 1, f.hints)
}
