package link

import (
	"math"
	"slices"

	"github.com/nearby-go/nearby/internal/parallel"
)

// surprises returns for each column -ln of the chance that two records have equal cells.
// So many repeats of each value are excused as duplicates.
func (s *sheet) surprises(excused int) []float64 {
	const (
		sample = 20_000 // records, which make enough pairs to see a chance of 10⁻⁸
		unseen = 0.1    // the equal pairs that are assumed where there is none
	)
	records := min(s.len(), sample)
	surprises := make([]float64, len(s.columns))
	parallel.Each(len(s.columns), func(c int) {
		counts := map[uint32]int{}
		var filled, equal float64
		for r := range int32(records) {
			if len(s.cellTokens(r, c)) > 0 {
				text := s.record(r)[c].text
				filled++
				equal += float64(max(counts[text]-excused, 0))
				counts[text]++
			}
		}
		if equal == 0 && filled > 0 { // a column is no less telling for being seldom filled
			filled = float64(records)
		}
		surprises[c] = math.Log(max(1, filled*(filled-1)/2/(equal+unseen)))
	})
	return surprises
}

// dropVague leaves out the records that lack so much that they could be anything,
// such as one with a town but no name. They would match each other perfectly.
func (s *sheet) dropVague() {
	const vagueShare = 0.45 // of the surprise of the most telling column
	if s.len() == 0 {
		return
	}
	surprises := s.surprises(1)
	least := vagueShare * slices.Max(surprises)
	kept := int32(0)
	for r := range int32(s.len()) {
		surprise := 0.0
		for c := range s.columns {
			if len(s.cellTokens(r, c)) > 0 {
				surprise += surprises[c]
			}
		}
		if surprise >= least {
			s.move(kept, r)
			kept++
		}
	}
	s.rows = s.rows[:kept]
	s.tokens = s.tokens[:kept]
}

func (s *sheet) move(to, from int32) {
	s.rows[to] = s.rows[from]
	s.spelt[to] = s.spelt[from]
	s.blocks[to] = s.blocks[from]
	s.tokens[to] = s.tokens[from]
	copy(s.record(to), s.record(from))
	if s.places != nil {
		s.places[to] = s.places[from]
	}
}
