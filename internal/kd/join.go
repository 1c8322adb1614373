package kd

import (
	"iter"
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/kernel"
)

// Join implements [bnb.Joiner]. Each point looks only at those that lie after it
// in the leaves, so a pair is met once, and in memory that was just read.
func (t *tree) Join(radius float64) (tasks []iter.Seq[bnb.Pair]) {
	const taskSize = 512
	if math.IsInf(radius, 1) {
		return nil
	}
	span := int64(t.leafSize())
	for span*fanOut < int64(t.space.Len) {
		span *= fanOut
	}
	for from := 0; from < t.space.Len; from += min(taskSize, t.space.Len-from) {
		tasks = append(tasks, func(yield func(bnb.Pair) bool) {
			w := pairWalk{tree: t, span: span, radius: radius, yield: yield, keys: make([]kernel.Key, t.leafSize())}
			start := w.start // allocates
			for i := 0; i < min(taskSize, t.space.Len-from) && w.yield != nil; i++ {
				if w.position = from + i; i%kernel.Group == 0 {
					t.fetch(w.position+kernel.Group, &w.items)
				}
				t.space.From(t.item(uint32(w.position)), start)
			}
		})
	}
	return tasks
}

// A pairWalk finds the pairs of one point after another.
type pairWalk struct {
	*tree
	ruler
	span      int64 // the positions under each child of the root
	radius    float64
	yield     func(bnb.Pair) bool // nil once it has asked to stop
	position  int
	probe     bnb.PointProbe
	limit     float32
	keys      []kernel.Key
	items     []int32
	distances []float64
}

func (w *pairWalk) start(p bnb.Probe) {
	w.probe = p.(bnb.PointProbe)
	w.aim(&w.frame, w.probe)
	w.limit = w.sum(w.probe.Reach(w.radius))
	w.visit(int(bnb.Root), 0, w.span)
}

// visit takes a node whose points start at a position, with span in each child.
func (w *pairWalk) visit(n int, start, span int64) {
	var children [fanOut]kernel.Key
	node := w.node(n)
	for _, key := range children[:kernel.Near(w.term, kernel.Boxes, w.query, node, 1, w.limit, 0, children[:])] {
		child, from := int(node[len(node)-1]+uint32(key)), start+int64(uint32(key))*span
		switch {
		case from+span <= int64(w.position)+1 || w.yield == nil:
		case child < int(w.inner):
			w.visit(child, from, span/fanOut)
		default:
			w.scan(uint32(from))
		}
	}
}

func (w *pairWalk) scan(leaf uint32) {
	first := max(leaf, uint32(w.position)&^(kernel.Group-1))
	groups := int(w.groups) - int(first-leaf)/kernel.Group
	w.items = w.items[:0]
	for _, key := range w.keys[:kernel.Near(w.term, kernel.Points, w.query, w.row(first), groups, w.limit, first, w.keys)] {
		if uint32(key) > uint32(w.position) {
			w.items = append(w.items, int32(w.item(uint32(key))))
		}
	}
	if len(w.items) == 0 {
		return
	}
	a, distances := w.item(uint32(w.position)), resize(&w.distances, len(w.items))
	engine.Distances(w.probe, w.items, distances)
	for i, b := range w.items {
		if d := distances[i]; d <= w.radius && !w.yield(bnb.Pair{A: min(a, int(b)), B: max(a, int(b)), Distance: d}) {
			w.yield = nil
			return
		}
	}
}
