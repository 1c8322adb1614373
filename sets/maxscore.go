package sets

import (
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A cosineSearch is the working memory of a query under [Cosine].
//
// It reads the lists of only some of the query's terms, as MaxScore does. With
// both vectors scaled to length 1, the unread terms add at most their own length to a
// cosine (Cauchy and Schwarz). So an item is within r only if
//
//	its sum over the read terms ≥ 1 - r - the length of the unread terms.
type cosineSearch struct {
	*postings
	*engine.Search
	query  *cosineProbe
	terms  []term    // those with the most weight for each posting come first
	unread []float64 // unread[i] bounds what terms[i:] and rounding add to a sum
	costs  []int     // costs[i] is the number of postings in terms[:i]
	keys   []uint64
	found  []candidate
	adder
}

// runnersUp is the node of the candidates that have waited for the budget's second half.
const runnersUp = disjoint + 1

const (
	unreadShare   = 0.7  // of the similarity needed, that the unread terms may add
	seedShare     = 16   // a first guess at the radius reads one posting in so many
	seedFactor    = 2    // and measures so many times k items
	seedCost      = 1000 // postings for each of k, from which that pays
	budgetPosting = 256  // postings read for each distance of a budget
	// cosineRejectCost is the cost of passing over an item, in calls of a filter.
	cosineRejectCost = 20
	// scanShare is the k, as one item in so many, from which sums spare too few distances.
	scanShare = 4
)

// Expand finds the vectors at less than 1 from the query, and leaves the others for later.
func (x *postings) Expand(public *bnb.Search, n bnb.Node) {
	s := (*engine.Search)(public)
	w := engine.Scratch[cosineSearch](s)
	switch n {
	case disjoint:
		w.scanRest()
		return
	case runnersUp:
		w.measure(w.found, w.unread[0])
		return
	}
	w.postings = x
	w.Search = s
	w.query = s.Probe().(*cosineProbe)
	if s.Radius() >= 1 && w.scanAll() {
		return
	}
	if w.query.square == 0 {
		w.scanZeros()
	} else if !w.search() {
		return
	}
	s.Push(disjoint, 1)
}

// scanAll scans every item if the query wants so many, or admits so few, that this is quickest.
func (w *cosineSearch) scanAll() bool {
	n := w.space.Len
	if w.K() > n/scanShare && w.Radius() > 1 && w.Budget() >= int64(n) {
		w.ScanEvery()
		return true
	}
	return w.ScanIfSparse(cosineRejectCost)
}

func (w *cosineSearch) scanZeros() {
	for _, item := range w.zeros {
		if int(item) >= w.query.end || !w.Wants(int(item), 0) {
			return
		}
		w.scanOnce(int(item))
	}
}

// scanRest scans the vectors whose cosine is not positive. Most are at exactly 1, where the lowest ids win.
func (w *cosineSearch) scanRest() {
	for item := 0; item < w.query.end && w.Wants(item, 1); item++ {
		w.scanOnce(item)
	}
}

func (w *cosineSearch) scanOnce(item int) {
	if !w.Seen(item) {
		w.Scan(item)
	}
}

// search finds the results that have a positive cosine. It reports false if the budget did not cover that.
func (w *cosineSearch) search() bool {
	w.plan()
	needed := w.costs[w.needed()]
	if budget := w.Budget(); budget < int64(w.space.Len) {
		w.shortlist(int(budget), w.affordable(int64(budgetPosting)*budget))
		half := (len(w.found) + 1) / 2 // the index may have other parts
		w.measure(w.found[:half], w.unread[0])
		w.found = w.found[half:]
		w.Push(runnersUp, 0)
		w.MarkInexact()
		return false
	}
	if k := w.K(); k < needed/seedCost {
		w.shortlist(seedFactor*k, w.affordable(int64(needed/seedShare)))
		w.measure(w.found, w.unread[0])
	}
	w.sweep()
	return true
}

// plan puts the query's terms in order.
func (w *cosineSearch) plan() {
	q := w.query
	scale := 1 / math.Sqrt(q.square)
	w.keys = w.keys[:0]
	for _, token := range q.tokens {
		if weight := float64(q.weights[token]) * scale; weight != 0 {
			price := float32(float64(len(w.list(token))) / (weight * weight))
			w.keys = append(w.keys, uint64(math.Float32bits(price))<<32|uint64(token))
		}
	}
	slices.Sort(w.keys)

	w.terms = w.terms[:0]
	w.costs = append(w.costs[:0], 0)
	for i, key := range w.keys {
		token := int32(key)
		t := term{weight: float32(float64(q.weights[token]) * scale), list: w.list(token)}
		w.terms = append(w.terms, t)
		w.costs = append(w.costs, w.costs[i]+len(t.list))
	}

	// The products' sizes add up to at most 1. Each is rounded thrice, and each addition rounds once.
	rounding := float64(len(w.terms)+8) * 0x1p-23
	w.unread = slices.Grow(w.unread[:0], len(w.terms)+1)[:len(w.terms)+1]
	w.unread[len(w.terms)] = rounding
	square := 0.0
	for i, t := range slices.Backward(w.terms) {
		square += float64(t.weight) * float64(t.weight)
		w.unread[i] = math.Sqrt(square) + rounding
	}
}

// needed returns the number of terms to read for the present radius.
func (w *cosineSearch) needed() int {
	similarity := 1 - w.Radius()
	if w.unread[0] < similarity {
		return 0
	}
	n := len(w.terms)
	for n > 0 && w.unread[n-1] < unreadShare*similarity {
		n--
	}
	return n
}

// affordable returns the number of terms that have up to so many postings, and at least one term.
func (w *cosineSearch) affordable(postings int64) int {
	n := min(1, len(w.terms))
	for n < len(w.terms) && int64(w.costs[n+1]) <= postings {
		n++
	}
	return n
}

// shortlist finds so many admitted items with the highest sums over the first terms, best first.
func (w *cosineSearch) shortlist(count, read int) {
	w.found = w.found[:0]
	terms := w.terms[:read]
	rewind(terms)
	least := float32(math.SmallestNonzeroFloat32)
	for count > 0 && !w.Stopped() {
		end, ok := w.nextBlock(terms)
		if !ok {
			break
		}
		from := len(w.found)
		w.found = w.addBlock(w.found, terms, end, least)
		if w.Filtered() {
			fresh := slices.DeleteFunc(w.found[from:], func(c candidate) bool { return !w.Admits(itemOf(c)) })
			w.found = w.found[:from+len(fresh)]
		}
		if len(w.found) >= 2*count {
			w.keepBest(count)
			least = math.Nextafter32(sumOf(w.found[0]), math.MaxFloat32)
		}
	}
	w.keepBest(count)
	slices.Sort(w.found)
	slices.Reverse(w.found)
}

// keepBest drops all but so many candidates. If it drops any, the worst that is left comes first.
func (w *cosineSearch) keepBest(count int) {
	if extra := len(w.found) - count; extra > 0 {
		kernel.Select(w.found, extra)
		w.found = append(w.found[:0], w.found[extra:]...)
	}
}

// nextBlock returns the end of the next block in which the terms have postings.
func (w *cosineSearch) nextBlock(terms []term) (end int, ok bool) {
	first := nextItem(terms)
	return first + min(blockItems, w.query.end-first), first < w.query.end
}

// sweep goes through the items a block at a time, and reads fewer terms as the radius shrinks.
func (w *cosineSearch) sweep() {
	rewind(w.terms)
	for !w.Stopped() {
		read := w.needed()
		terms := w.terms[:read]
		end, ok := w.nextBlock(terms)
		if !ok {
			return
		}
		least := max(1-w.Radius(), 0) - w.unread[read]
		w.found = w.addBlock(w.found[:0], terms, end, float32(least))
		if k := w.K(); k < len(w.found) { // the best come first, to shrink the radius
			kernel.Select(w.found, len(w.found)-k)
			slices.Reverse(w.found)
		}
		w.measure(w.found, w.unread[read])
	}
}

// measure scans the candidates that could be results if their sums grew by unread.
func (w *cosineSearch) measure(candidates []candidate, unread float64) {
	for _, c := range candidates {
		if 1-float64(sumOf(c))-unread <= w.Radius() {
			w.scanOnce(itemOf(c))
		}
	}
}
