package strs

import (
	"cmp"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
)

// Expand implements [bnb.Hierarchy]. A node is a radius: it stands for the items
// within that, but beyond the node before. The radius grows until it holds k items.
func (d *dictionary) Expand(search *bnb.Search, n bnb.Node) {
	s := (*engine.Search)(search)
	if d.len() == 0 {
		return
	}
	f, query := engine.Scratch[finder](s), s.Probe().(*probe).symbols
	m := len(query)
	farthest := max(m, int(d.groups[len(d.groups)-1].length)) // d ≤ the greater length
	if n == bnb.Root {
		if whole(s.Radius()) >= farthest && d.scanIfCheaper(s) {
			return
		}
		f.dictionary, f.growing, n = d, s.K() < d.len(), 1
		if !f.growing {
			n = unlimited
		}
		f.aim(query)
	}
	r := min(int(n), whole(s.Radius()))
	f.scans = f.scans[:0]
	for groups := d.from(m - r); len(groups) > 0 && int(groups[0].length)-m <= r; groups = groups[1:] { // d ≥ |m - length|
		if !f.lookUp(&groups[0], 0, r) {
			f.scans = append(f.scans, &groups[0])
		}
	}
	f.verify(s, f.sift(), r)
	slices.SortFunc(f.scans, func(a, b *group) int { return cmp.Compare(abs(m-int(a.length)), abs(m-int(b.length))) })
	for _, g := range f.scans {
		f.sweep(s, g, r)
	}
	if r < farthest {
		// Small radii grow by a third. Large ones double, since a sweep soon narrows one that is too wide.
		s.Push(bnb.Node(max(r+1+r/3, 2*r-12)), float64(r+1))
	}
}

// scanIfCheaper measures every item if they are few, or if k is a large share of
// those that the query admits. The filters would then reject too few to pay.
func (d *dictionary) scanIfCheaper(s *engine.Search) bool {
	if len(d.text) >= 4*minText && s.K() < d.len()/4 {
		return s.ScanIfSparse(64)
	}
	s.ScanEvery()
	return true
}

// sweep scans a group, within a radius that shrinks as results come in.
func (f *finder) sweep(s *engine.Search, g *group, r int) {
	for rest := g.ranks; rest.From < rest.To; {
		reach := min(r, whole(s.Radius()))
		if !s.Wants(int(f.order[rest.From]), float64(reach)) {
			reach-- // the rest of the group would lose a tie too
		}
		for f.found = f.found[:0]; rest.From < rest.To && len(f.found) < min(s.K(), overlap); {
			f.found, rest = f.scan(f.found, g, rest, reach)
		}
		f.verify(s, f.found, r)
	}
}

// verify measures the items that a filter for r edits let through.
func (f *finder) verify(s *engine.Search, items []int32, r int) {
	// A long distance takes time in proportion to its limit. So while r is
	// small, an item beyond it waits for a later node, and a smaller radius.
	wait := r < (len(f.symbols)-64)/8 && r < whole(s.Radius())
	fresh, bound := items[:0], max(s.Bound(), 0)
	for _, item := range items {
		if s.Wants(int(item), bound) && (!wait || s.Probe().Distance(int(item), float64(r)) <= float64(r)) && !s.Seen(int(item)) {
			fresh = append(fresh, item)
		}
	}
	f.prefetch(fresh)
	for _, item := range fresh {
		if s.Wants(int(item), bound) {
			s.Scan(int(item))
		}
	}
}
