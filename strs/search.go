package strs

import (
	"cmp"
	"math"
	"slices"
	"sort"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A positive node is a round of the search: a radius, in edits of the query. It stands for
// the items within that, but beyond the round before. The rounds go on until they hold k items.
//
// A node from firstItem downwards is one long item, which a trial has shown to be far.
const firstItem = engine.Rest - 1

// Expand implements [bnb.Hierarchy].
func (d *dictionary) Expand(search *bnb.Search, n bnb.Node) {
	s := (*engine.Search)(search)
	f := engine.Scratch[finder](s)
	switch {
	case n == bnb.Root:
		d.begin(s, f)
	case n <= firstItem:
		f.try(s, int(firstItem-n), f.trialLimit(widen*s.Bound()))
	default:
		f.round(s, int64(n))
	}
}

func (d *dictionary) begin(s *engine.Search, f *finder) {
	if d.len() == 0 {
		return
	}
	q := &s.Probe().(*probe).query
	f.dictionary = d
	f.aligner.Job = s
	f.growing = s.K() < d.len()
	f.aim(q.text, q.symbols)
	switch {
	case s.Radius() >= f.farthest() && d.scanIfCheaper(s):
	case f.growing:
		f.round(s, f.measure.nextRound(0))
	default:
		f.visit(s, s.Radius())
	}
}

// farthest returns a radius that holds every item.
func (f *finder) farthest() float64 {
	return f.measure.most(len(f.symbols), int(f.groups[len(f.groups)-1].length))
}

const (
	// minFiltered is the size in bytes below which measuring every item beats several rounds of filters.
	minFiltered = 4 * minText
	// maxShareWanted is the share of the items, as one in so many, from which the filters reject too few to pay.
	maxShareWanted = 4
	// rejectCost is what an item costs that the query's filter rejects, in calls of that. It widens
	// the radius, and a round for one more edit takes several times as long.
	rejectCost = 512
)

// scanIfCheaper measures every item if they are few, or if k is a large share of those that the query admits.
func (d *dictionary) scanIfCheaper(s *engine.Search) bool {
	if len(d.text) >= minFiltered && s.K() < d.len()/maxShareWanted {
		return s.ScanIfSparse(rejectCost)
	}
	s.ScanEvery()
	return true
}

func (f *finder) round(s *engine.Search, edits int64) {
	radius := float64(edits) / f.measure.scale(len(f.symbols))
	f.visit(s, min(radius, s.Radius()))
	f.covered = radius
	if radius < f.farthest() {
		s.Push(bnb.Node(f.measure.nextRound(edits)), f.above(radius))
	}
}

// above returns the least distance beyond a radius.
func (st *store) above(radius float64) float64 {
	if st.integer {
		return math.Floor(radius) + 1
	}
	return math.Nextafter(radius, math.Inf(1))
}

// visit measures the items that may be within a radius.
func (f *finder) visit(s *engine.Search, radius float64) {
	m := len(f.symbols)
	f.scans = f.scans[:0]
	groups := f.near(m, radius)
	for i := range groups {
		if !f.measure.lookUp(f, &groups[i], 0, radius) {
			f.scans = append(f.scans, &groups[i])
		}
	}
	limit := f.trialLimit(radius)
	f.verify(s, f.sift(), limit)
	// The nearest items are likeliest to be of the query's length, and shrink the radius for the rest.
	if f.growing {
		slices.SortFunc(f.scans, func(a, b *group) int { return cmp.Compare(abs(m-int(a.length)), abs(m-int(b.length))) })
	}
	for _, g := range f.scans {
		f.sweep(s, g, radius, limit)
	}
}

// sweep scans a group, within a radius that shrinks as results come in.
func (f *finder) sweep(s *engine.Search, g *group, radius, limit float64) {
	enough := min(s.K(), overlap)
	for from := g.ranks.From; from < g.ranks.To; {
		radius = min(radius, s.Radius())
		rest := kernel.Span{From: from, To: f.tiesEnd(s, from, g.ranks.To, radius)}
		if rest.To == from {
			rest.To = g.ranks.To
			radius = math.Nextafter(radius, math.Inf(-1))
		}
		if radius < s.Bound() || s.Stopped() { // the earlier rounds have found all that are nearer
			return
		}
		f.found = f.found[:0]
		for rest.From < rest.To && len(f.found) < enough && !s.Stopped() {
			before := len(f.found)
			f.found, rest = f.measure.scan(f, f.found, g, rest, radius)
			kernel.PrefetchRows(f.order, 1, f.found[before:])
		}
		f.toItems(f.found)
		f.verify(s, f.found, limit)
		from = rest.From
	}
}

// tiesEnd returns the first of some ranks from which an item at exactly this
// radius would lose the tie, or one up to a block later.
func (f *finder) tiesEnd(s *engine.Search, from, to int32, radius float64) int32 {
	if radius < s.Radius() || s.Wants(int(f.order[to-1]), radius) { // the first spares a wait for memory
		return to
	}
	blocks := sort.Search(ceil.Div(int(to-from), kernel.TextBlock), func(i int) bool {
		return !s.Wants(int(f.order[int(from)+i*kernel.TextBlock]), radius)
	})
	return int32(min(int64(from)+int64(blocks)*kernel.TextBlock, int64(to)))
}

// verify tries the items that a filter let through, unless it has before.
func (f *finder) verify(s *engine.Search, items []int32, limit float64) {
	if !f.growing && !s.HasWhere() {
		f.offerAll(s, s.Unseen(items))
		return
	}
	bound := max(s.Bound(), 0)
	fresh := items[:0]
	for _, item := range items {
		if s.Wants(int(item), bound) && !s.Seen(int(item)) {
			fresh = append(fresh, item)
		}
	}
	for i, item := range fresh {
		if i%overlap == 0 {
			f.prefetch(fresh[i:])
		}
		if s.Wants(int(item), bound) {
			f.try(s, int(item), limit)
		}
	}
}

// offerAll is the tighter loop for a search that wants every item within its radius.
func (f *finder) offerAll(s *engine.Search, items []int32) {
	q := &s.Probe().(*probe).query
	limit := s.Limit()
	for some := range slices.Chunk(items, overlap) {
		f.prefetch(some)
		distances := f.distances[:len(some)]
		for i, item := range some {
			if s.Stopped() {
				return
			}
			distances[i] = f.measure.distance(q, f.item(int(item)), limit)
		}
		s.OfferAll(some, distances)
	}
}

const (
	// minTrial is the least limit of a trial, in edits. It takes little longer than
	// a limit of 0, and most strangers exceed it in their first strip.
	minTrial = stripRows / 2
	// trialShare is the share of a long query, as one in so many, from which a trial saves too little.
	trialShare = 8
)

// trialLimit returns the limit up to which an item is first measured, if a radius is expected.
// A long distance takes time in proportion to its limit, so a far item should wait until the
// near ones have made the search's radius small. The limit is infinite if there is no such gain.
func (f *finder) trialLimit(radius float64) float64 {
	m := len(f.symbols)
	if m <= stripRows || !f.banded {
		return math.Inf(1)
	}
	scale := f.measure.scale(m)
	if radius*scale >= float64((m-stripRows)/trialShare) {
		return math.Inf(1)
	}
	return max(radius, minTrial/scale)
}

// try measures an item up to a limit. If it is farther, it becomes a node.
func (f *finder) try(s *engine.Search, item int, limit float64) {
	if limit >= s.Radius() {
		s.Scan(item)
		return
	}
	if !s.Admits(item) || s.Stopped() {
		return
	}
	d := s.Probe().Distance(item, limit)
	if d > limit {
		s.Push(firstItem-bnb.Node(item), f.above(limit))
	} else if s.Spend(1) {
		s.Offer(item, d)
	}
}
