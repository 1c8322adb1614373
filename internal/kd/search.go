package kd

import (
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A searcher answers one query after another.
type searcher struct {
	walk
	shortlist
	search   *engine.Search
	probe    bnb.PointProbe
	rawProbe engine.RawProbe // the probe, if the leaves hold its items
	radius   float64         // the search's, when it last set the limits
	other    ruler           // of a narrow tree: the one in the precision that is not in use

	// These are method values, which would be allocated for each query.
	onMeasure, onShortlist func(keys []kernel.Key)
	onTie                  func(node int) bool

	items     []int32
	starts    []int
	distances []float64
}

// Expand does the whole search at the root, and pushes no node.
func (t *tree) Expand(search *bnb.Search, _ bnb.Node) {
	s := (*engine.Search)(search)
	if s.HasWhere() && math.IsInf(s.Radius(), 1) && s.ScanIfSparse(t.rejectCost()) {
		return
	}
	w := engine.Scratch[searcher](s)
	if w.tree == nil {
		w.walk = newWalk(t)
		w.descent = w.newDescent()
		w.onMeasure = w.measureKeys
		w.onShortlist = w.shortlistKeys
		w.poll = func() { w.stopped = w.search.Stopped() }
		w.onTie = w.winsTie
	}
	w.search = s
	w.probe = s.Probe().(bnb.PointProbe)
	if t.raw != 0 {
		w.rawProbe, _ = s.Probe().(engine.RawProbe)
	}
	w.wants = nil
	w.visits = 0
	w.ties = 0
	w.answer()
	s.Stats().Nodes += w.visits
}

// rejectCost returns the price of an item that a filter rejects, in calls of the
// filter. A walk meets several points for each that is among the nearest: twice
// as many for every two dimensions, until it meets most of them anyway.
func (t *tree) rejectCost() float64 {
	const maxDoublings = 5
	return float64(int(1) << min(t.dim()/2+1, maxDoublings))
}

// answer tries a shortlist, and otherwise measures leaf by leaf.
func (w *searcher) answer() {
	w.begin()
	k, n := w.search.K(), w.space.Len
	budgeted := w.search.Budget() < int64(n)
	w.nearestFirst = k < n || budgeted
	if w.ranks() && (k <= maxSorted || k < n && !budgeted) && w.byShortlist() {
		return
	}
	// Seen from far away, all points have the same sum in float32, so that the k-th distance would prune nothing.
	blind := w.ties > maxTies || k < n && !w.ranks()
	if blind && !w.precise {
		w.swapRulers()
		defer w.swapRulers()
		w.begin()
	}
	w.keep = w.onMeasure
	w.run()
}

func (w *searcher) swapRulers() {
	if w.other.frame == nil {
		w.other = newRuler(w.tree, true)
	}
	w.ruler, w.other = w.other, w.ruler
}

// begin aims the ruler, and takes the limits from the search's radius alone.
func (w *searcher) begin() {
	w.aim(w.probe)
	w.radius = math.Inf(1)
	w.setLimits(w.unlimited())
	w.followRadius()
}

// followRadius lowers the limits to the search's radius.
func (w *searcher) followRadius() {
	radius := w.search.Radius()
	if radius >= w.radius {
		return
	}
	w.radius = radius
	w.lowerLimits(w.limit(w.probe.Reach(radius)))
	if radius == 0 && !w.space.NoTriangle {
		w.wants = w.onTie
	}
}

// winsTie reports whether a node has an item that could be a result at distance 0.
func (w *searcher) winsTie(node int) bool { return w.search.Wants(int(w.least[node]), 0) }

// measureKeys measures the admitted ones among some keys at once.
func (w *searcher) measureKeys(keys []kernel.Key) {
	if w.search.Filtered() {
		keys = w.admitted(keys)
	}
	w.measure(keys)
	w.followRadius()
	w.stopped = w.search.Stopped()
}

// admitted keeps the keys of the items that the search admits, in place.
func (w *searcher) admitted(keys []kernel.Key) []kernel.Key {
	n := 0
	for _, key := range keys {
		keys[n] = key
		step := 0
		if w.search.Admits(int(w.item(w.tag(key)))) { // compiles to no branch
			step = 1
		}
		n += step
	}
	return keys[:n]
}

// measure hands points to the metric's own distance.
func (w *searcher) measure(keys []kernel.Key) {
	items := resize(&w.items, len(keys))
	starts := resize(&w.starts, len(keys))
	w.locate(keys, w.Tags, starts, items)
	if w.rawProbe == nil {
		w.search.ScanAll(items)
		return
	}
	// The leaves hold the items themselves, which spares a trip to the store.
	distances := resize(&w.distances, len(keys))
	w.rawProbe.DistancesTo(w.leaves, starts, kernel.Group, distances)
	w.search.OfferAll(items, distances)
}
