package engine

import (
	"math"
	"slices"
)

// Offer keeps an item if it is a result.
func (s *Search) Offer(item int, distance float64) {
	if distance <= s.engine.results.radius && s.Admits(item) {
		s.keep(item, distance)
	}
}

// OfferAll offers items whose distances the hierarchy has just computed, and
// counts those as calls.
func (s *Search) OfferAll(items []int32, distances []float64) {
	e, r := s.engine, &s.engine.results
	affordable := int(min(int64(len(items)), s.Budget()))
	if s.part.Copies != nil {
		s.offerCopies(items[:affordable], distances)
	} else {
		r.hits = slices.Grow(r.hits, affordable)
		from := len(r.hits)
		plain := s.appendPlain(items[:affordable], distances)
		s.appendChecked(items[plain:affordable], distances[plain:])
		if e.err == nil {
			r.absorb(from)
		}
	}
	e.shrink()
	e.Stats.Calls += int64(affordable)
	s.Spend(len(items) - affordable)
}

// beyond reports whether a distance is too far, and needs no check.
func (r *results) beyond(distance float64) bool {
	return distance > r.radius && distance <= math.MaxFloat64
}

// finite reports whether an item's distance is finite. If it is not [Valid], the query fails.
func (s *Search) finite(item int, distance float64) bool {
	if !Valid(distance, s.part.Signed) {
		s.reject(item, distance)
		return false
	}
	return distance <= math.MaxFloat64
}

// appendChecked appends the hits of some items, for which there is room.
func (s *Search) appendChecked(items []int32, distances []float64) {
	r := &s.engine.results
	for i, item := range items {
		if d := distances[i]; !r.beyond(d) && s.Admits(int(item)) && s.finite(int(item), d) {
			r.hits = r.hits[:len(r.hits)+1]
			h := &r.hits[len(r.hits)-1] // field by field: a composite would go by way of the stack
			h.Distance = d
			h.ID = s.part.ID(int(item))
			h.Part = s.number
			h.Item = item
		}
	}
}

// appendPlain appends the hits of some items, up to the first that needs a closer
// look, and counts them. It has no call in its loop, and a shortlist seldom needs more.
func (s *Search) appendPlain(items []int32, distances []float64) int {
	r := &s.engine.results
	if s.filtered {
		return 0
	}
	radius := min(r.radius, math.MaxFloat64)
	added := r.hits[len(r.hits):][:len(items)]
	distances = distances[:len(items)]
	number := s.number
	n := 0
	for ; n < len(items) && 0 <= distances[n] && distances[n] <= radius; n++ {
		h, item := &added[n], items[n]
		h.Distance = distances[n]
		h.ID = int(item)
		h.Part = number
		h.Item = item
	}
	if ids := s.part.IDs; ids != nil {
		for i, item := range items[:n] {
			added[i].ID = ids[item]
		}
	}
	r.hits = r.hits[:len(r.hits)+n]
	return n
}

// CountAll stands in for offering n admitted items within the radius, if the query wants
// only the number of its results and has the budget. It reports whether it did.
func (s *Search) CountAll(n int) bool {
	r := &s.engine.results
	if !r.counting || s.part.Copies != nil || int64(n) > s.Budget() {
		return false
	}
	r.counted += n
	return s.Spend(n)
}

// keep adds an admitted item, whose distance is within the limit, to the results.
func (s *Search) keep(item int, distance float64) {
	switch {
	case distance > math.MaxFloat64: // a signed distance's way to say "never"
	case s.part.Copies != nil:
		s.keepCopies(item, distance)
	default:
		s.engine.results.add(Hit{distance, s.part.ID(item), s.number, int32(item)})
	}
	s.engine.shrink()
}
