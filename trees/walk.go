package trees

import (
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
)

// A walk is one search of a tree.
type walk struct {
	filter
	global []float64 // the query's distances to the shared pivots
	local  []float64 // and to the other pivots on the path that is in hand
	paths  []float64 // what local has been, one after the other
	trails []trail
}

// A trail is a run of paths. The upper half of a [bnb.Node] numbers the trail
// that leads to it.
type trail struct{ from, to int }

// probed marks a leaf that comes up again, after [filter.probe].
const probed bnb.Node = 1 << 31

// distanceTo returns the query's distance to a pivot on the path.
func (w *walk) distanceTo(pivot int32) float64 {
	if i := int(pivot); i >= len(w.global) {
		return w.local[i-len(w.global)]
	}
	return w.global[pivot]
}

// Expand goes down to a leaf by way of the nearest children, and pushes the others.
func (t *tree) Expand(search *bnb.Search, n bnb.Node) {
	s := (*engine.Search)(search)
	w := engine.Scratch[walk](s)
	switch {
	case n == bnb.Root:
		if s.Filtered() && s.Radius() > min(t.futile, math.MaxFloat64) && s.ScanIfSparse(float64(t.sp.Len)/float64(s.K())/float64(t.sparse(float64(s.K())))) {
			return
		}
		w.start(s, t)
	case w.finished:
		return
	case n == engine.Rest:
		w.flush(s)
		return
	}
	at, way, bound := int32(n&^probed), n>>32, max(s.Bound(), 0)
	w.local = w.paths[w.trails[way].from:w.trails[way].to]
	for s.Wants(int(t.nodes[at].Least), bound) {
		this, next := &t.nodes[at], &t.nodes[at+1]
		items := t.items[this.Items:next.Items]
		if this.Children == next.Children {
			w.visit(s, leaf{items, t.codes[this.Codes:], bound}, way<<32|n&probed|bnb.Node(at))
			return
		}
		if len(items) > 0 {
			from := len(w.paths)
			w.paths = w.measure(s, append(w.paths, w.local...), items)
			w.local, way = w.paths[from:], bnb.Node(len(w.trails))
			w.trails = append(w.trails, trail{from, len(w.paths)})
		}
		floor := bound
		at, bound = this.Children, t.lowerBound(w, this.Children, floor)
		for child := at + 1; child < next.Children; child++ {
			other, b := child, t.lowerBound(w, child, floor)
			if b < bound {
				at, bound, other, b = other, b, at, bound
			}
			s.Push(way<<32|bnb.Node(other), b)
		}
	}
}

// visit scans a leaf. But at a futile radius it only probes it, and leaves the rest
// for later. By the time that comes up, all near duplicates have been found.
func (w *walk) visit(s *engine.Search, l leaf, n bnb.Node) {
	w.query = w.encode(w.query[:len(w.global)], w.local)
	switch again := n&probed != 0; {
	case s.Radius() <= w.futile && again:
		w.scan(s, l, w.narrow)
	case s.Radius() <= w.futile:
		w.scan(s, l, -1)
	case again || s.K() >= w.size || w.passed > w.patience+w.size/32:
		w.giveUp(s)
	default:
		s.Push(n|probed, w.probe(s, l))
	}
}

func (w *walk) start(s *engine.Search, t *tree) {
	w.reset(s, t)
	w.paths, w.trails = w.paths[:0], append(w.trails[:0], trail{})
	w.global = w.measure(s, w.global[:0], t.items[:t.shared])
	w.query = w.encode(w.query[:0], w.global)
}

// measure offers some pivots, and appends their distances from the query.
func (w *walk) measure(s *engine.Search, distances []float64, pivots []int32) []float64 {
	for _, pivot := range pivots {
		d := s.Measure(int(pivot))
		if !w.repeated(s, int(pivot)) {
			s.Offer(int(pivot), d)
		}
		distances = append(distances, d)
	}
	return distances
}

// sparse returns how few items, as one in so many, a filter must admit for a scan
// to beat the tree, in calls or else by far in time.
func (t *tree) sparse(k float64) int {
	if t.futile < math.Inf(1) { // only a near duplicate would save it from a scan
		return 8
	}
	// Of a admitted items, the k nearest lie beyond about k/a of the inner pivots.
	n, shared := float64(t.sp.Len), float64(t.shared)
	byCalls := n / (shared + 16*k + math.Sqrt(k*float64(t.inner)))
	// The tree must also pass k·n/a items that are not admitted. The number of
	// shared pivots tells the data's dimension, and by experiment each such item
	// takes as long as shared³/48 tests of the filter do in a loop.
	byTime := 48 * n / (1 + k*shared*shared*shared)
	const costlyCall = 200 // in tests of the filter
	return 1 + int(min(byCalls, max(byTime, costlyCall)))
}
