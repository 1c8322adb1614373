package kd

import "github.com/nearby-go/nearby/internal/kernel"

// maxDescentPlaces leaves one place of the kernel's list free, to show that no tie was left out.
const maxDescentPlaces = kernel.Group - 1

// maxExactDim is the dimension up to which an exact descent is faster than an approximate walk.
const maxExactDim = 4

// newDescent returns the kernel's walk, which has no query unless the tree suits it.
func (w *searcher) newDescent() kernel.Descent {
	if w.wide() || w.groups != kernel.LeafGroups {
		return kernel.Descent{}
	}
	return kernel.Descent{
		Term:     w.Term,
		Query:    w.Point32,
		Boxes:    w.boxes,
		Leaves:   w.leaves,
		Inner:    int(w.inner),
		Nodes:    len(w.least),
		Prefetch: len(w.leaves) > cachedWords,
	}
}

// descend is [searcher.walkSorted] in one kernel, in under half the instructions. It
// reports whether it could: the kernel keeps a short list, and asks no filter.
func (w *searcher) descend() (keys []kernel.Key, complete, ok bool) {
	d := &w.descent
	if d.Query == nil || w.places > maxDescentPlaces || w.asksFilter() || w.dim() > maxExactDim && w.search.Relax(1) < 1 {
		return nil, false, false
	}
	d.Places = w.places
	d.Linear, d.Root, d.Constant = w.beyondTerms()
	d.Start(kernel.Sum(w.pointLimit))
	w.visits += int64(d.Run() - 1) // the engine has counted the root
	for d.Running() && !w.search.Stopped() {
		w.visits += int64(d.Run())
	}
	w.lowerLimits(kernel.NewKey(d.Limit(), 0))
	n := d.Keys(&w.found)
	return w.found[:n], n < kernel.Group, !d.Abandoned()
}
