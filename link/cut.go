package link

import (
	"math"
	"slices"
	"sort"
)

const (
	// evenShare is the share of a typical match's strength that a pair needs when half of the records have a partner.
	evenShare = 0.33
	// sharePerNat is how that share rises with the log of the odds against a record having one.
	sharePerNat = 0.15
	// leastTypical is the least share of the records that tell a typical match. With fewer, each
	// rise of the cut would raise the typical match, and so on until nothing is left.
	leastTypical = 0.06
	// loneStrength is what a pair needs if no record has a partner, as the typical match is then no
	// match. With lonePower, it no longer counts once a third of the records have one.
	loneStrength = 0.75
	lonePower    = 4
	// A table of a few rows is taken to have priorRecords more, of which priorLone have no
	// partner, and one more match of priorStrength.
	priorRecords  = 4
	priorLone     = 0.65
	priorStrength = 0.8
	// secondStretch is how much more the best of a record's chance options stands out than the
	// second best does. It follows from the spacings of the largest values of an exponential tail.
	secondStretch = 0.7
	// A pair that is decoyGap above nearly all the decoys, and more if they are few, is a match
	// however rare those are. If hardly any record has a partner, it needs plainStrength too.
	decoyGap      = 0.1
	plainStrength = 0.5
	// falsePer is the number of matches for each decoy that may lie above them.
	falsePer = 100
	// Where nearly all records have a partner, a pair still needs weakShare of the
	// strength of a weak match, which is that at weakRank among them.
	weakShare = 1.0 / 3
	weakRank  = 0.95
	// sureStrength is that of a match in any table.
	sureStrength = 0.8
	// leastStrength keeps out the pairs that are no better than their rivals.
	leastStrength = 0.02
	// priorCut is the cut for records that are too few for statistics.
	priorCut = 0.5
	// cutRounds is enough for the cut and the share of matches to settle.
	cutRounds = 10
)

// countAbove returns how many of some descending strengths reach a cut.
func countAbove(strengths []float32, cut float32) int {
	return sort.Search(len(strengths), func(i int) bool { return strengths[i] < cut })
}

// chooseCut returns the least strength of a match, given the descending strengths of the records' best options.
//
// By Bayes's rule, the evidence that a pair needs grows with the log of the odds against a record
// having a partner. The odds and the strength of a typical match depend on the cut in turn.
func chooseCut(best []float32, decoys matching) float32 {
	cut := float32(evenShare)
	for round := 0; round < cutRounds && len(best) > 0; round++ {
		cut = nextCut(best, decoys, countAbove(best, cut))
	}
	return cut + float32(priorShare(len(best)))*(priorCut-cut)
}

// nextCut returns the cut that is right if so many of the best options are matches.
func nextCut(best []float32, decoys matching, matches int) float32 {
	n := float64(len(best))
	withPrior := func(lone float64) float64 { return (lone*n + priorRecords*priorLone) / (n + priorRecords) }
	lone := withPrior(1 - float64(matches)/n)
	chance := chanceStrengths(decoys, len(best), lone)
	lone = max(lone, withPrior(loneShare(best, chance)))

	share := min(evenShare+sharePerNat*math.Log(lone/(1-lone)), 1)
	cut := float32(share) * min(typical(best[:max(matches, int(leastTypical*n))]), 1)
	cut = max(cut, float32(loneStrength*math.Pow(lone, lonePower)))

	beyondChance := max(chance[matches/falsePer], 0) + decoyGap + float32(1/math.Sqrt(n))
	if matches > 0 {
		weak := best[int(weakRank*float64(matches))]
		cut = max(cut, min(weakShare*weak, beyondChance))
	}
	enough := max(beyondChance, float32(lone*plainStrength))
	return max(min(cut, enough, sureStrength), leastStrength)
}

// priorShare is how much what holds in most tables counts against what so many records show.
func priorShare(records int) float64 {
	const even = 16 // records
	return even / (even + float64(records))
}

// chanceStrengths returns, in descending order, what n records would get if none had a partner.
// The decoy of a record with a partner is the best of its chance options, but that of a lone one only the second best.
func chanceStrengths(decoys matching, n int, lone float64) []float32 {
	chance := slices.Repeat([]float32{float32(math.Inf(-1))}, max(n, len(decoys.strengths)))
	for i, strength := range decoys.strengths {
		chance[i] = strength + float32(lone*secondStretch)*max(decoys.margins[i], 0)
	}
	slices.Sort(chance)
	slices.Reverse(chance)
	return chance
}

// loneShare estimates the share of the records that have no partner. Half of
// those are below the median of chance, and hardly any others (Storey's estimate).
func loneShare(best, chance []float32) float64 {
	median := chance[len(chance)/2]
	low := len(best) - countAbove(best, median)
	return min(2*float64(low)/float64(len(best)), 1)
}

// typical returns the median of some descending strengths and priorStrength.
func typical(matches []float32) float32 {
	all := slices.Insert(slices.Clone(matches), countAbove(matches, priorStrength), priorStrength)
	return (all[len(all)/2] + all[(len(all)-1)/2]) / 2
}
