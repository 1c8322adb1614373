package link

import (
	"math"
	"regexp"
	"strings"

	"github.com/nearby-go/nearby/internal/parallel"
)

// profileRecords make enough pairs to see a chance of 10⁻⁸.
const profileRecords = 20_000

// A profile says how the cells of a column vary.
type profile struct {
	surprise float64 // -ln of the chance that two records have equal cells
	distinct float64 // the surprise if one repeat of each value is excused as a duplicate
	category bool    // hardly any value occurs only once, so they come from a list
}

// profiles returns the profile of each column.
func (s *sheet) profiles() []profile {
	profiles := make([]profile, len(s.columns))
	parallel.Each(len(s.columns), func(c int) { profiles[c] = s.profileOf(c) })
	return profiles
}

func (s *sheet) profileOf(c int) profile {
	const (
		unseen    = 0.1  // the equal pairs that are assumed where there is none
		singleton = 0.02 // the share of a category's cells that may have a value of their own
	)
	records := min(s.len(), profileRecords)
	counts := map[uint32]int{}
	for r := range int32(records) {
		if len(s.cellTokens(r, c)) > 0 {
			counts[s.record(r)[c].text]++
		}
	}
	var filled, equal, once int64
	for _, count := range counts {
		filled += int64(count)
		equal += int64(count) * int64(count-1) / 2
		if count == 1 {
			once++
		}
	}
	surprise := func(equal int64) float64 {
		cells := float64(filled)
		if equal == 0 && filled > 0 { // a column is no less telling for being seldom filled
			cells = float64(records)
		}
		return math.Log(max(1, cells*(cells-1)/2/(float64(equal)+unseen)))
	}
	return profile{
		surprise: surprise(equal),
		distinct: surprise(equal - (filled - int64(len(counts)))),
		category: float64(once+1) < singleton*float64(filled),
	}
}

// namingName is that of a column that may hold the rows' names.
var namingName = regexp.MustCompile(`(?i)name|title`)

// findNames marks the column of the rows' names: the only one, or the first that is called so.
func (s *sheet) findNames() {
	const (
		leastSurprise = 2 // a title such as Mr or Ms has less
		namesakes     = 3 // the most records that share an identifying name on average
	)
	for i, c := range s.columns {
		name := s.Columns[c.index]
		called := namingName.MatchString(name) && !strings.HasPrefix(nameKey(name), "file")
		if !c.numeric && !s.profile[i].category && s.profile[i].surprise >= leastSurprise && (called || len(s.columns) == 1) {
			s.columns[i].naming = true
			s.columns[i].identifying = s.profile[i].surprise > math.Log(float64(min(s.len(), profileRecords))/namesakes)
			return
		}
	}
}

// dropVague leaves out the records that lack so much that they could be anything,
// such as one with a town but no name. They would match each other perfectly.
func (s *sheet) dropVague() {
	const vagueShare = 0.45 // of the surprise of the most telling column
	least := 0.0
	for _, p := range s.profile {
		least = max(least, vagueShare*p.distinct)
	}
	kept := int32(0)
	for r := range int32(s.len()) {
		surprise := 0.0
		for c := range s.columns {
			if len(s.cellTokens(r, c)) > 0 {
				surprise += s.profile[c].distinct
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
