package strs

import (
	"cmp"
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A finder runs a dictionary's filters for one query at a time.
type finder struct {
	*dictionary
	outline
	planes  []kernel.Symbol // the query's, once a scan needs them
	aligner kernel.Aligner
	lookups []kernel.Lookup
	found   []int32
	hints   []int32
	scans   []*group
}

func (f *finder) aim(symbols []rune) {
	f.planes = f.planes[:0]
	f.set(&f.alphabet, symbols)
}

// Expand implements [bnb.Hierarchy]. A node is a radius: it stands for the items
// within that, but beyond the node before. The radius grows until it holds k items.
func (d *dictionary) Expand(s *bnb.Search, n bnb.Node) {
	f := bnb.Scratch[finder](s)
	if n == bnb.Root {
		f.dictionary = d
		f.aim(s.Probe().(*probe).symbols)
		if n = 1; s.K() >= d.len() {
			n = unlimited
		}
	}
	m, r := len(f.symbols), min(int(n), whole(s.Radius()))
	if r < 0 || len(d.groups) == 0 {
		return
	}
	// Go outwards from the query's length, since a difference in length takes as many edits.
	above, _ := slices.BinarySearchFunc(d.groups, int64(m), func(g group, m int64) int { return cmp.Compare(g.length, m) })
	gap := func(i int) int {
		if i < 0 || i == len(d.groups) {
			return math.MaxInt
		}
		return abs(m - int(d.groups[i].length))
	}
	below, nearest := above-1, min(gap(above-1), gap(above))
	for f.scans = f.scans[:0]; min(gap(below), gap(above)) <= r; {
		i := above
		if gap(below) < gap(above) {
			i, below = below, below-1
		} else {
			above++
		}
		if g := &d.groups[i]; !f.lookUp(g, 0, r) {
			f.scans = append(f.scans, g)
		}
	}
	f.verify(s, f.sift())
	for _, g := range f.scans {
		for rest := g.ranks; rest.From < rest.To; {
			reach := min(r, whole(s.Radius()))
			if !s.Wants(int(d.order[rest.From]), float64(reach)) {
				reach-- // the rest of the group would lose a tie
			}
			f.verify(s, f.scan(g, &rest, reach))
		}
	}
	if r < max(m, int(d.groups[len(d.groups)-1].length)) { // or else everything is within it
		s.Push(bnb.Node(max(r+1+r/3, nearest)), float64(max(r+1, nearest)))
	}
}

// verify measures the items that a filter let through.
func (f *finder) verify(s *bnb.Search, items []int32) {
	n, bound := 0, s.Bound()
	for _, item := range items {
		if s.Wants(int(item), bound) && !s.Seen(int(item)) {
			items[n] = item
			n++
		}
	}
	f.hints = f.prefetch(items[:n], f.hints)
	for _, item := range items[:n] {
		s.Scan(int(item))
	}
}

// scan takes some ranks of a group from the front of rest, and returns those of
// their items that may be within r edits.
func (f *finder) scan(g *group, rest *kernel.Span, r int) []int32 {
	m, length := len(f.symbols), int(g.length)
	b := kernel.Band{Last: m - length, Growth: r - abs(m-length), Swaps: f.edits == damerau}
	if f.edits != hamming {
		b.Low, b.High = band(b.Last, r)
	}
	f.found = f.found[:0]
	switch width := b.High - b.Low + 1; {
	case b.Growth < 0:
		rest.From = rest.To
	case r >= max(m, length) || width/4/(1+width/64) > g.size()+4:
		// All pass, or the group is so small that measuring 64 rows at a step is faster.
		f.found = append(f.found, f.order[rest.From:][:min(rest.To-rest.From, kernel.TextBlock)]...)
		rest.From += int32(len(f.found))
	default:
		for _, c := range f.symbols[len(f.planes):] {
			f.planes = append(f.planes, planesOf[f.alphabet.class(c)])
		}
		f.found, *rest = f.aligner.Next(f.found, f.dictionary.planes, f.columns[:min(length, maxColumns)], *rest, f.planes, b)
		for i, rank := range f.found {
			f.found[i] = f.order[rank]
		}
	}
	return f.found
}
