package kd

import (
	"iter"
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/kernel"
)

// Graph implements [bnb.Grapher]. In few dimensions the points of a leaf need
// much the same leaves, so each group of them walks the tree as one.
func (t *tree) Graph(k int) (tasks []iter.Seq2[int, []bnb.Hit]) {
	sp := t.space
	const maxDim, maxK, taskSize = 3, 37, 1024
	if t.norm != 2 || len(t.centre) > maxDim || k < 1 || k > maxK || k >= sp.Len {
		return nil
	}
	for i := range ceil.Div(sp.Len, taskSize) {
		tasks = append(tasks, func(yield func(int, []bnb.Hit) bool) {
			w := groupWalk{tree: t, k: k, best: make([]kernel.Lanes, (k+3+7)&^7)}
			for from := i * taskSize; from < i*taskSize+min(taskSize, sp.Len-i*taskSize); from += kernel.Group {
				t.fetch(from+kernel.Group, &w.items)
				w.shortlist(uint32(from), min(kernel.Group, sp.Len-from))
				for lane := range w.lanes {
					if item := t.item(uint32(from + lane)); w.settle(lane, item) && !yield(item, w.hits[:k]) {
						return
					}
				}
			}
		})
	}
	return tasks
}

// A groupWalk finds the least sums from each point of a group, itself included.
type groupWalk struct {
	*tree
	ruler
	k         int
	queries   []uint32
	lanes     int            // the queries that are not padding
	margin    float32        // a guess at what rounding adds to a small sum
	best      []kernel.Lanes // a key's tag counts the points of scanned
	limits    kernel.Lanes   // no key below these has been passed over
	scanned   []uint32       // the positions of some groups
	keys      []kernel.Lanes // a stack
	items     []int32
	distances []float64
	hits      []bnb.Hit
	home      int // the queries' leaf
}

func (w *groupWalk) shortlist(position uint32, lanes int) {
	w.space.From(w.item(position), func(p bnb.Probe) { w.aim(&w.frame, p.(bnb.PointProbe)) })
	w.queries, w.lanes, w.margin = w.row(position), lanes, 256*w.beyond(0)
	w.scanned, w.limits = w.scanned[:0], kernel.Lanes{}
	for lane := range lanes {
		w.limits[lane] = int32(infinity)
	}
	for i := range w.best {
		w.best[i] = w.limits
	}
	w.home = int(w.inner) + int(position)/w.leafSize()
	w.scan(w.home)
	w.visit(int(bnb.Root))
}

func (w *groupWalk) visit(n int) {
	if n >= int(w.inner) {
		if n != w.home {
			w.scan(n)
		}
		return
	}
	node, top := w.node(n), len(w.keys)
	children := w.cross(kernel.Boxes, node, 1, 0)
	w.keys = w.keys[:top+len(children)]
	var order [fanOut]int32 // the least key of each child, tagged with its place in children
	for i := range children {
		order[i] = slices.Min(children[i][:])&^(kernel.Tags-1) | int32(i)
	}
	slices.Sort(order[:len(children)])
	for _, key := range order[:len(children)] {
		child, below := &children[key%fanOut], int32(0)
		for lane, limit := range &w.limits {
			below |= child[lane] - limit
		}
		if below < 0 {
			w.visit(int(node[len(node)-1]) + int(child[0]%fanOut))
		}
	}
	w.keys = w.keys[:top]
}

func (w *groupWalk) cross(shape kernel.Shape, rows []uint32, groups, first int) []kernel.Lanes {
	w.keys = slices.Grow(w.keys, groups*kernel.Group)
	room := w.keys[len(w.keys):cap(w.keys)]
	return room[:kernel.Cross(shape, len(w.centre), w.queries, rows, groups, &w.limits, uint32(first), room)]
}

func (w *groupWalk) scan(leaf int) {
	first := len(w.scanned) * kernel.Group
	if first+w.leafSize() > kernel.Tags { // give the group up
		w.limits = kernel.Lanes{}
		return
	}
	for group := range int(w.groups) {
		w.scanned = append(w.scanned, uint32((leaf-int(w.inner))*w.leafSize()+group*kernel.Group))
	}
	kernel.Rank(w.best, w.cross(kernel.Points, w.leaf(leaf), int(w.groups), first))
	for lane, kth := range w.best[w.k][:w.lanes] {
		limit := math.Float32bits(ceiling(kth)*(1+1.0/64) + w.margin)
		w.limits[lane] = min(w.limits[lane], int32(limit&math.MaxInt32)&^(kernel.Tags-1))
	}
}

// ceiling returns the greatest sum that a short key can stand for.
func ceiling(key int32) float32 {
	return math.Float32frombits(min(uint32(key)|(kernel.Tags-1), infinity))
}

// settle measures one query's shortlist, if that holds every point whose sum is
// not beyond the k-th other's. Then the first k hits are its neighbours.
func (w *groupWalk) settle(lane, item int) bool {
	w.items = w.items[:0]
	w.space.From(item, func(p bnb.Probe) {
		w.aim(&w.frame, p.(bnb.PointProbe))
		last := int32(math.Float32bits(w.beyond(ceiling(w.best[w.k][lane])))) | (kernel.Tags - 1)
		if last >= min(w.limits[lane], w.best[len(w.best)-1][lane]) {
			return
		}
		items := w.items
		for i := 0; w.best[i][lane] <= last; i++ {
			tag := uint32(w.best[i][lane]) % kernel.Tags
			if other := w.item(w.scanned[tag/kernel.Group] + tag%kernel.Group); other != item {
				items = append(items, int32(other))
			}
		}
		w.items = items
		engine.Distances(p, w.items, resize(&w.distances, len(w.items)))
	})
	hits := resize(&w.hits, len(w.items))
	for i, other := range w.items { // they are nearly in order
		d, j := w.distances[i], i
		for ; j > 0 && (d < hits[j-1].Distance || d == hits[j-1].Distance && int(other) < hits[j-1].ID); j-- {
			hits[j] = hits[j-1]
		}
		hits[j].Distance, hits[j].ID = d, int(other)
	}
	return len(hits) > 0 && !math.IsInf(hits[len(hits)-1].Distance, 1) // a search will report an overflow
}
