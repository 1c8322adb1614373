package sets

import "math"

// promising is the node of the shortlist that a search under a tight budget has yet to measure.
const promising = disjoint + 1

const (
	// budgetPostings is the number of postings to read for each distance of a budget.
	// Reading then takes about as long as measuring.
	budgetPostings = 256
	// An exact search seldom measures more than exactCalls items, and exactCallsEach more for each of k.
	exactCalls     = 1000
	exactCallsEach = 32
)

// spending is the state of a search that measures only a shortlist, best first.
type spending struct {
	read     int // terms
	measured int // candidates
	others   int // a score that no item off the shortlist exceeds
}

// budgetIsTight reports whether an exact search might cost more than the budget allows for.
func (w *cosineSearch) budgetIsTight(needed int) bool {
	budget := w.Budget()
	if budget > math.MaxInt32 {
		return false
	}
	if budget < int64(w.space.Len) && w.affordable(budgetPostings*budget) < needed {
		return true
	}
	nearest := w.K() < math.MaxInt32
	return nearest && budget < exactCalls+exactCallsEach*int64(w.K()) && len(w.terms) <= maxTerms
}

// spend makes a shortlist that the budget pays for, of the items that lead on the rarest terms.
func (w *cosineSearch) spend() {
	budget := w.Budget()
	read := w.affordable(budgetPostings * budget)
	if budget >= int64(w.space.Len) {
		read = len(w.terms)
	}
	w.spending = spending{read: read, others: w.shortlist(int(min(budget, int64(w.space.Len))), read)}
	w.spendMore() // before the latest inserts, which are scanned, take their share
}

func (w *cosineSearch) spendMore() {
	next := w.found[w.measured:min(w.measured+prefetchedVectors, len(w.found))]
	w.measure(next)
	w.measured += len(next)
	w.pushRest()
}

// pushRest lets the parts of an index take turns by the promise of their next candidates.
// No distance is negative, so minus the promise is a valid bound.
func (w *cosineSearch) pushRest() {
	switch {
	case w.measured < len(w.found) && scoreOf(w.found[w.measured]) >= w.least():
		w.Push(promising, -w.promise(w.found[w.measured]))
	case w.others >= w.least():
		w.MarkInexact()
	default:
		w.Push(disjoint, 1)
	}
}

// promise is a candidate's cosine with the part of the query that was read.
func (w *cosineSearch) promise(c candidate) float64 {
	sum := scoreOf(c) - math.MaxUint8*w.tailWeight(w.read)
	unread := w.unread[w.read]
	return float64(sum) / unit / math.Sqrt(max(1-unread*unread, 1.0/unit))
}
