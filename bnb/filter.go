package bnb

// Filtered reports whether [Search.Admits] can be false.
func (s *Search) Filtered() bool { return s.filtered }

// Choosy reports whether the query has a filter. If not, only deleted items, which are few, are not admitted.
func (s *Search) Choosy() bool { return s.engine.goal.Where != nil }

// Admits reports whether an item is live and passes the query's filter.
// Scan and Offer ask this themselves.
func (s *Search) Admits(item int) bool { return !s.filtered || s.passes(item) }

func (s *Search) passes(item int) bool { return s.part.passes(s.engine.goal.Where, item) }

func (p *Part) passes(where func(id int) bool, item int) bool {
	return (p.Dead == nil || !p.Dead(item)) && (where == nil || where(p.ID(item)))
}

// Sparse reports whether a sample says that a filter passes fewer than one item in so many.
func (p *Part) Sparse(where func(id int) bool, oneIn int) bool {
	const enough = 3
	n, passed := uint64(p.Space.Len), 0
	for i := range uint32(min(enough*uint64(oneIn), n/16)) {
		// Steps of the golden ratio fall in with no pattern of ids.
		if p.passes(where, int(uint64(i*0x9e3779b9)*n>>32)) {
			if passed++; passed == enough {
				return false
			}
		}
	}
	return true
}

// ScanIfSparse scans every item if the query's filter is [Part.Sparse], and reports
// whether it did. It serves the root of a hierarchy that would then be slower than
// a loop over the filter.
func (s *Search) ScanIfSparse(oneIn int) bool {
	where := s.engine.goal.Where
	sparse := where != nil && s.part.Sparse(where, oneIn)
	if sparse {
		s.ScanEvery()
	}
	return sparse
}
