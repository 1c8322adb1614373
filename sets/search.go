package sets

import (
	"math/bits"
	"slices"
	"sort"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/kernel"
)

// disjoint is the node of the items that are at least 1 away, as those are that share nothing with the query.
const disjoint = bnb.Root + 1

// rejectCost is what either index pays to pass over an item that a filter
// rejects, in calls of the filter: the item's score is worked out first.
const rejectCost = 20

// A search is the working memory of a query under [Jaccard].
type search struct {
	*inverted
	*engine.Search
	query   *probe
	rare    []rareToken // the query's tokens that have lists
	common  []int32     // and those that have bitmaps
	addends [][]uint64  // the latter's bitmaps
	counters

	share, shareRadius float64 // see enough; its division is redone only when the radius changes
}

// A rareToken is a token in the low half, and the length of its list in the high half, by which they sort.
type rareToken int64

func (r rareToken) token() int32  { return int32(r) }
func (r rareToken) length() int64 { return int64(r >> 32) }

// Expand finds the sets that share something with the query: through its rarest
// tokens if that is quick, or else by counting what every set shares.
func (x *inverted) Expand(public *bnb.Search, n bnb.Node) {
	s := (*engine.Search)(public)
	if n == disjoint {
		x.offerDisjoint(s)
		return
	}
	// The radius stays wide until k sets have passed the query's filter.
	if s.Radius() >= 1 && s.ScanIfSparse(rejectCost) {
		return
	}
	w := engine.Scratch[search](s)
	w.inverted = x
	w.Search = s
	w.query = s.Probe().(*probe)
	s.Push(disjoint, 1)
	if w.query.size == 0 {
		w.offerEmpty()
		return
	}
	w.divideTokens()
	if !w.walk() {
		w.count()
	}
}

func (x *inverted) offerDisjoint(s *engine.Search) {
	for item := 0; item < len(x.items) && s.Wants(item, 1); item++ {
		if !s.Seen(item) && s.Spend(1) {
			s.Offer(item, 1)
		}
	}
}

// offerEmpty serves an empty query.
func (w *search) offerEmpty() {
	for rank := 0; rank < w.query.end && w.sizes[rank] == 0; rank++ {
		if !w.offer(rank, 0, 0) {
			return
		}
	}
}

// offer offers a set of some size that shares so many elements with the query, and reports whether it was near enough.
func (w *search) offer(rank, size, shared int) (wanted bool) {
	item := int(w.items[rank])
	d := jaccard(shared, w.query.size, size)
	if !w.Wants(item, d) {
		return false
	}
	if !w.Seen(item) && w.Spend(1) {
		w.Offer(item, d)
	}
	return true
}

// prefetchedRanks are fetched at the start of each list, while the query's other tokens are looked up.
const prefetchedRanks = 128

// divideTokens sorts the query's tokens into rare ones, rarest first, and common ones.
func (w *search) divideTokens() {
	w.rare = w.rare[:0]
	w.common = w.common[:0]
	for _, token := range w.query.tokens {
		if list := w.list(token); len(list) > 0 {
			w.rare = append(w.rare, rareToken(len(list))<<32|rareToken(token))
			kernel.Prefetch(list[:min(len(list), prefetchedRanks)])
		} else {
			w.common = append(w.common, token)
		}
	}
	slices.Sort(w.rare)
}

// A window is the classes whose sizes allow them to be within the radius.
type window struct {
	smaller, larger []class // than the size that could be nearest, which counts as larger
	from, to        int     // their ranks, without those that a join leaves out
}

func (w *search) window() window {
	q := w.query
	best := sort.Search(len(w.classes), func(i int) bool { return w.classes[i].size >= len(q.tokens) })
	smaller, larger := w.classes[:best], w.classes[best:]
	first := sort.Search(len(smaller), func(i int) bool { return w.fits(smaller[i]) })
	end := best + sort.Search(len(larger), func(i int) bool { return !w.fits(larger[i]) })
	if first == end {
		return window{}
	}
	return window{
		smaller: w.classes[first:best], larger: w.classes[best:end],
		from: min(w.classes[first].from, q.end), to: min(w.classes[end-1].to, q.end),
	}
}

// fits reports whether a class's size allows it to be within the radius.
func (w *search) fits(c class) bool { return w.query.bound(len(w.query.tokens), c.size) <= w.Radius() }

// The costs that choose between walk and count, roughly in nanoseconds.
// BenchmarkJaccard has queries on either side.
const (
	wordCost    = 3   // to clear and read a word of counters
	bitmapCost  = 0.2 // to add a word of a bitmap
	rankCost    = 3   // to count a rank in a list
	setCost     = 40  // to fetch a set from memory
	elementCost = 0.3 // to look up one of its elements

	// gamble is the share of a count's cost that a walk may spend in the hope that the radius shrinks.
	gamble = 0.04
)

// walk is a prefix filter. It measures the sets in the shortest lists, and reports
// whether no other is wanted. A set that is in none of the lists so far shares at
// most the n remaining tokens, so its distance is at least 1 - n/|query|.
func (w *search) walk() (done bool) {
	q := w.query
	in := w.window()
	ahead := int64(0) // ranks in the lists from the next to the last
	for _, r := range w.rare {
		ahead += r.length()
	}
	countCost := float64(in.to-in.from)/64*(wordCost+bitmapCost*float64(len(w.common))) + rankCost*float64(ahead)
	affordable := countCost / (setCost + elementCost*float64(q.size)) // sets that can be measured in that time

	last := len(q.tokens) - 1 // the last list that can hold a new result
	walked := int64(0)        // ranks
	for i := 0; !w.Stopped(); i++ {
		for last >= i && q.bound(len(q.tokens)-last, len(q.tokens)-last) > w.Radius() {
			if last < len(w.rare) {
				ahead -= w.rare[last].length()
			}
			last--
		}
		if i > last || i == len(w.rare) {
			return i > last
		}
		walked += w.rare[i].length()
		finishes := last < len(w.rare) && float64(ahead) < affordable
		hopeful := w.K() < len(w.items) && float64(walked) <= gamble*affordable
		if !finishes && !hopeful {
			return false
		}
		ahead -= w.rare[i].length()
		w.scanList(between(w.list(w.rare[i].token()), in.from, in.to), len(q.tokens)-i)
	}
	return true
}

// scanList scans the new sets of a list, which share at most so many elements with the query.
func (w *search) scanList(ranks []int32, most int) {
	for _, rank := range ranks {
		if item := int(w.items[rank]); w.query.bound(most, int(w.sizes[rank])) <= w.Radius() && !w.Seen(item) {
			w.Scan(item)
		}
	}
}

// between returns the part of a list from one rank up to another.
func between(list []int32, from, to int) []int32 {
	return list[below(list, from):below(list, to)]
}

// below returns how many ranks of a list are less than one. It is a binary search with no branch to mispredict.
func below(list []int32, rank int) int {
	if len(list) == 0 || int(list[0]) >= rank {
		return 0
	}
	last := 0 // that is known to be less
	for n := len(list); n > 1; n -= n / 2 {
		less := (int(list[last+n/2]) - rank) >> (bits.UintSize - 1) // all ones, or none
		last += n / 2 & less
	}
	return last + 1
}
