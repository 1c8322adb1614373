package link

import (
	"context"
	"math"
)

// Within one table a row may have any number of matches, so there are no decoys. What tells
// duplicates from rows that are merely alike is that many duplicates contradict each other nowhere.
const (
	// alikeSimilarity is that from which pairs are counted, and the cut in a table that is full of duplicates.
	alikeSimilarity = 0.55
	// cutPerNat is how the cut rises as the log of the share of duplicates falls.
	cutPerNat = 0.03
	// hopelessSimilarity is that below which the words of a pair are not worth comparing.
	hopelessSimilarity = 0.35
	// maxRate is the most contradictions that duplicates are believed to have on average.
	maxRate = 1.5
	// rateSlack allows for errors that come in bunches.
	rateSlack = 1.5
	// priorFall is how the number of alike pairs that are believed in any case falls,
	// from one, with each contradiction after the first.
	priorFall = 0.4
	// consistentBonus is added to the strength of a pair without contradictions, whose typos have cost it similarity.
	consistentBonus = 0.15
	// doubtPerNat is what the others lose with the log of the share of duplicates among their like.
	doubtPerNat = 0.15
	// missWindow is how far below the cut the near misses lie.
	missWindow = 0.25
)

// A judge scores pairs of records of one sheet.
type judge struct {
	*model
	evidence evidence
	credit   [maxContradictions + 1]float32 // by the number of contradictions
	cut      float32
	pairs    []pair // the candidates, with their scores
	levels   []level
}

func (m *model) newJudge(ctx context.Context, c *comparisons) (*judge, error) {
	contradictions := make([]uint8, len(c.pairs))
	err := m.each(ctx, len(c.pairs), func(w *comparer, from, to int) {
		for i := from; i < to; i++ {
			contradictions[i] = w.doubts(c.pairs[i], c.of(i))
		}
	})
	if err != nil {
		return nil, err
	}
	j := &judge{model: m, pairs: c.pairs, levels: make([]level, c.width)}
	j.calibrate(c.pairs, contradictions)
	if !m.given {
		var matches, misses []int32
		for i, p := range c.pairs {
			switch strength := p.value + j.credit[contradictions[i]]; {
			case strength >= j.cut:
				matches = append(matches, int32(i))
			case strength >= j.cut-missWindow:
				misses = append(misses, int32(i))
			}
		}
		j.evidence = c.learnEvidence(matches, misses)
	}
	for i, p := range c.pairs {
		j.pairs[i].value = j.scoreOf(p, contradictions[i], c.of(i))
	}
	return j, nil
}

// doubts is contradictions for the pairs that have a chance.
func (c *comparer) doubts(p pair, levels []level) uint8 {
	if p.value < hopelessSimilarity {
		return maxContradictions
	}
	return c.contradictions(p, levels)
}

// calibrate sets the credits and the cut. If errors strike the fields of duplicates independently, their
// contradictions have a Poisson distribution. The alike pairs with none and with one then tell how many
// duplicates have more, and any pairs beyond that number are siblings, such as a film and its sequel.
func (j *judge) calibrate(pairs []pair, contradictions []uint8) {
	var alike [maxContradictions + 1]float64
	for i, p := range pairs {
		if p.value > alikeSimilarity {
			alike[contradictions[i]]++
		}
	}
	for _, rows := range j.sheets[0].rows {
		if len(rows) > 1 {
			alike[0]++
		}
	}
	rate := min((alike[1]+1)/(alike[0]+1), maxRate)
	expected := rateSlack * alike[0]
	share := 1.0
	duplicates := 0.0
	for count, seen := range alike {
		if count > 0 {
			seen = max(seen, 1) // the pair that will be judged
		}
		prior := math.Pow(priorFall, float64(max(count-1, 0)))
		share = min(share, (expected+prior)/(seen+prior))
		j.credit[count] = float32(doubtPerNat * math.Log(share))
		duplicates += share * seen
		expected *= rate / float64(count+1)
	}
	j.credit[0] += consistentBonus
	involved := min(2*(duplicates+1)/float64(j.sheets[0].len()+priorRecords), 1)
	j.cut = float32(alikeSimilarity - cutPerNat*math.Log(involved))
}

func (j *judge) scoreOf(p pair, contradictions uint8, levels []level) float32 {
	const best = 0.9999 // only equal rows get 1
	return float32(min(toScore(p.value+j.credit[contradictions]+j.evidence.strength(levels)), best))
}

// score scores any two records.
func (j *judge) score(a, b int32) float64 {
	c := j.worker(0)
	pairs := []pair{{first: min(a, b), second: max(a, b)}}
	c.similarities(pairs, func(r int32) float32 { return c.square(1, r) })
	c.grade(pairs, j.levels)
	c.forgiveTypos(&pairs[0], j.levels)
	return float64(j.scoreOf(pairs[0], c.doubts(pairs[0], j.levels), j.levels))
}
