package kd

import (
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/kernel"
)

const (
	// A group's limits are set before each query's own blur is known, so they are
	// wider than the k-th sum by a share of it, and by a multiple of the first query's
	// least blur. A query for which that was too little is left to a search.
	limitShare = 1.0 / 64
	limitBlurs = 256

	tagBits    = kernel.Tags - 1
	infinity32 = 0x7f800000 // the bits of a float32
)

// A groupWalk finds the least sums from each point of a group, itself included.
// In few dimensions those points need much the same leaves, so they walk the tree
// as one, each in a lane of the short keys. It takes a narrow tree under L2.
type groupWalk struct {
	*tree
	ruler
	k int

	queries []uint32 // the group
	lanes   int      // the queries that are not padding
	home    int      // their leaf
	margin  float32  // see limitBlurs

	best    []kernel.Lanes // a key's tag counts the points of scanned
	limits  kernel.Lanes   // no key below these has been passed over
	scanned []uint32       // the positions of some groups
	stack   []kernel.Lanes // the keys of the children of the nodes on the path

	lane    int             // of the query in hand
	own     int32           // its item
	onProbe func(bnb.Probe) // measureCandidates, which would be allocated for each query

	items     []int32
	distances []float64
	hits      []bnb.Hit
}

func newGroupWalk(t *tree, k int) *groupWalk {
	places := ceil.Div(k+tiePlaces, kernel.RankBlock) * kernel.RankBlock
	w := &groupWalk{tree: t, ruler: newRuler(t, false), k: k, best: make([]kernel.Lanes, places)}
	w.onProbe = w.measureCandidates
	return w
}

// yieldGroup is a [grapher].
func (w *groupWalk) yieldGroup(position int, yield func(int, []bnb.Hit) bool) bool {
	w.run(uint32(position))
	for lane := range w.lanes {
		item := w.item(uint32(position + lane))
		if w.measure(lane, item) && !yield(int(item), w.hits[:w.k]) {
			return false
		}
	}
	return true
}

// run draws up the shortlists of the group at a position.
func (w *groupWalk) run(position uint32) {
	w.space.From(int(w.item(position)), func(p bnb.Probe) { w.aim(p.(bnb.PointProbe)) })
	w.margin = limitBlurs * kernel.Sum(w.beyond(0))
	w.queries = w.row(position)
	w.lanes = min(kernel.Group, w.space.Len-int(position))
	w.home = int(w.inner) + int(position)/w.leafSize()
	w.scanned = w.scanned[:0]
	w.limits = kernel.Lanes{}
	for lane := range w.lanes {
		w.limits[lane] = infinity32
	}
	for i := range w.best {
		w.best[i] = w.limits
	}
	w.scan(w.home) // which sets limits that prune most of the root
	w.visit(0)
}

func (w *groupWalk) visit(node int) {
	if w.isLeaf(node) {
		if node != w.home {
			w.scan(node)
		}
		return
	}
	boxes, first := w.children(node)
	top := len(w.stack)
	children := w.cross(kernel.Boxes, boxes, 1, 0)
	w.stack = w.stack[:top+len(children)]

	var room [fanOut]int32
	order := room[:len(children)] // the least key of each child, tagged with its place in children
	for i := range children {
		order[i] = slices.Min(children[i][:])&^tagBits | int32(i)
	}
	slices.Sort(order)
	for _, key := range order {
		if child := &children[key&tagBits]; w.someLaneWants(child) {
			w.visit(int(first) + int(child[0]&tagBits))
		}
	}
	w.stack = w.stack[:top]
}

// someLaneWants reports whether any of some keys is below its lane's limit.
func (w *groupWalk) someLaneWants(keys *kernel.Lanes) bool {
	signs := int32(0)
	for lane, limit := range &w.limits {
		signs |= keys[lane] - limit
	}
	return signs < 0
}

// cross is [kernel.Cross] for the group. It writes above the top of the stack.
func (w *groupWalk) cross(shape kernel.Shape, rows []uint32, groups, first int) []kernel.Lanes {
	w.stack = slices.Grow(w.stack, groups*kernel.Group)
	room := w.stack[len(w.stack):cap(w.stack)]
	return room[:kernel.Cross(shape, w.dim(), w.queries, rows, groups, &w.limits, uint32(first), room)]
}

func (w *groupWalk) scan(leaf int) {
	firstTag := len(w.scanned) * kernel.Group
	if firstTag+w.leafSize() > kernel.Tags { // leave the whole group to searches
		w.limits = kernel.Lanes{}
		return
	}
	start := w.start(leaf)
	for group := range uint32(w.groups) {
		w.scanned = append(w.scanned, start+group*kernel.Group)
	}
	kernel.Rank(w.best, w.cross(kernel.Points, w.row(start), int(w.groups), firstTag))
	for lane, kth := range w.best[w.k][:w.lanes] {
		limit := math.Float32bits(greatestSum(kth)*(1+limitShare) + w.margin)
		w.limits[lane] = min(w.limits[lane], int32(limit&math.MaxInt32)&^tagBits)
	}
}

// greatestSum returns the greatest sum that a short key can stand for.
func greatestSum(key int32) float32 {
	return math.Float32frombits(min(uint32(key)|tagBits, infinity32))
}

// measure puts one query's neighbours first in hits, and reports whether it could.
func (w *groupWalk) measure(lane int, item int32) bool {
	w.items = w.items[:0]
	w.lane = lane
	w.own = item
	w.space.From(int(item), w.onProbe)
	if len(w.items) < w.k {
		return false
	}
	hits := resize(&w.hits, len(w.items))
	for i, other := range w.items { // they are nearly in order
		d, j := w.distances[i], i
		for ; j > 0 && (d < hits[j-1].Distance || d == hits[j-1].Distance && int(other) < hits[j-1].ID); j-- {
			hits[j] = hits[j-1]
		}
		hits[j].Distance = d
		hits[j].ID = int(other)
	}
	return !math.IsInf(hits[len(hits)-1].Distance, 1) // a search will report an overflow
}

// measureCandidates fills items and distances for the query in hand.
func (w *groupWalk) measureCandidates(p bnb.Probe) {
	w.aim(p.(bnb.PointProbe))
	if w.isQuery(w.lane) {
		w.listCandidates(w.lane, w.own)
		engine.Distances(p, w.items, resize(&w.distances, len(w.items)))
	}
}

// isQuery reports whether a lane holds the ruler's query. Under the inner product,
// an item has another point as a query than it has in the tree.
func (w *groupWalk) isQuery(lane int) bool {
	for axis, x := range w.Point32 {
		if math.Float32frombits(w.queries[axis*kernel.Group+lane]) != x {
			return false
		}
	}
	return true
}

// listCandidates lists the other items whose sums are not beyond the k-th's, if a lane's shortlist has them all.
func (w *groupWalk) listCandidates(lane int, item int32) {
	limit := w.beyond(kernel.NewKey(greatestSum(w.best[w.k][lane]), 0))
	last := int32(math.Float32bits(kernel.Sum(limit))) | tagBits
	if last >= min(w.limits[lane], w.best[len(w.best)-1][lane]) {
		return
	}
	items := w.items
	for i := 0; w.best[i][lane] <= last; i++ {
		tag := uint32(w.best[i][lane] & tagBits)
		if other := w.item(w.scanned[tag/kernel.Group] + tag%kernel.Group); other != item {
			items = append(items, other)
		}
	}
	w.items = items
}
