package strs

import (
	"math"
	"sort"

	"github.com/nearby-go/nearby/bnb"
)

// Expand implements [bnb.Hierarchy]. A node is a radius: it stands for the items
// within that, but beyond the node before. The radius grows until it holds k items.
func (d *dictionary) Expand(s *bnb.Search, n bnb.Node) {
	if d.len() == 0 {
		return
	}
	f, query := bnb.Scratch[finder](s), s.Probe().(*probe).symbols
	farthest := max(len(query), int(d.groups[len(d.groups)-1].length)) // d ≤ the greater length
	if n == bnb.Root {
		if whole(s.Radius()) >= farthest && d.scanIfCheaper(s) {
			return
		}
		f.dictionary = d
		f.aim(query)
		if n = 1; s.K() >= d.len() {
			n = unlimited // the radius cannot shrink
		}
	}
	r := min(int(n), whole(s.Radius()))
	nearest := f.plan(s, r)
	f.verify(s, f.sift())
	for _, g := range f.scans {
		f.sweep(s, g, r)
	}
	if r < farthest {
		s.Push(bnb.Node(max(r+1+r/3, nearest)), float64(max(r+1, nearest)))
	}
}

// scanIfCheaper measures every item if they are few, or if k is a large share of
// those that the query admits. The filters would then reject too few to pay.
func (d *dictionary) scanIfCheaper(s *bnb.Search) bool {
	if len(d.text) >= 4*minText && s.K() < d.len()/4 {
		return s.ScanIfSparse(1 + d.len()/64/s.K())
	}
	s.ScanEvery()
	return true
}

// A group of fewer items is measured whole. That costs less than one scan of it,
// or than one for each size of a growing radius.
const fewToScan, fewToScanAgain = 3, 24

// plan chooses a filter for each group that may have items within r edits, and
// returns the least bound of all groups. It goes outwards from the query's
// length m, since d ≥ |m - length|.
func (f *finder) plan(s *bnb.Search, r int) (nearest int) {
	m, few := len(f.symbols), fewToScan
	if s.K() < f.len() {
		few = fewToScanAgain
	}
	bound := func(i int) int {
		if i < 0 || i == len(f.groups) {
			return math.MaxInt
		}
		return abs(m - int(f.groups[i].length))
	}
	above := sort.Search(len(f.groups), func(i int) bool { return int(f.groups[i].length) >= m })
	below := above - 1
	nearest, f.scans = min(bound(below), bound(above)), f.scans[:0]
	for gap := nearest; gap <= r; gap = min(bound(below), bound(above)) {
		i := above
		if bound(below) == gap {
			i, below = below, below-1
		} else {
			above++
		}
		switch g := &f.groups[i]; {
		case g.size() >= few:
			if !f.lookUp(g, 0, r) {
				f.scans = append(f.scans, g)
			}
		case float64(gap) >= s.Bound(): // or else an earlier node has measured it
			measure(s, f.order[g.ranks.From:g.ranks.To], float64(gap))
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
	measure(s, fresh, bound)
}

// measure scans those of some items, all at least bound away, that are still wanted.
func measure(s *bnb.Search, items []int32, bound float64) {
	for _, item := range items {
		if s.Wants(int(item), bound) {
			s.Scan(int(item))
		}
	}
}
