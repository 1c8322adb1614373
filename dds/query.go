package dds

import (
	"math"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A query is the state of one search.
type query struct {
	leaves     []kernel.Key // a bound above each leaf's number; NoKey once the leaf is read
	last       kernel.Key   // the greatest of those that is within the radius
	reach      float64      // the radius as a gap
	dimensions int64        // read so far
	codedQuery

	scan   *scan
	search *bnb.Search
	radius float64

	// Candidates are the survivors of the scan, each a gap above a slot. They wait, so
	// that the nearest are measured first and a smaller radius spares the others.
	candidates []kernel.Key
	due        int // the number at which some are measured

	sweep *sweep // for when the query is the first of a sweep
}

func (q *query) host(h *scan) *sweep {
	if q.sweep == nil {
		q.sweep = &sweep{scan: h}
	}
	return q.sweep
}

var dueA, dueB = 2.0, 3.0

// mostCandidates bounds the memory of a query whose items all survive.
const mostCandidates = 1 << 12

func (q *query) start(h *scan, s *bnb.Search) {
	q.scan, q.search, q.dimensions = h, s, 0
	q.radius, q.candidates, q.due = math.NaN(), q.candidates[:0], 1
	if q.leaves == nil {
		q.leaves = make([]kernel.Key, h.leaves()+kernel.Group+3)
	}
	h.reader.begin(q)
	q.refresh()
}

// refresh catches up with the search's radius.
func (q *query) refresh() {
	if radius := q.search.Radius(); radius != q.radius {
		q.radius = radius
		q.reach, q.last = q.scan.reader.limits(q)
	}
}

// key packs a float32, which is not negative, and a tag.
func key(value float32, tag uint32) kernel.Key {
	return kernel.Key(math.Float32bits(value))<<32 | kernel.Key(tag)
}

// nominate adds a slot whose gap is at least the given one.
func (q *query) nominate(slot int, gap float64) {
	if gap < 0 {
		gap = 0
	}
	q.candidates = append(q.candidates, key(float32(gap*shrink), uint32(slot)))
}

// confirm measures the n nearest candidates, and drops those that are then out of reach.
func (q *query) confirm(n int) {
	all := q.candidates
	if len(all)/8 > max(n, mostCandidates/8) {
		n = len(all) / 2
	}
	if n = min(n, len(all)); n < len(all) {
		kernel.Select(all, n)
	}
	calls := q.search.Stats().Calls
	q.scan.reader.measure(q, all[:n])
	q.dimensions += (q.search.Stats().Calls - calls) * int64(q.scan.width)
	q.refresh()
	q.candidates = all[:0]
	for _, c := range all[n:] {
		if float64(kernel.Sum(c)) <= q.reach {
			q.candidates = append(q.candidates, c)
		}
	}
	q.due = int(dueA*float64(len(q.candidates)) + dueB*float64(n))
}

// settle measures candidates until none is within reach.
func (q *query) settle() {
	for n := min(q.search.K(), mostCandidates); len(q.candidates) > 0; n += n/2 + 1 {
		q.confirm(n)
	}
	q.search.Stats().Dimensions += q.dimensions
}
