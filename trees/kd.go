package trees

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
)

// KD is a k-d tree, for metrics with coordinates in up to about ten dimensions.
//
// It halves the points along the longest side of their cell. A node stands for
// four such levels, and keeps the bounding boxes of its 16 children:
//
//	d(q, x) ≥ d(q, box) for every x in the box.
type KD struct {
	// LeafSize is rounded up to a multiple of 16, and is at most 1024.
	// The default is 32 in up to four dimensions and 64 beyond.
	LeafSize int
}

// A kdTree numbers its inner nodes level by level from the root, and then its
// leaves. Both are groups for kernel.Near, whose tags are nodes and items.
type kdTree struct {
	frame
	groups, inner int32 // in a leaf; inner nodes
	boxes, leaves []uint32
}

const fanOut = kernel.Group

// Build implements [bnb.Builder].
func (b KD) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	points, ok := sp.Data.(bnb.Points)
	switch {
	case !ok:
		return nil, errors.New("a k-d tree needs a metric with coordinates, such as those of package vector")
	case b.LeafSize < 0 || b.LeafSize > 1024:
		return nil, fmt.Errorf("the leaf size is %d, but must be from 0 to 1024", b.LeafSize)
	case sp.Len == 0:
		return Linear{}.Build(sp)
	case b.LeafSize == 0 && points.Dim() <= 4:
		b.LeafSize = 32
	case b.LeafSize == 0:
		b.LeafSize = 64
	}
	t := &kdTree{frame: newFrame(points, sp.Len), groups: int32(ceilDiv(min(b.LeafSize, sp.Len), kernel.Group))}
	t.fill(points, sp.Len)
	return t, nil
}

// Blanks implements [bnb.Restorer].
func (KD) Blanks(*bnb.Space) []bnb.Flat { return []bnb.Flat{new(kdTree)} }

func (t *kdTree) Layout() (string, []any) {
	return "kd/1", []any{&t.centre, &t.scale, &t.norm, &t.groups, &t.inner, &t.boxes, &t.leaves}
}

func (t *kdTree) String() string {
	return fmt.Sprintf("k-d tree with leaves of %d", t.groups*kernel.Group)
}

func (t *kdTree) node(n int) []uint32 {
	size := fanOut * (2*len(t.centre) + 1)
	return t.boxes[n*size:][:size]
}

func (t *kdTree) leaf(n int) []uint32 {
	size := int(t.groups) * kernel.Group * (len(t.centre) + 1)
	return t.leaves[(n-int(t.inner))*size:][:size]
}

// A kdWalk is the state of one search.
type kdWalk struct {
	*kdTree
	ruler
	search *bnb.Search
	probe  bnb.PointProbe
	radius float64 // the search's, when it last set the limit
	limit  float32 // a greater sum rules out a point
	reach  float32 // or a box; less than limit in an approximate search
	keys   []kernel.Key
	best   []kernel.Key // the shortlist, while one is being drawn up
	spare  []kernel.Key
}

// maxShortlist is the largest k for which a sorted list of keys beats the engine's heap.
const maxShortlist = 200

func (t *kdTree) Expand(s *bnb.Search, n bnb.Node) {
	w := bnb.Scratch[kdWalk](s)
	if n == bnb.Root {
		if w.kdTree == nil {
			w.kdTree, w.keys = t, make([]kernel.Key, t.groups*kernel.Group+3)
		}
		w.search, w.probe = s, s.Probe().(bnb.PointProbe)
		w.aim(&t.frame, w.probe)
		w.radius, w.limit, w.reach = math.Inf(1), math.MaxFloat32, math.MaxFloat32
	}
	w.follow()
	if n != bnb.Root || s.K() > maxShortlist || !w.shortlist() {
		w.visit(int(n))
	}
}

// follow lowers the limit to the search's radius.
func (w *kdWalk) follow() {
	if radius := w.search.Radius(); radius < w.radius {
		w.radius, w.limit = radius, min(w.limit, w.sum(w.probe.Reach(radius)))
		w.reach = min(w.reach, w.limit)
	}
}

// shortlist finds the k least sums, and any that rounding may have put behind
// them, before it measures a single item. It reports whether they fit the list.
func (w *kdWalk) shortlist() bool {
	size := (w.search.K() + 3 + 7) &^ 7
	w.spare = slices.Grow(w.spare[:0], size)[:size]
	for i := range w.spare {
		w.spare[i] = kernel.NoKey
	}
	w.best = w.spare
	w.visit(int(bnb.Root))
	best := w.best
	if w.best = nil; best[size-1] <= bound(w.limit) {
		return false
	}
	for _, key := range best {
		if key > bound(w.limit) {
			break
		}
		w.search.Scan(int(uint32(key)))
	}
	return true
}

// bound returns the greatest key with a sum.
func bound(sum float32) kernel.Key { return kernel.Key(math.Float32bits(sum))<<32 | math.MaxUint32 }

func (w *kdWalk) visit(n int) {
	if n >= int(w.inner) {
		w.scan(w.leaf(n))
		return
	}
	var buffer [fanOut]kernel.Key
	children := buffer[:kernel.Near(w.term, kernel.Boxes, w.query, w.node(n), 1, w.reach, buffer[:])]
	for len(children) > 0 {
		nearest := children[0]
		for _, key := range children[1:] {
			nearest = min(nearest, key)
		}
		w.search.Stats().Nodes++
		w.visit(int(uint32(nearest)))
		kept, limit := 0, bound(w.reach)-nearest
		if bound(w.reach) < nearest {
			return
		}
		for _, key := range children {
			buffer[kept&(fanOut-1)] = key
			if key-nearest-1 < limit { // nearest < key ≤ the bound
				kept++
			}
		}
		children = buffer[:kept]
		if w.best == nil {
			for _, key := range children {
				w.search.Push(bnb.Node(uint32(key)), w.probe.Bound(w.gap(kernel.Sum(key))))
			}
			return
		}
	}
}

func (w *kdWalk) scan(leaf []uint32) {
	s, keys := w.search, w.keys
	n := kernel.Near(w.term, kernel.Points, w.query, leaf, int(w.groups), w.limit, keys)
	if w.best == nil {
		for _, key := range keys[:n] {
			if key <= bound(w.limit) {
				s.Scan(int(uint32(key)))
				w.follow()
			}
		}
		return
	}
	if s.Filtered() {
		n = len(slices.DeleteFunc(keys[:n], func(key kernel.Key) bool { return !s.Admits(int(uint32(key))) }))
	}
	if n == 0 {
		return
	}
	kernel.Merge(w.best, keys, n)
	if kth := w.best[s.K()-1]; kth != kernel.NoKey {
		w.limit = min(w.limit, w.beyond(kernel.Sum(kth)))
		w.reach = min(w.reach, w.limit)
		if s.Relax(1) < 1 {
			w.reach = min(w.reach, w.sum(w.probe.Reach(s.Relax(w.probe.Bound(w.gap(w.limit))))))
		}
	}
}

func ceilDiv(a, b int) int { return (a-1)/b + 1 }
