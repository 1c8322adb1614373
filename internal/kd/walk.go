package kd

import (
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A walk is the state of one search.
type walk struct {
	*tree
	ruler
	search    *engine.Search
	probe     bnb.PointProbe
	radius    float64 // the search's, when it last set the limit
	limit     float32 // a greater sum rules out a point
	reach     float32 // or a box; less than limit in an approximate search
	keys      []kernel.Key
	best      []kernel.Key // the shortlist, while one is being drawn up
	places    int          // in the shortlist
	spare     []kernel.Key
	items     []int32
	points    []float32
	distances []float64
}

// cached is the number of words in leaves up to which fetching them ahead costs more than it saves.
const cached = 1 << 21

// maxShortlist is the largest k for which a sorted list of keys beats the engine's heap.
const maxShortlist = 200

func (t *tree) Expand(search *bnb.Search, n bnb.Node) {
	s := (*engine.Search)(search)
	w := engine.Scratch[walk](s)
	if n == bnb.Root {
		// The walk meets several points for each that it keeps, and more in more dimensions.
		if s.HasWhere() && math.IsInf(s.Radius(), 1) && s.ScanIfSparse(float64(int(1)<<min(len(t.centre)/2+1, 5))) {
			return
		}
		if w.tree == nil {
			w.tree, w.keys = t, make([]kernel.Key, t.leafSize()+3)
		}
		w.search, w.probe = s, s.Probe().(bnb.PointProbe)
		w.aim(&t.frame, w.probe)
		w.radius, w.limit, w.reach = math.Inf(1), math.MaxFloat32, math.MaxFloat32
	}
	w.follow()
	if k := s.K(); n == bnb.Root && k <= maxShortlist && w.blur <= edge {
		// Few items are dead, so a few spare places are cheaper than asking about each point.
		if s.Filtered() && !s.HasWhere() && w.shortlist(k+2+k/6) || w.shortlist(k) {
			return
		}
	}
	w.visit(int(n))
}

// follow lowers the limit to the search's radius.
func (w *walk) follow() {
	if radius := w.search.Radius(); radius < w.radius {
		w.radius, w.limit = radius, min(w.limit, w.sum(w.probe.Reach(radius)))
		w.reach = min(w.reach, w.limit)
	}
}

// shortlist finds so many least sums, and any that rounding may have put behind
// them, before it measures a single item. Places beyond k are for dead items.
// It reports whether the list held all that is needed.
func (w *walk) shortlist(places int) bool {
	k, size, limit := w.search.K(), max((places+3+7)&^7, 16), w.limit
	w.best, w.places = resize(&w.spare, size), places
	for i := range w.best {
		w.best[i] = kernel.NoKey
	}
	w.visit(int(bnb.Root))
	best, n := w.best, 0
	for n < size && best[n] <= bound(w.limit) {
		n++
	}
	enough := n < size
	if last := best[places-1]; places > k {
		n = w.admit(best[:n])
		if enough = enough && (last == kernel.NoKey || n >= k && best[k-1] <= last); !enough {
			w.limit = limit
		}
	}
	if w.best, w.places = nil, 0; enough {
		w.measure(best[:n])
	} else {
		w.reach = w.limit
	}
	return enough
}

// admit moves the keys of the items that the search admits to the front, and counts them.
func (w *walk) admit(keys []kernel.Key) (n int) {
	for _, key := range keys {
		keys[n] = key
		step := 0
		if w.search.Admits(w.item(uint32(key))) { // compiles to no branch
			step = 1
		}
		n += step
	}
	return n
}

// bound returns the greatest key with a sum.
func bound(sum float32) kernel.Key { return kernel.NewKey(sum, math.MaxUint32) }

func (w *walk) visit(n int) {
	if n >= int(w.inner) {
		w.scan(n)
		return
	}
	node := w.node(n)
	count := kernel.Near(w.term, kernel.Boxes, w.query, node, 1, w.reach, node[len(node)-1], w.keys)
	if count <= 1 {
		if count == 1 {
			w.descend(w.keys[0])
		}
		return
	}
	const none = kernel.NoKey
	children := [fanOut]kernel.Key{none, none, none, none, none, none, none, none, none, none, none, none, none, none, none, none}
	kernel.Merge(children[:], w.keys, count)
	for i, key := range children[:count] {
		switch {
		case key > bound(w.reach):
			return
		case i > 0 && w.best == nil:
			w.search.Push(bnb.Node(uint32(key)), w.probe.Bound(w.gap(kernel.Sum(key))))
		default:
			if next := children[(i+1)%fanOut]; len(w.leaves) > cached && int32(next) >= w.inner && next <= bound(w.reach) {
				kernel.Prefetch(w.leaf(int(uint32(next))))
			}
			w.descend(key)
		}
	}
}

func (w *walk) descend(child kernel.Key) {
	w.search.Stats().Nodes++
	w.visit(int(uint32(child)))
}

func (w *walk) scan(leaf int) {
	s, keys := w.search, w.keys
	first := uint32((leaf - int(w.inner)) * w.leafSize())
	n := kernel.Near(w.term, kernel.Points, w.query, w.row(first), int(w.groups), w.limit, first, keys)
	if s.Filtered() && w.places <= s.K() {
		n = w.admit(keys[:n])
	}
	if n == 0 {
		return
	}
	if w.best == nil {
		w.measure(keys[:n])
		w.follow()
		return
	}
	kernel.Merge(w.best, keys, n)
	if kth := w.best[w.places-1]; kth != kernel.NoKey {
		w.limit = min(w.limit, w.beyond(kernel.Sum(kth)))
		w.reach = min(w.reach, w.limit)
		if s.Relax(1) < 1 {
			w.reach = min(w.reach, w.sum(w.probe.Reach(s.Relax(w.probe.Bound(w.gap(w.limit))))))
		}
	}
}

// measure hands points to the metric's own distance.
func (w *walk) measure(keys []kernel.Key) {
	dim := len(w.centre)
	items := resize(&w.items, len(keys))
	if w.raw == 0 {
		for i, key := range keys {
			items[i] = int32(w.item(uint32(key)))
		}
		w.search.ScanAll(items)
		return
	}
	points, distances := resize(&w.points, len(keys)*dim), resize(&w.distances, len(keys))
	for i, key := range keys {
		row, point := w.row(uint32(key)), points[i*dim:][:dim]
		for axis := range point {
			point[axis] = math.Float32frombits(row[axis*kernel.Group])
		}
		items[i] = int32(row[dim*kernel.Group])
	}
	w.probe.(engine.RawProbe).DistancesTo(points, distances)
	w.search.OfferAll(items, distances)
}

// resize returns n elements of a buffer that is kept between searches.
func resize[E any](buffer *[]E, n int) []E {
	if n > len(*buffer) {
		*buffer = make([]E, 2*n)
	}
	return (*buffer)[:n]
}
