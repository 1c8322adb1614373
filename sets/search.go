package sets

import (
	"slices"
	"sort"

	"github.com/nearby-go/nearby/bnb"
)

// disjoint is the node of the sets that share nothing with the query.
const disjoint = bnb.Root + 1

// A search is the working memory of a query.
type search struct {
	*inverted
	*bnb.Search
	query  *probe
	rare   []int64 // the query's tokens that have lists, each below the list's length
	common []int32 // and those that have bitmaps
	counter
}

// Expand finds the sets that share something with the query: through its rarest
// tokens if that is quick, or else by counting what every set shares.
func (x *inverted) Expand(s *bnb.Search, n bnb.Node) {
	if n == disjoint {
		for item := 0; item < len(x.items) && s.Wants(item, 1); item++ {
			if !s.Seen(item) {
				s.Offer(item, 1)
			}
		}
		return
	}
	w := bnb.Scratch[search](s)
	w.inverted, w.Search, w.query = x, s, s.Probe().(*probe)
	w.rare, w.common = w.rare[:0], w.common[:0]
	for _, token := range w.query.tokens {
		if n := len(x.list(token)); n > 0 {
			w.rare = append(w.rare, int64(n)<<32|int64(token))
		} else {
			w.common = append(w.common, token)
		}
	}
	if w.query.size == 0 {
		for rank := 0; rank < len(x.items) && x.sizes[rank] == 0; rank++ {
			w.offer(rank, 0)
		}
	} else if !w.walk() {
		w.count()
	}
	s.Push(disjoint, 1)
}

func (w *search) offer(rank, shared int) {
	d := jaccard(shared, w.query.size, int(w.sizes[rank]))
	if d > w.Radius() {
		return
	}
	if item := int(w.items[rank]); !w.Seen(item) {
		w.Offer(item, d)
	}
}

// window returns the ranks whose sizes could be within the radius of the query
// while they share at most so many elements, and among them the best size's first.
func (w *search) window(shared int) (from, best, to int) {
	beyond := func(rank int) bool {
		size := int(w.sizes[rank])
		return jaccard(min(shared, size), w.query.size, size) > w.Radius()
	}
	best, _ = slices.BinarySearch(w.sizes, int32(shared))
	from = sort.Search(best, func(rank int) bool { return !beyond(rank) })
	return from, best, best + sort.Search(len(w.sizes)-best, func(i int) bool { return beyond(best + i) })
}

// Costs are roughly in nanoseconds.
var (
	WordCost, BitmapCost, RankCost = 3.0, 0.2, 3.0 // to count: for each word of a bitmap, each bitmap's word, each rank in a list
	SetCost, ElementCost           = 40.0, 0.3     // to measure a set
	Gamble                         = 0.125         // the share of a count to spend in the hope that the radius shrinks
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
	from, _, to := w.window(len(q.tokens))
	counting := float64(to-from)/64*(WordCost+BitmapCost*float64(len(w.common))) + RankCost*float64(total)
	affordable := counting / (SetCost + ElementCost*float64(q.size))

	enough, walked := len(q.tokens), int64(0) // lists to walk, and ranks in those done
	for i := 0; ; i++ {
		for enough > 0 && jaccard(len(q.tokens)-enough+1, q.size, len(q.tokens)-enough+1) > w.Radius() {
			enough--
		}
		if i >= enough || i == len(w.rare) {
			return i >= enough
		}
		finishes := enough <= len(w.rare) && float64(w.rare[enough-1]>>32-walked) < affordable
		walked = w.rare[i] >> 32
		if !finishes && (w.K() >= len(w.items) || float64(walked) > Gamble*affordable) {
			return false
		}
		for _, rank := range between(w.list(int32(w.rare[i])), from, to) {
			size := int(w.sizes[rank])
			if item := int(w.items[rank]); jaccard(min(len(q.tokens)-i, size), q.size, size) <= w.Radius() && !w.Seen(item) {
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
