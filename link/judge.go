package link

import (
	"context"
	"math"
)

// Within one table a row may have any number of matches, so there are no decoys. Two things tell
// duplicates from siblings. Many duplicates contradict each other nowhere. And duplicates stand
// apart, whereas siblings are the tail of a crowd of pairs that are a little less similar.
const (
	// Pairs are alike above alikeSimilarity. Between nearSimilarity and that they are near, and show the crowd.
	alikeSimilarity = 0.55
	nearSimilarity  = 0.45
	// siblingsPerNear is the most alike pairs for each near one in tables without duplicates.
	siblingsPerNear = 2.5
	// For each pair of siblings with one contradiction, concordLeak have none, as Slacker
	// and Slackers, and omissionLeak have an omission, as Norfolk and New Norfolk.
	concordLeak  = 0.1
	omissionLeak = 0.3
	// Some pairs with contradictions are believed in any case: priorPerDuplicate for each duplicate
	// with one fewer, and one more, which falls by the factor priorFall with each after the first.
	priorPerDuplicate = 0.17
	priorFall         = 0.5
	// doubtPerNat is what a pair loses with the log of the share of duplicates among its like.
	// That rate has doubled at steepNats, so that no similarity saves a pair whose like are nearly all siblings.
	doubtPerNat = 0.12
	steepNats   = 4
	// concordBonus makes up for the similarity that typos cost.
	concordBonus = 0.15
	// The cut is leastCut in a table that is full of duplicates. It rises by cutPerRarity with the
	// log of the records for each duplicate, by cutPerSiblings with that of the siblings for each,
	// and by up to fewCut in a table that is too small to show its siblings.
	leastCut       = 0.4
	cutPerRarity   = 0.03
	cutPerSiblings = 0.08
	fewCut         = 0.17
	// missWindow is how far below the cut the near misses lie.
	missWindow = 0.25
)

// A judge scores pairs of records of one sheet.
type judge struct {
	*model
	evidence evidence
	credit   [maxDiscord + 1]float32 // what each discord adds to a similarity
	cut      float32
	pairs    []pair // the candidates, with their scores
	levels   []level
}

func (m *model) newJudge(ctx context.Context, c *comparisons) (*judge, error) {
	discords := make([]discord, len(c.pairs))
	err := m.each(ctx, len(c.pairs), func(w *comparer, from, to int) {
		for i := from; i < to; i++ {
			discords[i] = w.quickDiscord(c.pairs[i], c.of(i))
		}
	})
	if err != nil {
		return nil, err
	}
	j := &judge{model: m, pairs: c.pairs, levels: make([]level, c.width)}
	j.calibrate(discords)
	if !m.given {
		var matches, misses []int32
		for i, p := range c.pairs {
			switch strength := p.value + j.credit[discords[i]]; {
			case strength >= j.cut:
				matches = append(matches, int32(i))
			case strength >= j.cut-missWindow:
				misses = append(misses, int32(i))
			}
		}
		j.evidence = c.learnEvidence(matches, misses)
	}
	for i, p := range c.pairs {
		j.pairs[i].value = j.scoreOf(p, discords[i], c.of(i))
	}
	return j, nil
}

// quickDiscord is discord for the pairs that have a chance.
func (c *comparer) quickDiscord(p pair, levels []level) discord {
	if p.value < hopelessSimilarity {
		return maxDiscord
	}
	return c.discord(p, levels)
}

// calibrate sets the credits and the cut from the shares of duplicates among the alike pairs.
func (j *judge) calibrate(discords []discord) {
	var alike, near [maxDiscord + 1]float64
	for i, p := range j.pairs {
		if p.value > alikeSimilarity {
			alike[discords[i]]++
		} else if p.value > nearSimilarity {
			near[discords[i]]++
		}
	}
	var duplicates, siblings float64
	for d, share := range duplicateShares(alike, near) {
		doubt := -math.Log(share)
		j.credit[d] = float32(-doubtPerNat * doubt * (1 + doubt/steepNats))
		duplicates += share * alike[d]
		siblings += (1 - share) * alike[d]
	}
	j.credit[concord] += concordBonus

	records := j.sheets[0].len()
	rarity := max(float64(records+priorRecords)/(2*(duplicates+1)), 1)
	cut := leastCut + cutPerRarity*math.Log(rarity) + cutPerSiblings*math.Log1p(siblings/(duplicates+1))
	j.cut = float32(cut + fewCut*priorShare(records))
}

// duplicateShares estimates the share of duplicates among the alike pairs of each discord, given the
// numbers of those and of the near ones. It believes the pairs that are not explained as siblings. Since
// errors strike one field at a time, it believes no more with a contradiction than with one fewer.
func duplicateShares(alike, near [maxDiscord + 1]float64) (shares [maxDiscord + 1]float64) {
	shareOf := func(d discord, believed, prior float64) float64 {
		seen := max(alike[d], 1) // the pair that will be judged
		return (max(min(believed, seen), 0) + prior) / (seen + prior)
	}
	unexplained := func(d discord) float64 { return max(alike[d], 1) - siblingsPerNear*near[d] }

	// The near pairs in concord are no crowd, but short texts with typos.
	siblings := min(alike[contradiction], siblingsPerNear*near[contradiction])
	shares[omission] = shareOf(omission, unexplained(omission)-omissionLeak*siblings, 1)
	shares[concord] = shareOf(concord, max(alike[concord], 1)-concordLeak*siblings, 1)
	if alike[omission] > alike[concord] { // as where two sources word a minor field differently
		shares[concord] = max(shares[concord], shares[omission])
	}
	shares[omission] = min(shares[omission], shares[concord])

	previous := shares[concord]*alike[concord] + shares[omission]*alike[omission]
	prior := 1.0
	most := shares[concord]
	for d := contradiction; d <= maxDiscord; d++ {
		most = min(shareOf(d, min(unexplained(d), previous), prior+priorPerDuplicate*previous), most)
		shares[d] = most
		previous = shares[d] * alike[d]
		prior *= priorFall
	}
	return shares
}

func (j *judge) scoreOf(p pair, d discord, levels []level) float32 {
	const best = 0.9999 // only equal rows get 1
	return float32(min(toScore(p.value+j.credit[d]+j.evidence.strength(levels)), best))
}

// score scores any two records.
func (j *judge) score(a, b int32) float64 {
	c := j.worker(0)
	pairs := []pair{{first: min(a, b), second: max(a, b)}}
	c.similarities(pairs, func(r int32) float32 { return c.square(1, r) })
	c.grade(pairs, j.levels)
	c.forgiveTypos(&pairs[0], j.levels)
	return float64(j.scoreOf(pairs[0], c.quickDiscord(pairs[0], j.levels), j.levels))
}
