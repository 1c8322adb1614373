package strs

import (
	"math"
	"sort"

	"github.com/nearby-go/nearby/bnb"
)

// Expand implements [bnb.Hierarchy]. A node is a radius: it stands for the items
// within that, but beyond the node before. The radius grows until it holds k items.
func (d *dictionary) Expand(s *bnb.Search, n bnb.Node) {
	f := bnb.Scratch[finder](s)
	if n == bnb.Root {
		f.dictionary = d
		f.aim(s.Probe().(*probe).symbols)
		if n = 1; s.K() >= d.len() || len(d.text) < 4*minText {
			n = unlimited // a small radius would spare little
		}
	}
	r := min(int(n), whole(s.Radius()))
	if r < 0 || d.len() == 0 {
		return
	}
	nearest := f.plan(r)
	f.verify(s, f.sift())
	for _, g := range f.scans {
		f.sweep(s, g, r)
	}
	if r < max(len(f.symbols), int(d.groups[len(d.groups)-1].length)) { // or else everything is within it
		s.Push(bnb.Node(max(r+1+r/3, nearest)), float64(max(r+1, nearest)))
	}
}

// plan chooses a filter for each group that may have items within r edits, and
// returns the least bound of all groups. It goes outwards from the query's
// length m, since d ≥ |m - length|.
func (f *finder) plan(r int) (nearest int) {
	m := len(f.symbols)
	bound := func(i int) int {
		if i < 0 || i == len(f.groups) {
			return math.MaxInt
		}
		return abs(m - int(f.groups[i].length))
	}
	above := sort.Search(len(f.groups), func(i int) bool { return int(f.groups[i].length) >= m })
	below := above - 1
	nearest, f.scans = min(bound(below), bound(above)), f.scans[:0]
	for min(bound(below), bound(above)) <= r {
		i := above
		if bound(below) < bound(above) {
			i, below = below, below-1
		} else {
			above++
		}
		if g := &f.groups[i]; !f.lookUp(g, 0, r) {
			f.scans = append(f.scans, g)
		}
	}
	return nearest
}

// sweep scans a group, within a radius that shrinks as results come in.
func (f *finder) sweep(s *bnb.Search, g *group, r int) {
	for rest := g.ranks; rest.From < rest.To; {
		reach := min(r, whole(s.Radius()))
		if !s.Wants(int(f.order[rest.From]), float64(reach)) {
			reach-- // the rest of the group would lose a tie too
		}
		for f.found = f.found[:0]; rest.From < rest.To && len(f.found) < min(s.K(), overlap); {
			f.found, rest = f.scan(f.found, g, rest, reach)
		}
		f.verify(s, f.found)
	}
}

// verify measures the items that a filter let through.
func (f *finder) verify(s *bnb.Search, items []int32) {
	fresh, bound := items[:0], max(s.Bound(), 0)
	for _, item := range items {
		if s.Wants(int(item), bound) && !s.Seen(int(item)) {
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
