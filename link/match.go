package link

import (
	"context"
	"math"
	"slices"

	"github.com/nearby-go/nearby/internal/counting"
	"github.com/nearby-go/nearby/internal/perm"
)

const (
	// evidenceRounds is the number of times that the evidence is learnt, each time from better matches.
	evidenceRounds = 2
	// equalSimilarity is that of equal records, but for rounding.
	equalSimilarity = 0.99999
	// clashStrength is what a pair loses for each clash. It is not learnt,
	// because where matches are rare, siblings would teach that a clash is harmless.
	clashStrength = 0.18
)

// leaders are the highest similarities of a record, in descending order.
type leaders [5]float32

func (l *leaders) add(similarity float32) {
	for i, other := range l {
		if similarity > other {
			l[i], similarity = similarity, other
		}
	}
}

// rivals returns the mean of all but the highest: what the record gets from rows that are not its match.
func (l *leaders) rivals() (mean float32) {
	for _, similarity := range l[1:] {
		mean += similarity / float32(len(l)-1)
	}
	return mean
}

// margin returns how far a similarity has come on the way from the rivals' to a perfect one.
// The way ends a little beyond 1, so that it has a length among near copies.
func margin(similarity, rivals float32) float32 { return (similarity - rivals) / (1.05 - rivals) }

// A matching gives records their partners.
type matching struct {
	numbers   []int32   // of the chosen pairs, the strongest first
	strengths []float32 // of those
}

// withoutClashes returns the descending strengths, with the lowest there is for the pairs
// that clash. However many those are, they do not show that records have partners.
func (m matching) withoutClashes(clashes []uint8) []float32 {
	strengths := slices.Repeat([]float32{-math.MaxFloat32}, len(m.strengths))
	kept := 0
	for i, number := range m.numbers {
		if clashes[number] < otherYear {
			strengths[kept] = m.strengths[i]
			kept++
		}
	}
	return strengths
}

// match returns the pairs that are each record's best option, with their strengths, and the least strength of a link.
//
// When the chosen pairs are taken away and the records are matched again, they get decoys:
// what they would have got if they had no partner. Those set the cut and teach the evidence.
func (m *model) match(ctx context.Context, c *comparisons) (chosen []pair, cut float32, err error) {
	clashes := make([]uint8, len(c.pairs))
	err = m.each(ctx, len(c.pairs), func(w *comparer, from, to int) {
		for i := from; i < to && !m.given; i++ {
			clashes[i] = w.clashes(c.pairs[i], c.of(i))
		}
	})
	if err != nil {
		return nil, 0, err
	}
	var e evidence
	evidenceOf := func(i int) float32 { return e.strength(c.of(i)) - clashStrength*float32(clashes[i]) }
	for round := 0; ; round++ {
		best := m.assign(c.pairs, evidenceOf, nil)
		if err := ctx.Err(); err != nil {
			return nil, 0, err
		}
		decoys := m.assign(c.pairs, evidenceOf, best.numbers)
		cut = chooseCut(best.withoutClashes(clashes), decoys.strengths)
		m.meter.Span(doneComparing, 1).Report(float64(round+1) / (evidenceRounds + 2))
		if round == evidenceRounds || m.given {
			for i, number := range best.numbers {
				chosen = append(chosen, pair{c.pairs[number].first, c.pairs[number].second, best.strengths[i]})
			}
			return chosen, cut, ctx.Err()
		}
		e = c.learnEvidence(best.numbers[:countAbove(best.strengths, cut)], decoys.numbers)
	}
}

// assign takes the pairs in order of strength while their records are free, leaving out those that are gone.
func (m *model) assign(pairs []pair, evidenceOf func(i int) float32, gone []int32) matching {
	isGone := make([]bool, len(pairs))
	for _, i := range gone {
		isGone[i] = true
	}
	marginOf := m.margins(pairs, isGone)
	strengths := make([]float32, len(pairs))
	for i, p := range pairs {
		strengths[i] = marginOf(p) + evidenceOf(i)
		if p.value >= equalSimilarity {
			strengths[i]++ // equal rows match, whatever their rivals
		}
	}
	var chosen matching
	taken := [2][]bool{make([]bool, m.sheets[0].len()), make([]bool, m.sheets[1].len())}
	for _, i := range descending(strengths) {
		p := pairs[i]
		if isGone[i] || taken[0][p.first] || taken[1][p.second] {
			continue
		}
		taken[0][p.first] = true
		taken[1][p.second] = !m.many
		chosen.numbers = append(chosen.numbers, i)
		chosen.strengths = append(chosen.strengths, strengths[i])
	}
	return chosen
}

// margins returns a function that gives a pair's margin over the rivals of both its records.
func (m *model) margins(pairs []pair, isGone []bool) func(pair) float32 {
	best := [2][]leaders{make([]leaders, m.sheets[0].len()), make([]leaders, m.sheets[1].len())}
	for i, p := range pairs {
		if !isGone[i] {
			best[0][p.first].add(p.value)
			best[1][p.second].add(p.value)
		}
	}
	return func(p pair) float32 {
		rivals := best[0][p.first].rivals()
		if !m.many { // under which the second record's other options may be matches too
			rivals = (rivals + best[1][p.second].rivals()) / 2
		}
		return margin(p.value, rivals)
	}
}

// descending returns the places of the values from the highest to the lowest, and those of equal ones in order.
func descending(values []float32) []int32 {
	keys := make([]int32, len(values))
	for i, value := range values {
		keys[i] = int32(uint16(falling(value)))
	}
	byLowHalf := counting.Order(keys)
	for i, place := range byLowHalf {
		keys[i] = int32(falling(values[place]) >> 16)
	}
	return perm.Gather(byLowHalf, counting.Order(keys))
}

// falling returns a number that falls as a value rises. The bits of a negative one do so already.
func falling(value float32) uint32 {
	bits := math.Float32bits(value)
	if bits>>31 == 0 {
		bits ^= math.MaxInt32
	}
	return bits
}
