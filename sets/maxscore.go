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
// Like MaxScore, it leaves the lists of the query's commonest terms unread. With both vectors
// scaled to length 1, an item's score is its sum over the read terms plus its [tail].
// That is at least the cosine, so only items with a score of 1 - radius are measured.
type cosineSearch struct {
	*postings
	*engine.Search
	query  *cosineProbe
	terms  []term    // rarest first
	unread []float64 // unread[i] is the length of terms[i:]
	costs  []int     // costs[i] is the number of postings in terms[:i]
	keys   []uint64
	found  []candidate
	adder  adder
	spending
}

// BenchmarkCosine shows the effect of these.
const (
	// unreadShare is the length of the unread terms, as a share of the cosine that a result needs.
	// Nearer to 1, the items that are measured in vain cost more than the postings that are spared.
	unreadShare = 0.85
	// cheapPostings are read in any case, since they cost as little as a few distances.
	cheapPostings = 1000

	// A first guess at the radius reads one posting in guessShare, and at least guessPostings
	// for each of k. If wholeGuess times as many are all there are, it reads those, and is the search.
	guessShare    = 16
	guessPostings = 1000
	wholeGuess    = 4

	// scanShare is the k, as one item in so many, from which sums spare too few distances.
	scanShare = 4
	// prefetchedVectors are fetched from memory at once, and prefetchedPostings at the start of each list.
	prefetchedVectors  = 8
	prefetchedPostings = 64
)

