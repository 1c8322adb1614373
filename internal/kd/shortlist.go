package kd

import (
	"slices"

	"github.com/nearby-go/nearby/internal/kernel"
)

// A shortlist is the least keys that a walk has met. With it, a search for the k
// nearest measures nothing until the end, and then only those k items and any
// that rounding may have put behind them.
//
// A short one is kept in order. A long one piles up, and is cut back now and then.
type shortlist struct {
	best   []kernel.Key
	places int // how many must be the least: k, and perhaps some more for dead items
	cutAt  int // the length at which a long list is next cut
	ties   int // counts the keys that were within the limit, but had no place

	descent kernel.Descent
	found   [kernel.Group]kernel.Key // that it has found
}

const (
	// maxSorted is the largest k for which keeping the list in order pays; see BenchmarkNearest.
	maxSorted = 256
	// minSorted is the length of the list that kernel.Merge keeps in registers.
	minSorted = 16
	// tiePlaces is the least room for keys that rounding leaves in doubt. It seldom fills but by true ties.
	tiePlaces = 3
	// maxTies is more than the ties that even a grid has. Beyond it, a walk stops:
	// the sums cannot tell the points apart.
	maxTies = 256
)

// byShortlist tries to answer the query with a shortlist, and reports whether it did.
// If not, it has measured nothing, and left limits that still hold.
func (w *searcher) byShortlist() bool {
	k := w.search.K()
	w.keep = w.onShortlist
	if k > maxSorted {
		return w.tryLong(k)
	}
	// At most a twelfth of the items are dead, so twice their share of spare
	// places is cheaper than asking about each point.
	if w.search.Filtered() && !w.search.HasWhere() && w.trySorted(k+2+k/6) {
		return true
	}
	return w.trySorted(k)
}

// trySorted draws up a list with so many places, and measures it if it holds all that is needed.
func (w *searcher) trySorted(places int) bool {
	w.places = places
	before := w.pointLimit
	keys, complete, ok := w.descend()
	if !ok {
		keys, complete = w.walkSorted()
	}
	if k := w.search.K(); places > k {
		if len(keys) >= places { // the limit came from the last place, so k live items must be no farther than that
			last := keys[places-1]
			keys = w.admitted(keys)
			complete = complete && len(keys) >= k && keys[k-1] <= last
		}
		w.pointLimit = before
	}
	return w.finish(keys, complete)
}

// walkSorted returns the least keys within the limit, and whether there are no others.
func (w *searcher) walkSorted() (keys []kernel.Key, complete bool) {
	size := max((w.places+tiePlaces+kernel.MergeBlock-1)&^(kernel.MergeBlock-1), minSorted)
	w.best = slices.Grow(w.best[:0], size)[:size]
	fillWithNoKey(w.best)
	w.ties = 0
	w.run()
	n := 0
	for n < size && w.within(w.best[n], w.pointLimit) {
		n++
	}
	return w.best[:n], n < size && !w.stopped
}

// tryLong is trySorted for a long list.
func (w *searcher) tryLong(k int) bool {
	w.best = w.best[:0]
	w.places = k
	w.cutAt = k
	w.run()
	if len(w.best) > k && !w.stopped {
		w.cut()
	}
	return w.finish(w.best, !w.stopped)
}

// finish measures a list that is complete, and otherwise readies the limits for another try.
func (w *searcher) finish(keys []kernel.Key, complete bool) bool {
	if complete {
		w.measure(keys)
	} else {
		w.boxLimit = w.pointLimit
	}
	return complete
}

// asksFilter reports whether a point must be admitted before it takes a place.
func (w *searcher) asksFilter() bool { return w.search.Filtered() && w.places == w.search.K() }

// shortlistKeys adds the keys of a leaf to the list.
func (w *searcher) shortlistKeys(keys []kernel.Key) {
	if w.asksFilter() {
		keys = w.admitted(keys)
	}
	switch {
	case len(keys) == 0:
	case w.search.K() > maxSorted:
		w.best = append(w.best, keys...)
		if len(w.best) >= w.cutAt {
			w.cut()
		}
	default:
		if w.within(w.best[len(w.best)-1], w.pointLimit) {
			w.ties += len(keys)
			w.stopped = w.ties > maxTies
		}
		kernel.Merge(w.best, w.Keys, len(keys))
		w.followPlace(w.best[w.places-1])
	}
}

// cut takes the limits from a long list, and drops what is beyond them. It is due
// again when the list has grown by half: more often would cost more than the tighter limits save.
func (w *searcher) cut() {
	kernel.Select(w.best, w.places-1)
	w.followPlace(w.best[w.places-1])
	rest := slices.DeleteFunc(w.best[w.places:], func(key kernel.Key) bool { return !w.within(key, w.pointLimit) })
	w.best = w.best[:w.places+len(rest)]
	w.cutAt = len(w.best) + w.places/2
	w.ties = len(rest)
	w.stopped = w.ties > maxTies
}

// followPlace lowers the limits to the key in the last place.
func (w *searcher) followPlace(last kernel.Key) {
	if last == kernel.NoKey {
		return
	}
	w.lowerLimits(w.beyond(last))
	if s := w.search; s.Relax(1) < 1 {
		radius := s.Relax(w.probe.Bound(w.gap(w.pointLimit)))
		w.boxLimit = min(w.boxLimit, w.limit(w.probe.Reach(radius)))
	}
}
