package link

import (
	"math"
	"slices"
	"sort"
)

const (
	// evenShare is the share of a typical match's strength that a pair needs when half of the records have a partner.
	evenShare = 0.36
	// sharePerNat is how that share rises with the log of the odds against a record having one.
	sharePerNat = 0.17
	// If few records have a partner, the typical match may be none. So a pair also needs the share
	// of the lone records to the power of lonePower, which no longer counts once a quarter have one.
	lonePower = 5.5
	// A table of a few rows is taken to have priorRecords more, of which priorLone have no
	// partner, and one more match of priorStrength.
	priorRecords  = 4
	priorLone     = 0.65
	priorStrength = 0.8
	// A pair that is decoyGap above nearly all the decoys, and more if they are few, is a match
	// however rare those are. If hardly any record has a partner, it needs plainStrength too.
	decoyGap      = 0.14
	plainStrength = 0.45
	// falsePerDecoy is the number of a lone record's false links above the cut for each of its decoys there.
	falsePerDecoy = 0.8
	// matchesPerDecoy is the number of matches for each decoy that may lie above them.
	matchesPerDecoy = 40
	// sureStrength is that of a match in any table.
	sureStrength = 1.05
	// leastStrength keeps out the pairs that are no better than their rivals.
	leastStrength = 0.02
	// priorCut is the cut for records that are too few for statistics.
	priorCut = 0.5
	// firstCut is low, because a cut that starts above most of the matches goes on rising.
	firstCut = 0.28
	// cutRounds is enough for the cut and the share of matches to settle.
	cutRounds = 10
)

// countAbove returns how many of some descending strengths reach a cut.
func countAbove(strengths []float32, cut float32) int {
	return sort.Search(len(strengths), func(i int) bool { return strengths[i] < cut })
}

// chooseCut returns the least strength of a match, given the descending strengths of the records' best options and decoys.
//
// By Bayes's rule, the evidence that a pair needs grows with the log of the odds against a record
// having a partner. The odds and the strength of a typical match depend on the cut in turn.
func chooseCut(best, decoys []float32) float32 {
	if len(best) == 0 {
		return priorCut
	}
	n := float64(len(best))
	leastLone := loneShare(best, decoys)
	lone := leastLone
	cut := float32(firstCut)
	for range cutRounds {
		matches := countAbove(best, cut)
		right := max(float64(matches)-falsePerDecoy*lone*float64(countAbove(decoys, cut)), 0)
		lone = (max(n-right, leastLone*n) + priorRecords*priorLone) / (n + priorRecords)
		cut = nextCut(best, decoys, matches, lone)
	}
	return cut + float32(priorShare(len(best)))*(priorCut-cut)
}

// nextCut returns the cut that is right if so many of the best options are matches, and such a share of the records is lone.
func nextCut(best, decoys []float32, matches int, lone float64) float32 {
	share := min(evenShare+sharePerNat*math.Log(lone/(1-lone)), 1)
	needed := max(share*typical(best[:matches]), math.Pow(lone, lonePower))

	beyondChance := decoyGap + 1/math.Sqrt(float64(len(best)))
	if rank := matches / matchesPerDecoy; rank < len(decoys) {
		beyondChance += float64(max(decoys[rank], 0))
	}
	enough := max(beyondChance, lone*plainStrength)
	return float32(max(min(needed, enough, sureStrength), leastStrength))
}

// priorShare is how much what holds in most tables counts against what so many records show.
func priorShare(records int) float64 {
	const even = 16 // records
	return even / (even + float64(records))
}

// loneShare estimates the share of the records that have no partner. Half of those
// are below the median of the records' decoys, and hardly any others (Storey's estimate).
func loneShare(best, decoys []float32) float64 {
	middle := len(best) / 2
	if middle >= len(decoys) {
		return 0
	}
	low := len(best) - countAbove(best, decoys[middle])
	return min(2*float64(low)/float64(len(best)), 1)
}

// typical returns the median of some descending strengths and priorStrength.
func typical(matches []float32) float64 {
	all := slices.Insert(slices.Clone(matches), countAbove(matches, priorStrength), priorStrength)
	return float64(all[len(all)/2]+all[(len(all)-1)/2]) / 2
}
