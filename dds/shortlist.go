package dds

import (
	"math/bits"

	"github.com/nearby-go/nearby/internal/kernel"
)

// A query's candidates are the items that the codes could not reject, each as a bound
// on its gap above its number. They wait, so that the most promising are measured
// first and a smaller radius spares the others. That ranking is in vain if the radius
// cannot shrink, or if it spares too few, as among ties. Their bounds are then left at 0.

// nominate makes candidates of some survivors, which lie from a slot on.
func (q *query) nominate(code *code, slot int, s *kernel.Survivors, words []kernel.Word) {
	for mask := s.Mask; mask != 0; mask &= mask - 1 {
		i := bits.TrailingZeros32(mask)
		item := q.items[slot+i]
		for q.filtered && item >= 0 && !q.search.Admits(int(item)) {
			item = q.nextCopy(item)
		}
		if item < 0 {
			continue
		}
		bound := 0.0
		if q.ranked {
			bound = q.coder.gap(code, s.Sums[i], words[i]) * shrink
		}
		q.candidates = append(q.candidates, kernel.NewKey(float32(bound), uint32(item)))
	}
}

// narrow shrinks the reach in the middle of a scan, and keeps the candidates few.
func (q *query) narrow() {
	k := q.search.K()
	switch budget, all := q.search.Budget(), q.candidates; {
	case !q.ranked:
		q.confirm(len(all))
	case budget/8 < int64(k):
		// So small a budget is best kept for the end, and then reaches no further than
		// its last candidate. The one after that stays, to tell if it was enough.
		if budget < int64(len(all)) {
			kernel.Select(all, int(budget))
			q.candidates, q.limit = all[:budget+1], min(q.limit, float64(kernel.Sum(all[budget])))
			q.refresh()
		}
	default:
		q.confirm(k)
		q.ranked = len(q.candidates) < 2048+q.round()
	}
	q.due = 2*len(q.candidates) + q.round()
}

// round returns the number of new candidates that make it worth measuring the best k.
func (q *query) round() int { return 6 * min(q.search.K(), 2048) }

// finish measures the last candidates, in ever larger rounds.
func (q *query) finish() {
	s := q.search
	for n := min(s.K(), len(q.candidates), int(min(s.Budget(), 1<<24))); len(q.candidates) > 0; n += n/2 + 1 {
		q.confirm(n)
	}
	s.Stats().Dimensions += q.dimensions
	if q.unfunded < q.beyond {
		s.MarkInexact()
	}
}

// confirm measures the n most promising candidates, and drops those that are then out of reach.
func (q *query) confirm(n int) {
	all, s := q.candidates, q.search
	if n = min(n, len(all)); n < len(all) {
		kernel.Select(all, n)
	}
	calls := s.Stats().Calls
	q.chosen = q.chosen[:0]
	for _, candidate := range all[:n] {
		if item := int32(uint32(candidate)); q.nextCopy(item) < 0 {
			q.chosen = append(q.chosen, item)
		} else {
			q.scanCopies(item)
		}
	}
	s.ScanAll(q.chosen)
	q.dimensions += (s.Stats().Calls - calls) * int64(len(q.origin))
	q.refresh()
	q.candidates = all[:0]
	for _, candidate := range all[n:] {
		if float64(kernel.Sum(candidate)) <= q.reach {
			q.candidates = append(q.candidates, candidate)
		}
	}
}

// scanCopies measures an item once for all its copies, which come in order of their ids.
func (q *query) scanCopies(item int32) {
	s := q.search
	for d := s.Measure(int(item)); item >= 0 && s.Wants(int(item), d); item = q.nextCopy(item) {
		s.Offer(int(item), d)
	}
}
