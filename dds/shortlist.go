package dds

import (
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A shortlist is the items that the codes could not reject. They wait, so that the
// most promising are measured first and a smaller radius spares the others.
type shortlist struct {
	candidates []kernel.Key // a bound on the gap, above a slot
	due        int          // the number at which to narrow them
	chosen     []int32
}

// nominate adds a slot whose gap is at least the given one.
func (l *shortlist) nominate(slot int, gap float64) {
	if gap < 0 {
		gap = 0
	}
	l.candidates = append(l.candidates, kernel.NewKey(float32(gap*shrink), uint32(slot)))
}

// narrow shrinks the reach in the middle of a scan.
func (c *coded) narrow(q *query) {
	k := min(q.search.K(), len(c.items), 1<<24)
	longest := 4096 + 8*k // bounds the memory, where the codes reject little
	switch budget, all := q.search.Budget(), q.candidates; {
	case budget < 8*int64(k) && k == q.search.K():
		// So small a budget is best kept for the end, and then reaches no further than
		// its last candidate. The one after that stays, to tell if it was enough.
		if int(budget) < len(all) {
			kernel.Select(all, int(budget))
			q.candidates, q.reach = all[:budget+1], min(q.reach, float64(kernel.Sum(all[budget])))
			c.refresh(q)
		}
	case len(all) >= longest:
		c.confirm(q, len(all)/2)
	default:
		c.confirm(q, k)
	}
	q.due = min(2*len(q.candidates)+4*min(k, 1024), longest)
}

func (c *coded) end(q *query) {
	for n := min(q.search.K(), len(q.candidates), int(min(q.search.Budget(), 1<<24))); len(q.candidates) > 0; n += n/2 + 1 {
		c.confirm(q, n)
	}
}

// confirm measures the n most promising candidates, and drops those that are then out of reach.
func (c *coded) confirm(q *query, n int) {
	all, s := q.candidates, q.search
	if n = min(n, len(all)); n < len(all) {
		kernel.Select(all, n)
	}
	calls, chosen := s.Stats().Calls, q.chosen[:0]
	for _, candidate := range all[:n] {
		if item := c.items[uint32(candidate)]; c.next(item) < 0 {
			chosen = append(chosen, item)
		} else {
			c.scanCopies(s, item)
		}
	}
	// ScanAll fetches its items at once, so give it no more than the cache holds.
	for some := range slices.Chunk(chosen, 1+2048/len(c.origin)) {
		s.ScanAll(some)
	}
	q.chosen, q.candidates = chosen, all[:0]
	q.dimensions += (s.Stats().Calls - calls) * int64(len(c.origin))
	c.refresh(q)
	for _, candidate := range all[n:] {
		if float64(kernel.Sum(candidate)) <= q.reach {
			q.candidates = append(q.candidates, candidate)
		}
	}
}

// scanCopies measures an item once for all its copies, which come in order of their ids.
func (c *coded) scanCopies(s *bnb.Search, item int32) {
	if item = c.admitted(s, item); item < 0 {
		return
	}
	for d := s.Measure(int(item)); item >= 0 && s.Wants(int(item), d); item = c.next(item) {
		s.Offer(int(item), d)
	}
}

// admitted returns the first of an item and its copies that the search admits, or -1.
func (c *coded) admitted(s *bnb.Search, item int32) int32 {
	for item >= 0 && !s.Admits(int(item)) {
		item = c.next(item)
	}
	return item
}

// next returns the next copy of an item, or -1.
func (c *coded) next(item int32) int32 {
	if len(c.copies) == 0 || c.copies[item] == 0 {
		return -1
	}
	return c.copies[item]
}
