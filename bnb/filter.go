package bnb

// Filtered reports whether [Search.Admits] can be false.
func (s *Search) Filtered() bool { return s.filtered }

// Admits reports whether an item is live and passes the query's filter.
// Scan and Offer ask this themselves.
func (s *Search) Admits(item int) bool { return !s.filtered || s.passes(item) }

func (s *Search) passes(item int) bool {
	where, dead := s.engine.goal.Where, s.part.Dead
	if where == nil {
		return !dead(item)
	}
	return (dead == nil || !dead(item)) && where(s.part.id(item))
}

// ScanIfSparse scans every item, if a sample says that the query's filter passes
// fewer than one in so many, and reports whether it did. It serves the root of a
// hierarchy that would then be slower than a loop over the filter.
func (s *Search) ScanIfSparse(oneIn int) bool {
	if s.engine.goal.Where == nil {
		return false
	}
	const enough = 3
	n, passed := uint64(s.part.Space.Len), 0
	for i := range uint32(min(enough*uint64(oneIn), n/16)) {
		// Steps of the golden ratio fall in with no pattern of ids.
		if s.passes(int(uint64(i*0x9e3779b9) * n >> 32)) {
			if passed++; passed == enough {
				return false
			}
		}
	}
	s.ScanEvery()
	return true
}
