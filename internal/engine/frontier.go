package engine

import (
	"cmp"
	"math"
	"slices"
)

type entry struct {
	bound  float64
	node   Node
	search int32
}

// The frontier holds the nodes that wait to be expanded: a stack for depth-first
// search, a min-heap for best-first. Pushing only appends; pop puts the new
// entries in their places.
type frontier struct {
	entries []entry
	placed  int
	stack   bool
	ordered bool
}

func (f *frontier) reset(goal *Goal) {
	f.entries, f.placed = f.entries[:0], 0
	// A fixed radius prunes the same nodes in any order, and a plain stack is cheapest.
	f.stack = goal.DepthFirst || goal.K == math.MaxInt
	f.ordered = goal.K < math.MaxInt || goal.Budget < math.MaxInt64
}

// pop removes the next node that is within the radius.
func (f *frontier) pop(radius float64) (entry, bool) {
	if f.stack {
		return f.popStack(radius)
	}
	return f.popHeap(radius)
}

func (f *frontier) popStack(radius float64) (entry, bool) {
	all := f.entries
	if fresh := all[f.placed:]; f.ordered && len(fresh) > 1 { // they are to leave nearest first
		slices.SortFunc(fresh, func(a, b entry) int { return cmp.Compare(b.bound, a.bound) })
	}
	for ; len(all) > 0; all = all[:len(all)-1] {
		if top := len(all) - 1; all[top].bound <= radius {
			f.entries, f.placed = all[:top], top
			return all[top], true
		}
	}
	return entry{}, false
}

func (f *frontier) popHeap(radius float64) (entry, bool) {
	heap := f.entries
	for next := f.placed; next < len(heap); next++ {
		e, i := heap[next], next
		for ; i > 0 && e.bound <= heap[(i-1)/2].bound; i = (i - 1) / 2 { // a tie goes to the deeper node
			heap[i] = heap[(i-1)/2]
		}
		heap[i] = e
	}
	if len(heap) == 0 || heap[0].bound > radius {
		return entry{}, false
	}
	best, n := heap[0], len(heap)-1
	i := 0
	for child := 1; child < n; i, child = child, 2*child+1 {
		if child+1 < n && heap[child+1].bound < heap[child].bound {
			child++
		}
		if heap[n].bound <= heap[child].bound {
			break
		}
		heap[i] = heap[child]
	}
	heap[i] = heap[n]
	f.entries, f.placed = heap[:n], n
	return best, true
}