// Expand finds the vectors at less than 1 from the query, and leaves the others for later.
func (x *postings) Expand(public *bnb.Search, n bnb.Node) {
	s := (*engine.Search)(public)
	w := engine.Scratch[cosineSearch](s)
	switch n {
	case disjoint:
		w.scanUnseen(1)
		return
	case promising:
		w.spendMore()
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
	} else {
		w.plan()
		needed := w.needed(len(w.terms))
		if w.budgetIsTight(needed) {
			w.spend()
			return
		}
		if !w.guess(needed) {
			w.sweep()
		}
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
	return w.ScanIfSparse(rejectCost)
}

func (w *cosineSearch) scanZeros() {
	for _, item := range w.zeros {
		if int(item) >= w.query.end || !w.Wants(int(item), 0) {
			return
		}
		w.scanOnce(int(item))
	}
}

// scanUnseen scans the remaining vectors, of which the results are at least bound away.
func (w *cosineSearch) scanUnseen(bound float64) {
	for item := 0; item < w.query.end && w.Wants(item, bound) && !w.Stopped(); item++ {
		w.scanOnce(item)
	}
}

func (w *cosineSearch) scanOnce(item int) {
	if !w.Seen(item) {
		w.Scan(item)
	}
}

// guess shrinks the radius by measuring the items that lead on the rarest terms.
// It reports whether no other can be a result.
func (w *cosineSearch) guess(needed int) (done bool) {
	if w.K() >= w.space.Len/scanShare {
		return false
	}
	postings := max(int64(w.costs[needed]/guessShare), int64(w.K())*guessPostings)
	read := w.affordable(postings)
	if all := w.affordable(wholeGuess * postings); all == len(w.terms) {
		read = all
	} else if read >= needed {
		return false
	}
	spare := 2 + w.K()/3 // so that the k-th result is likely to beat the best of the others
	others := w.shortlist(w.K()+spare, read)
	w.measure(w.found)
	return others < w.least()
}

// plan puts the query's terms in order.
func (w *cosineSearch) plan() {
	q := w.query
	w.keys = w.keys[:0]
	for _, token := range q.tokens {
		if q.weights[token] != 0 {
			w.keys = append(w.keys, uint64(len(w.list(token)))<<32|uint64(token))
		}
	}
	slices.Sort(w.keys)

	n := len(w.keys)
	w.terms = slices.Grow(w.terms[:0], n)[:n]
	w.unread = slices.Grow(w.unread[:0], n+1)[:n+1]
	w.unread[n] = 0
	scale := 1 / math.Sqrt(q.square)
	square := 0.0
	for i, key := range slices.Backward(w.keys) {
		token := int32(key)
		weight := float64(q.weights[token]) * scale
		l := w.list(token)
		kernel.Prefetch(l[:min(len(l), prefetchedPostings)])
		w.terms[i] = term{weight: int16(math.RoundToEven(weight * unit)), tier: w.tierOf(token), list: l}
		square += weight * weight
		w.unread[i] = math.Sqrt(square)
	}
	w.costs = append(w.costs[:0], 0)
	for i := range w.terms {
		w.costs = append(w.costs, w.costs[i]+len(w.terms[i].list))
	}
}

// least returns the lowest score that a result with a positive cosine can have.
func (w *cosineSearch) least() int {
	return int(min(max(unit*(1-w.Radius()), 1), math.MaxInt16+1))
}

// tailWeight returns the weight of the tail if so many terms are read. It is rounded up.
func (w *cosineSearch) tailWeight(read int) int {
	if read == len(w.terms) {
		return 0
	}
	return int(w.unread[read]*unit/math.MaxUint8) + 1
}

// tailAfter returns the tail for so many terms, beyond which all have a tier.
func (w *cosineSearch) tailAfter(read int) tail {
	if read == len(w.terms) {
		return tail{w.tail(0), 0}
	}
	return tail{w.tail(w.terms[read].tier), w.tailWeight(read)}
}

// needed returns the number of terms to read for the present radius, given that so many are enough.
func (w *cosineSearch) needed(read int) int {
	least := w.least()
	if math.MaxUint8*w.tailWeight(0) < least {
		return 0
	}
	allowed := int(unreadShare * float64(least))
	for read > 0 && w.terms[read-1].tier < tiers && w.costs[read] > cheapPostings && math.MaxUint8*w.tailWeight(read-1) < allowed {
		read--
	}
	return read
}

// affordable returns the number of terms that have up to so many postings, and at least one term.
func (w *cosineSearch) affordable(postings int64) int {
	n := min(1, len(w.terms))
	for n < min(len(w.terms), maxTerms) && int64(w.costs[n+1]) <= postings {
		n++
	}
	return n
}

// shortlist finds so many admitted items with the highest sums over the first terms,
// best first. It returns a score that no other admitted item exceeds.
func (w *cosineSearch) shortlist(count, read int) (others int) {
	a := &w.adder
	a.start(w.terms[:read], w.query.end)
	a.tail = tail{w.tail(0), 0}
	w.found = w.found[:0]
	unread := math.MaxUint8 * w.tailWeight(read)
	least := max(w.least()-unread, 1)
	for !w.Stopped() && (a.pending() || a.addBlock()) {
		from := len(w.found)
		w.found = a.collect(w.found, least)
		if w.Filtered() {
			fresh := slices.DeleteFunc(w.found[from:], func(c candidate) bool { return !w.Admits(itemOf(c)) })
			w.found = w.found[:from+len(fresh)]
		}
		if len(w.found) > 2*count {
			least = w.keepBest(count) + 1
		}
	}
	if len(w.found) > count {
		least = w.keepBest(count) + 1
	}
	slices.Sort(w.found)
	slices.Reverse(w.found)
	for i, c := range w.found {
		w.found[i] = newCandidate(itemOf(c), scoreOf(c)+unread)
	}
	return least - 1 + unread
}

// keepBest drops all but so many candidates, and returns the score of the best that it drops.
func (w *cosineSearch) keepBest(count int) int {
	last := len(w.found) - count - 1
	kernel.Select(w.found, last)
	score := scoreOf(w.found[last])
	w.found = append(w.found[:0], w.found[last+1:]...)
	return score
}

// sweep goes through the items a block at a time, and reads fewer terms as the radius shrinks.
func (w *cosineSearch) sweep() {
	read := w.needed(len(w.terms))
	if read > maxTerms {
		w.scanUnseen(0)
		return
	}
	a := &w.adder
	a.start(w.terms, w.query.end)
	for !w.Stopped() {
		read = w.needed(read)
		if read == 0 {
			return
		}
		a.terms = w.terms[:read]
		a.tail = w.tailAfter(read)
		if !a.addBlock() {
			return
		}
		for a.pending() && !w.Stopped() {
			w.found = a.collect(w.found[:0], w.least())
			w.measure(w.found)
		}
	}
}

// measure scans the candidates whose scores are still high enough.
func (w *cosineSearch) measure(candidates []candidate) {
	for some := range slices.Chunk(candidates, prefetchedVectors) {
		least := w.least()
		for _, c := range some {
			if scoreOf(c) >= least {
				w.matrix.prefetch(itemOf(c))
			}
		}
		for _, c := range some {
			if scoreOf(c) >= w.least() {
				w.scanOnce(itemOf(c))
			}
		}
	}
}
