package kd

import "github.com/nearby-go/nearby/internal/kernel"

// A walk takes one query, depth first, to all the points within a limit. Its
// owner says what becomes of those, and may lower the limits as it goes.
type walk struct {
	*tree
	ruler

	keep  func(keys []kernel.Key) // takes those of one leaf, which lie at the start of Keys
	poll  func()                  // is called now and then, and may set stopped
	wants func(node int) bool     // if not nil, a further test for each node

	from         uint32 // it skips the groups before this position
	nearestFirst bool   // among the children of a node, which pays if the limits shrink

	pointLimit kernel.Key
	boxLimit   kernel.Key // lower than pointLimit only in an approximate search
	stopped    bool
	visits     int64
}

const (
	// pollVisits is the number of visits between two polls, which then cost nothing.
	pollVisits = 16
	// cachedWords is the size of the leaves up to which fetching one ahead costs
	// more than it saves: 8 MB, a core's usual share of the last cache.
	cachedWords = 1 << 21
)

func newWalk(t *tree) walk { return walk{tree: t, ruler: newRuler(t, t.wide())} }

// run walks the tree from its root.
func (w *walk) run() {
	w.stopped = false
	w.visit(0)
}

// visit takes an inner node.
func (w *walk) visit(node int) {
	var children [fanOut]kernel.Key
	n := w.nearChildren(node, &children)
	for i, key := range children[:n] {
		if !w.within(key, w.boxLimit) || w.stopped {
			return
		}
		child := int(w.tag(key))
		if w.wants != nil && !w.wants(child) {
			continue
		}
		w.visits++
		if w.visits%pollVisits == 0 {
			w.poll()
		}
		if !w.isLeaf(child) {
			w.visit(child)
			continue
		}
		if len(w.leaves) > cachedWords && i+1 < n && w.within(children[i+1], w.boxLimit) {
			kernel.Prefetch(w.row(w.start(int(w.tag(children[i+1]))))[:w.leafWords()])
		}

		start, groups := w.start(child), int(w.groups)
		if start < w.from {
			groups -= int((w.from - start) / kernel.Group)
			start = w.from
		}
		if groups <= 0 || w.stopped {
			continue
		}
		if found := w.Near(kernel.Points, w.row(start), groups, w.pointLimit, start); found > 0 {
			w.keep(w.Keys[:found])
		}
	}
}

// nearChildren writes the keys of a node's children, and counts them. It may leave out those beyond the limit.
func (w *walk) nearChildren(node int, children *[fanOut]kernel.Key) int {
	boxes, first := w.children(node)
	n := w.Near(kernel.Boxes, boxes, 1, w.boxLimit, first)
	switch {
	case n <= 1:
		children[0] = w.Keys[0]
	case w.nearestFirst:
		fillWithNoKey(children[:])
		kernel.Merge(children[:], w.Keys, n)
	default:
		copy(children[:], w.Keys[:n])
	}
	return n
}

// setLimits sets both limits.
func (w *walk) setLimits(limit kernel.Key) {
	w.pointLimit = limit
	w.boxLimit = limit
}

// lowerLimits lowers both limits, unless they are lower already.
func (w *walk) lowerLimits(limit kernel.Key) {
	w.pointLimit = min(w.pointLimit, limit)
	w.boxLimit = min(w.boxLimit, limit)
}

// fillWithNoKey empties a list whose length is a multiple of kernel.MergeBlock.
func fillWithNoKey(keys []kernel.Key) {
	const none = kernel.NoKey
	for ; len(keys) > 0; keys = keys[kernel.MergeBlock:] {
		*(*[kernel.MergeBlock]kernel.Key)(keys) = [...]kernel.Key{none, none, none, none, none, none, none, none}
	}
}
