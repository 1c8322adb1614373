package engine

// Filtered reports whether [Search.Admits] can be false.
func (s *Search) Filtered() bool { return s.filtered }

// HasWhere reports whether the query has a filter. If not, only deleted items,
// which are few, are not admitted.
func (s *Search) HasWhere() bool { return s.engine.goal.Where != nil }

// Admits reports whether an item is live and passes the query's filter.
// Scan and Offer ask this themselves.
func (s *Search) Admits(item int) bool { return !s.filtered || s.passes(item) }

func (s *Search) passes(item int) bool {
	if s.part.Copies != nil {
		return s.admitsCopy(item)
	}
	return s.part.passes(s.engine.goal.Where, item)
}

func (p *Part) passes(where func(id int) bool, slot int) bool {
	return (p.Dead == nil || !p.Dead(slot)) && (where == nil || where(p.ID(slot)))
}

const (
	// minSparse is the densest filter that can count as sparse, as one in so many.
	// Where more pass, a loop spends its time on their distances.
	minSparse = 8
	// sampleHits is how many passing slots make a sample say that a filter is not sparse.
	sampleHits = 4
	// sampleShare keeps the sample to one slot in so many, and so cheap beside a loop.
	sampleShare = 16
	// measureCost is what a distance costs at least, in tests of a filter.
	measureCost = 8
	// goldenStep is 2³² over the golden ratio. Its multiples fall in with no pattern of ids.
	goldenStep = 0x9e3779b9
)

// Sparse is the one rule for when a loop over a filter beats a structure.
//
// To find k of the m items that pass, a structure passes over about k·n/m that do
// not, each at rejectCost times the price of asking the filter. A loop asks n
// times. So the loop wins if fewer than one item in n/(k·rejectCost) passes,
// which a sample decides.
func (p *Part) Sparse(where func(id int) bool, k int, rejectCost float64) bool {
	n := p.Slots()
	oneIn := max(float64(n)/(float64(k)*rejectCost), minSparse)
	passed := 0
	for i := range uint32(min(sampleHits*oneIn, float64(n/sampleShare))) {
		if p.passes(where, int(uint64(i*goldenStep)*uint64(n)>>32)) {
			passed++
		}
		if passed == sampleHits {
			return false
		}
	}
	return true
}

// ScanIfSparse scans every item if the query's filter is [Part.Sparse], and reports
// whether it did. A hierarchy calls it at its root, if the radius prunes nothing yet.
func (s *Search) ScanIfSparse(rejectCost float64) bool {
	sparse := s.HasWhere() && s.part.Items > 0 && s.sparse(rejectCost)
	if sparse {
		s.ScanEvery()
	}
	return sparse
}

func (s *Search) sparse(rejectCost float64) bool {
	g := &s.engine.goal
	if g.Among != nil { // the loop asks nothing, and only measures
		m := float64(g.Among.n)
		if m*measureCost < float64(s.K())*float64(s.part.Slots())/m*rejectCost {
			return true
		}
	}
	return s.part.Sparse(g.Where, s.K(), rejectCost)
}
