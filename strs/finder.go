package strs

import (
	"slices"

	"github.com/nearby-go/nearby/internal/kernel"
)

// A finder is the memory of a dictionary's filters, for one query at a time.
// They only reject: what they let through is measured.
type finder struct {
	*dictionary
	growing bool    // the radius may grow, and a group be scanned again
	covered float64 // the radius within which the earlier rounds have found every item; negative if none has

	// The query, and the forms of it that a filter has asked for.
	query    string
	symbols  []rune
	outline  outline
	asPlanes []kernel.Symbol
	asRows   letterSet
	ends     sharedEnds

	aligner   kernel.Aligner
	completer kernel.Completer
	counter   counter
	lookups   []kernel.Lookup
	scans     []*group
	found     []int32
	hints     []int32
	distances [overlap]float64
}

// sharedEnds counts the symbols of a group's head and tail that the query has too.
type sharedEnds struct {
	group      *group
	head, tail int
}

func (f *finder) aim(query string, symbols []rune) {
	f.covered = -1
	f.query = query
	f.symbols = symbols
	f.outline = f.outline[:0]
	f.asPlanes = f.asPlanes[:0]
	f.asRows.pairs = f.asRows.pairs[:0]
	f.ends.group = nil
}

// sliced returns the query as the bit-sliced kernels read it.
func (f *finder) sliced() []kernel.Symbol {
	for _, c := range f.symbols[len(f.asPlanes):] {
		f.asPlanes = append(f.asPlanes, planesOf[f.alphabet.class(c)])
	}
	return f.asPlanes
}

// letterSet returns the query's rows.
func (f *finder) letterSet() *letterSet {
	if len(f.asRows.pairs) == 0 {
		f.asRows.set(&f.alphabet, f.symbols)
	}
	return &f.asRows
}

// sharedWith returns how many symbols the query and all of a group's items start
// with, and how many they then end with. Those cost no edit.
func (f *finder) sharedWith(g *group) (head, tail int) {
	if g.head == 0 && g.tail == 0 {
		return 0, 0
	}
	if f.ends.group != g {
		item := f.ranked(g.ranks.From)
		head = min(length(f.query[:sharedHead(f.query, item)]), int(g.head))
		tail = min(length(item[len(item)-sharedTail(f.query, item):]), int(g.tail), len(f.symbols)-head)
		f.ends = sharedEnds{g, head, tail}
	}
	return f.ends.head, f.ends.tail
}

const (
	// fewOnce is the most items that are measured in the time that a scan takes to start.
	fewOnce = 2
	// fewGrowing is the same where a scan may be repeated for each radius. An item is measured only once.
	fewGrowing = 24
)

// few returns the most items of a block that are measured as fast as a band of some diagonals is scanned.
// A scan takes a step for each diagonal. An item takes one, twice as long, for each strip that the band crosses.
func (f *finder) few(diagonals int) int {
	items := diagonals / 2 / (1 + diagonals/stripRows)
	if f.growing {
		return max(items, fewGrowing)
	}
	return max(items, fewOnce)
}

// overlap is enough items for their cache misses to overlap.
const overlap = 128

// pass is the scan that lets every item through.
func (f *finder) pass(dst []int32, ranks kernel.Span) ([]int32, kernel.Span) {
	to := ranks.From + min(ranks.To-ranks.From, overlap)
	for rank := ranks.From; rank < to; rank++ {
		dst = append(dst, rank)
	}
	return dst, kernel.Span{From: to, To: ranks.To}
}

// none returns the end of some ranks, for a scan that rejects them all.
func none(ranks kernel.Span) kernel.Span { return kernel.Span{From: ranks.To, To: ranks.To} }

// toItems replaces some ranks with their items.
func (f *finder) toItems(ranks []int32) {
	for i, rank := range ranks {
		ranks[i] = f.order[rank]
	}
}

// sift runs the noted lookups, and returns the items that they find, some more than once.
func (f *finder) sift() []int32 {
	f.found = kernel.LookUp(f.found[:0], f.entries, f.lookups)
	f.lookups = f.lookups[:0]
	return f.found
}

// prefetch asks for both ends of the next items.
func (f *finder) prefetch(items []int32) {
	items = items[:min(len(items), overlap)]
	f.hints = slices.Grow(f.hints[:0], 2*len(items))[:2*len(items)]
	for i, item := range items { // beyond 2 GB the hints are wrong, which is harmless
		f.hints[2*i] = int32(f.starts[item])
		f.hints[2*i+1] = int32(f.starts[item+1] - 1)
	}
	kernel.PrefetchRows(bytesOf(f.text), 1, f.hints)
}
