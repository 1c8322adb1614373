package trees

import (
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/halfspace"
)

// A walk is one search of a tree.
type walk struct {
	filter
	global []float64 // the query's distances to the shared pivots
	local  []float64 // and to the other pivots on the path that is in hand

	// A node that is pushed names its path, so that local can be brought back.
	paths     []path
	distances []float64 // what local has been, one after the other
}

// A path is a run of a walk's distances.
type path struct{ from, to int }

// A [bnb.Node] is a path's number in its upper half, above a node's.
const (
	pathShift = 32
	// revisit marks a leaf that comes up again, after [filter.scanDuplicates].
	revisit bnb.Node = 1 << 31
)

// maxDuplicateShare is the items, as one in so many, that may pass for near duplicates
// before a scan is cheaper than waiting for each of them.
const maxDuplicateShare = 32

// Expand implements [bnb.Hierarchy].
func (t *tree) Expand(search *bnb.Search, n bnb.Node) {
	s := (*engine.Search)(search)
	w := engine.Scratch[walk](s)
	switch {
	case n == bnb.Root:
		prunes := s.Radius() <= min(t.scanRadius, math.MaxFloat64)
		if !s.HasWhere() || prunes || !s.ScanIfSparse(t.rejectCost(s.K())) {
			w.start(s, t)
			w.descend(s, n)
		}
	case w.finished:
	case n == engine.Rest:
		w.flush(s)
	default:
		w.descend(s, n)
	}
}

// start measures the shared pivots.
func (w *walk) start(s *engine.Search, t *tree) {
	if w.tree == nil {
		w.init(t)
	}
	w.reset(s)
	w.distances = w.distances[:0]
	w.paths = append(w.paths[:0], path{})
	w.global = w.measure(s, w.global[:0], t.items[:t.shared], 0)
	w.query = w.encode(w.query[:0], w.global)
	w.checkShared(s)
}

// descend goes down to a leaf by way of the nearest children, and pushes the others.
func (w *walk) descend(s *engine.Search, n bnb.Node) {
	t := w.tree
	at := int32(n &^ revisit)
	way := n >> pathShift
	bound := max(s.Bound(), 0)
	w.local = w.distances[w.paths[way].from:w.paths[way].to]
	for s.Wants(int(t.nodes[at].Least), bound) {
		this, next := &t.nodes[at], &t.nodes[at+1]
		items := t.items[this.Items:next.Items]
		if this.Children == next.Children {
			w.visit(s, leaf{items, t.codes[this.Codes:], bound}, way<<pathShift|n&revisit|bnb.Node(at))
			return
		}
		if len(items) > 0 {
			way = w.extend(s, items, bound)
		}
		inherited := bound
		at = this.Children
		bound = w.lowerBound(at, inherited)
		for child := at + 1; child < next.Children; child++ {
			other, otherBound := child, w.lowerBound(child, inherited)
			if otherBound < bound {
				at, other = other, at
				bound, otherBound = otherBound, bound
			}
			s.Push(way<<pathShift|bnb.Node(other), otherBound)
		}
	}
}

// extend adds a node's pivots to the path in hand, and returns the number of the new path.
func (w *walk) extend(s *engine.Search, pivots []int32, bound float64) bnb.Node {
	from := len(w.distances)
	w.distances = append(w.distances, w.local...)
	w.distances = w.measure(s, w.distances, pivots, bound)
	w.local = w.distances[from:]
	w.paths = append(w.paths, path{from, len(w.distances)})
	return bnb.Node(len(w.paths) - 1)
}

// measure offers the pivots of a node with some bound, and appends their distances from the query.
func (w *walk) measure(s *engine.Search, distances []float64, pivots []int32, bound float64) []float64 {
	for _, pivot := range pivots {
		d := s.Measure(int(pivot))
		if !w.repeated(s, int(pivot)) {
			s.Offer(int(pivot), d)
		}
		if d < bound && !w.overlaps() {
			w.check(s, pivot, d)
		}
		w.meet(pivot, d)
		distances = append(distances, d)
	}
	return distances
}

// distanceTo returns the query's distance to a pivot on the path.
func (w *walk) distanceTo(pivot int32) float64 {
	if i := int(pivot); i >= len(w.global) {
		return w.local[i-len(w.global)]
	}
	return w.global[pivot]
}

// lowerBound raises a bound to the best that a node's fences give.
func (w *walk) lowerBound(n int32, bound float64) float64 {
	sp := w.sp
	fences := w.fences[w.nodes[n].Fences:w.nodes[n+1].Fences]
	for i := range fences {
		f := &fences[i]
		d := w.distanceTo(f.Pivot)
		switch f.Kind {
		case shell:
			bound = max(bound, shellBound(sp, d, f.Low, f.High))
		case hyperplane:
			bound = max(bound, halfspace.Bound(sp, d, w.distanceTo(f.Rival), f.High))
		default:
			bound = max(bound, overlapBound(sp, d, f))
		}
	}
	if sp.Integer {
		return math.Ceil(bound)
	}
	return bound
}

// visit scans a leaf. But above scanRadius it only looks for near duplicates, and leaves
// the rest for later. By the time that comes up, all near duplicates have been found.
func (w *walk) visit(s *engine.Search, l leaf, n bnb.Node) {
	w.query = w.encode(w.query[:len(w.global)], w.local)
	prunes, again := s.Radius() <= w.scanRadius, n&revisit != 0
	switch {
	case prunes && again:
		w.scan(s, l, w.duplicateGap)
	case prunes:
		w.scan(s, l, noGap)
	case again || s.K() >= w.sp.Len || w.passed > w.eager+w.sp.Len/maxDuplicateShare:
		w.scanRest(s)
	default:
		s.Push(n|revisit, w.scanDuplicates(s, l))
	}
}

// These price a filtered search; BenchmarkSparseFilter has filters on both sides of the choice.
const (
	// callsPerNeighbour is what a tree spends on its leaves for each result.
	callsPerNeighbour = 16
	// The number of shared pivots tells the data's dimension. By experiment, a
	// rejected item costs a walk its cube over this, in tests of the filter.
	cubePerTest = 48
	// costlyCall is the tests of the filter that a call may be worth.
	costlyCall = 200
)

// rejectCost returns the price of an item that a filter rejects, in tests of the
// filter. It is such that a scan takes over where it wins in calls, and also in time.
func (t *tree) rejectCost(neighbours int) float64 {
	n, k, shared := float64(t.sp.Len), float64(neighbours), float64(t.shared)
	if t.scanRadius < math.Inf(1) { // the walk would meet every item, unless a near duplicate saved it
		return n
	}
	// Of a admitted items, the k nearest lie beyond about k/a of the inner pivots.
	// A scan takes fewer calls if a is below this.
	admitted := shared + callsPerNeighbour*k + math.Sqrt(k*float64(t.inner))
	byTime := (1/k + shared*shared*shared) / cubePerTest
	return max(admitted/k, min(byTime, n/k/costlyCall))
}
