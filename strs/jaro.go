package strs

import (
	"math/bits"
	"slices"

	"github.com/nearby-go/nearby/metric"
)

// JaroWinkler is 1 minus the Jaro-Winkler similarity, which suits short names whose
// beginnings are seldom wrong. It breaks the triangle inequality, so no tree can search it.
//
// Jaro's similarity is the mean of three shares: of each string's runes that have a
// match nearby in the other, and of the matches that are in order. Where that is above 0.7,
// each of up to 4 runes of a common prefix takes a tenth off the distance. These are RapidFuzz's defaults.
type JaroWinkler struct{}

var jaroWinkler = &score{exact: (*pattern).jaroWinkler, bound: jaroWinklerBound, reach: jaroReach}

// Distance implements [metric.Metric].
func (JaroWinkler) Distance(a, b string) float64 {
	if len(a) > len(b) {
		a, b = b, a
	}
	p := patterns.Get().(*pattern)
	p.set(a)
	d := p.jaroWinkler(b, 1)
	patterns.Put(p)
	return d
}

// Traits states the metric's promises and fast paths.
func (m JaroWinkler) Traits() metric.Traits[string] { return traits(m, "jarowinkler", jaroWinkler) }

// Winkler's constants.
const (
	bonusDivisor = 10 // a symbol of the prefix takes a tenth off the distance
	bonusTenths  = 3  // if Jaro's distance is below so many tenths
)

// fromPairs returns the distance between strings of two lengths, given how many of their symbols
// are paired, how many swaps the pairs' order takes, and the length of their common prefix.
// It is one fraction of whole numbers, which are exact for lengths up to 60,000.
func fromPairs(lengthA, lengthB, paired, swaps, prefix int) float64 {
	if paired == 0 {
		return float64(min(lengthA+lengthB, 1))
	}
	m, n, pairs := float64(lengthA), float64(lengthB), float64(paired)
	// The conversions forbid fused operations, which would round otherwise on some CPUs.
	apart := float64(pairs*(float64(2*m*n)-float64(pairs*(m+n)))) + float64(float64(swaps)*(m*n))
	all := 3 * pairs * (m * n)
	beyond := float64(bonusDivisor*apart) - float64(bonusTenths*all)
	if beyond == 0 { // it goes the way that RapidFuzz's rounding takes it
		beyond = 0.7 - (pairs/m+pairs/n+float64(paired-swaps)/pairs)/3
	}
	bonus := min(prefix, maxPrefix)
	if beyond >= 0 {
		bonus = 0
	}
	return apart * float64(bonusDivisor-bonus) / (all * bonusDivisor)
}

// jaroWinklerBound is the distance if all the common symbols are paired, in order.
func jaroWinklerBound(m, n, common, prefix int) float64 { return fromPairs(m, n, common, 0, prefix) }

func (p *pattern) jaroWinkler(text string, limit float64) float64 {
	if ascii(text) {
		return jaroWinklerTo(p, bytesOf(text), limit)
	}
	p.decoded = symbols(p.decoded, text)
	return jaroWinklerTo(p, p.decoded, limit)
}

func jaroWinklerTo[S byte | rune](p *pattern, text []S, limit float64) float64 {
	m, n := len(p.symbols), len(text)
	pairs, prefix := match(p, text)
	inOrder := fromPairs(m, n, pairs, 0, prefix)
	if inOrder > limit {
		return inOrder
	}
	return fromPairs(m, n, pairs, p.unordered()/2, prefix)
}

// jaroReach returns how far apart the symbols of a pair may be: less than half the greater length.
func jaroReach(m, n int) int { return max(max(m, n)/2-1, 0) }

// match pairs each symbol of a text with the first free one of the pattern that equals it,
// and is within reach. It leaves their order to [pattern.unordered].
func match[S byte | rune](p *pattern, text []S) (pairs, prefix int) {
	m, n := len(p.symbols), len(text)
	reach := jaroReach(m, n)
	text = text[:min(n, m+reach)]
	p.paired = slices.Grow(p.paired[:0], m+1)[:m+1]
	p.taken = slices.Grow(p.taken[:0], len(p.strips))[:len(p.strips)]
	if m <= stripRows {
		return matchShort(p, text, reach)
	}
	return matchLong(p, text, reach)
}

func matchShort[S byte | rune](p *pattern, text []S, reach int) (pairs, prefix int) {
	s, paired := &p.strips[0], p.paired
	window := uint64(1)<<uint(reach+1) - 1
	row := uint64(1) // on the main diagonal
	var taken, same uint64
	for j, c := range text { // without a branch to mispredict
		eq := s.eq(rune(c))
		same |= eq & row
		row <<= 1
		free := eq & window &^ taken
		taken |= free & -free
		paired[pairs] = rune(c)
		pairs += int((free | -free) >> 63)
		window = window<<1 | uint64(int64(j-reach))>>63
	}
	p.taken[0] = taken
	return pairs, bits.TrailingZeros64(^same)
}

// matchLong starts after the common prefix, which is paired with itself.
func matchLong[S byte | rune](p *pattern, text []S, reach int) (pairs, prefix int) {
	for prefix < min(len(p.symbols), len(text)) && p.symbols[prefix] == rune(text[prefix]) {
		prefix++
	}
	clear(p.taken)
	for j := prefix; j < len(text) && !p.givesUp(j); j++ {
		if p.take(rune(text[j]), max(j-reach, prefix), min(j+reach, len(p.symbols)-1)) {
			p.paired[pairs] = rune(text[j])
			pairs++
		}
	}
	return prefix + pairs, prefix
}

// take takes the first free row from first to last that has a symbol, if there is one.
func (p *pattern) take(c rune, first, last int) bool {
	window := ^uint64(0) << (first % stripRows)
	for i := first / stripRows; i <= last/stripRows; i++ {
		free := p.strips[i].eq(c) & window &^ p.taken[i]
		if free != 0 && i*stripRows+bits.TrailingZeros64(free) <= last {
			p.taken[i] |= free & -free
			return true
		}
		window = ^uint64(0)
	}
	return false
}

// unordered compares the symbols in the taken rows with the paired ones of the text.
func (p *pattern) unordered() (count int) {
	paired := p.paired
	for i, taken := range p.taken {
		for ; taken != 0; taken &= taken - 1 {
			if p.symbols[i*stripRows+bits.TrailingZeros64(taken)] != paired[0] {
				count++
			}
			paired = paired[1:]
		}
	}
	return count
}
