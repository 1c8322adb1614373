package sets

import (
	"slices"
	"sort"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
)

// disjoint is the node of the sets that share nothing with the query.
const disjoint = bnb.Root + 1

// A search is the working memory of a query.
type search struct {
	*inverted
	*engine.Search
	query  *probe
	rare   []int64 // the query's tokens that have lists, as the list's length<<32 | token
	common []int32 // and those that have bitmaps
	counter
}

// Expand finds the sets that share something with the query: through its rarest
// tokens if that is quick, or else by counting what every set shares.
func (x *inverted) Expand(public *bnb.Search, n bnb.Node) {
	s := (*engine.Search)(public)
	if n == disjoint {
		for item := 0; item < len(x.items) && s.Wants(item, 1); item++ {
			if !s.Seen(item) && s.Spend(1) {
				s.Offer(item, 1)
			}
		}
		return
	}
	// The radius stays wide until k sets have passed the query's filter.
	if s.Radius() >= 1 && s.ScanIfSparse(20) {
		return
	}
	w := engine.Scratch[search](s)
	w.inverted, w.Search, w.query = x, s, s.Probe().(*probe)
	s.Push(disjoint, 1)
	if w.query.size == 0 {
		for rank := 0; rank < w.query.end && w.sizes[rank] == 0; rank++ {
			w.offer(rank, 0)
		}
		return
	}
	w.rare, w.common = w.rare[:0], w.common[:0]
	for _, token := range w.query.tokens {
		if n := len(w.list(token)); n > 0 {
			w.rare = append(w.rare, int64(n)<<32|int64(token))
		} else {
			w.common = append(w.common, token)
		}
	}
	if !w.walk() {
		w.count()
	}
}

func (w *search) offer(rank, shared int) {
	d := jaccard(shared, w.query.size, int(w.sizes[rank]))
	if rank >= w.query.end || d > w.Radius() {
		return
	}
	if item := int(w.items[rank]); w.Wants(item, d) && !w.Seen(item) && w.Spend(1) {
		w.Offer(item, d)
	}
}

// window returns the ranks whose sizes allow them to be within the radius.
// The size that could be nearest begins at best.
func (w *search) window() (from, best, to int) {
	q, sizes, radius := w.query, w.sizes[:w.query.end], w.Radius()
	beyond := func(rank int) bool { return q.bound(len(q.tokens), int(sizes[rank])) > radius }
	best, _ = slices.BinarySearch(sizes, int32(len(q.tokens)))
	from = sort.Search(best, func(rank int) bool { return !beyond(rank) })
	return from, best, best + sort.Search(len(sizes)-best, func(i int) bool { return beyond(best + i) })
}

// Costs are roughly in nanoseconds.
const (
	wordCost, bitmapCost = 3, 0.2  // to count: for each word of counters, and more for each bitmap
	rankCost             = 3       // and for each rank in a list
	setCost, elementCost = 40, 0.3 // to measure one set
	gamble               = 0.125   // the share of a count to spend in the hope that the radius shrinks
)

// walk is a prefix filter. It measures the sets in the shortest lists, and reports
// whether no other is wanted. A set that is in none of the lists so far shares at
// most the n remaining tokens, so its distance is at least 1 - n/|query|.
func (w *search) walk() (done bool) {
	q := w.query
	slices.Sort(w.rare)
	total := int64(0)
	for i, key := range w.rare { // lengths become their running total
		total += key >> 32
		w.rare[i] = total<<32 | int64(int32(key))
	}
	from, _, to := w.window()
	counting := float64(to-from)/64*(wordCost+bitmapCost*float64(len(w.common))) + rankCost*float64(total)
	affordable := counting / (setCost + elementCost*float64(q.size)) // sets that can be measured in that time

	needed, walked := 1, int64(0) // tokens that a result must share, and ranks in the lists so far
	for i := 0; ; i++ {
		for needed <= len(q.tokens) && q.bound(needed, needed) > w.Radius() {
			needed++
		}
		last := len(q.tokens) - needed // the last list that can hold a new result
		if i > last || i == len(w.rare) {
			return i > last
		}
		finishes := last < len(w.rare) && float64(w.rare[last]>>32-walked) < affordable
		walked = w.rare[i] >> 32
		hopeful := w.K() < len(w.items) && float64(walked) <= gamble*affordable
		if !finishes && !hopeful {
			return false
		}
		for _, rank := range between(w.list(int32(w.rare[i])), from, to) {
			if item := int(w.items[rank]); q.bound(len(q.tokens)-i, int(w.sizes[rank])) <= w.Radius() && !w.Seen(item) {
				w.Scan(item)
			}
		}
	}
}

// between returns the part of a list from one rank up to another.
func between(list []int32, from, to int) []int32 {
	start, _ := slices.BinarySearch(list, int32(from))
	end, _ := slices.BinarySearch(list, int32(to))
	return list[start:end]
}
