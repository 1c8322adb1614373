package dds

import (
	"math/bits"
	"slices"

	"github.com/nearby-go/nearby/internal/kernel"
)

// A query's candidates are the items that the codes could not reject, each as a bound
// on its gap above its number or, in the leaves, its slot. They wait, so that the most promising are measured
// first and a smaller radius spares the others. That ranking is in vain if the radius
// cannot shrink, or if it spares too few, as among ties. Their bounds are then left at 0.

const (
	// roundFactor times k new candidates make it worth measuring the best k.
	roundFactor = 3
	// mostWaiting is the most candidates that may outlast a round before ranking counts as in vain.
	mostWaiting = 2048
	// smallBudget times k is the budget below which none is spent in the middle of a scan.
	smallBudget = 8
	// coordinatesAtOnce are measured between two looks at the context: about a millisecond.
	coordinatesAtOnce = 1 << 21
)

// nominate makes candidates of some survivors, which lie from a slot on.
func (q *query) nominate(code *code, slot int, s *kernel.Survivors, words []kernel.Word) {
	items := q.items[min(slot, len(q.items)):]
	s.Mask &= 1<<min(len(items), len(s.Sums)) - 1 // an empty slot survives only in a forged file
	if q.filtered || len(q.primed) > 0 {
		q.exclude(s, items)
	}
	if q.ranked {
		q.coder.gaps(code, s, words, &q.gaps)
	} else {
		q.gaps = gaps{}
	}
	candidates := q.candidates
	for mask := s.Mask; mask != 0; mask &= mask - 1 {
		i := bits.TrailingZeros32(mask)
		candidates = append(candidates, kernel.NewKey(q.gaps[i], uint32(slot+i)))
	}
	q.candidates = candidates
}

// exclude takes out the survivors that are not admitted, or have been measured already.
func (q *query) exclude(s *kernel.Survivors, items []int32) {
	for mask := s.Mask; mask != 0; mask &= mask - 1 {
		i := bits.TrailingZeros32(mask)
		if !q.search.Admits(int(items[i])) || q.wasPrimed(items[i]) {
			s.Mask &^= 1 << i
		}
	}
}

func (q *query) wasPrimed(item int32) bool {
	_, found := slices.BinarySearch(q.primed, item)
	return found
}

// narrow shrinks the reach in the middle of a scan, and keeps the candidates few.
func (q *query) narrow() {
	k := q.search.K()
	budget := q.search.Budget()
	switch all := q.candidates; {
	case !q.ranked:
		q.confirm(len(all))
	case budget/smallBudget < int64(k):
		// So small a budget is best kept for the end, and then reaches no further than
		// its last candidate. The one after that stays, to tell if it was enough.
		if budget < int64(len(all)) {
			kernel.Select(all, int(budget))
			q.candidates = all[:budget+1]
			q.limit = min(q.limit, float64(kernel.Sum(all[budget])))
			q.refresh()
		}
	default:
		q.confirm(k + q.unbounded())
		q.ranked = len(q.candidates) < mostWaiting+q.round()
	}
	q.due = 2*len(q.candidates) + q.round()
}

// unbounded counts the candidates whose codes say nothing, as in a leaf that spans two
// far clusters. No radius spares them, and they would crowd out the promising ones.
func (q *query) unbounded() (n int) {
	for _, candidate := range q.candidates {
		if kernel.Sum(candidate) == 0 {
			n++
		}
	}
	return n
}

// round returns the number of new candidates that are due to be narrowed.
func (q *query) round() int { return roundFactor * min(q.search.K(), mostWaiting) }

// confirmAll measures the candidates, in ever larger rounds.
func (q *query) confirmAll() {
	s := q.search
	n := int(min(int64(s.K()), int64(len(q.candidates)), s.Budget()))
	for len(q.candidates) > 0 {
		q.confirm(n)
		n += n/2 + 1
	}
	q.due = q.round()
}

// finish ends a query's way through the leaves.
func (q *query) finish() {
	q.confirmAll()
	q.search.Stats().Dimensions += q.dimensions
	if q.overBudget < q.beyond {
		q.search.MarkInexact()
	}
}

// confirm measures the n most promising candidates, and drops those that are then out of reach.
func (q *query) confirm(n int) {
	s := q.search
	all := q.candidates
	n = min(n, len(all))
	if n < len(all) {
		kernel.Select(all, n)
	}
	calls := s.Stats().Calls
	q.chosen = q.chosen[:0]
	for _, candidate := range all[:n] {
		q.chosen = append(q.chosen, int32(uint32(candidate)))
	}
	for i := 0; q.inLeaves && i < n; i++ {
		q.chosen[i] = q.items[q.chosen[i]]
	}
	if q.priming {
		q.primed = append(q.primed, q.chosen...)
	}
	for some := range slices.Chunk(q.chosen, 1+coordinatesAtOnce/len(q.origin)) {
		s.ScanAll(some)
	}
	s.Stats().Dimensions += (s.Stats().Calls - calls) * int64(len(q.origin))
	q.refresh()
	q.candidates = all[:0]
	for _, candidate := range all[n:] {
		if float64(kernel.Sum(candidate)) <= q.reach {
			q.candidates = append(q.candidates, candidate)
		}
	}
}
