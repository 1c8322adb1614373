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

var jaroWinkler = &score{exact: (*pattern).jaroWinkler, bound: jaroWinklerBound, editsPerSymbol: 2}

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

// A matching pairs equal symbols of two strings, each once, that are at about the same place.
type matching struct {
	m, n      int // the lengths
	pairs     int
	unordered int // the places at which the paired symbols differ, if each string keeps only those
	prefix    int // the length of the common prefix
}

// distance is one fraction of whole numbers. They are exact for lengths up to 60,000.
func (x matching) distance() float64 {
	if x.pairs == 0 {
		return float64(min(x.m+x.n, 1))
	}
	m, n, pairs := float64(x.m), float64(x.n), float64(x.pairs)
	swaps := float64(x.unordered / 2)
	// The conversions forbid fused operations, which would round otherwise on some CPUs.
	apart := float64(pairs*(float64(2*m*n)-float64(pairs*(m+n)))) + float64(swaps*(m*n))
	all := 3 * pairs * (m * n)
	bonus := bonusDivisor*apart < bonusTenths*all
	if bonusDivisor*apart == bonusTenths*all { // it goes the way that RapidFuzz's rounding takes it
		bonus = (pairs/m+pairs/n+(pairs-swaps)/pairs)/3 > 0.7
	}
	if bonus {
		apart *= float64(bonusDivisor - min(x.prefix, maxPrefix))
		all *= bonusDivisor
	}
	return apart / all
}

// jaroWinklerBound is the distance if all the common symbols are paired, in order.
func jaroWinklerBound(m, n, common, prefix int) float64 {
	return matching{m: m, n: n, pairs: common, prefix: prefix}.distance()
}

func (p *pattern) jaroWinkler(text string, limit float64) float64 {
	var x matching
	if ascii(text) {
		x = match(p, bytesOf(text))
	} else {
		p.decoded = symbols(p.decoded, text)
		x = match(p, p.decoded)
	}
	inOrder := x.distance()
	if inOrder > limit {
		return inOrder
	}
	x.unordered = p.unordered()
	return x.distance()
}

// match pairs each symbol of a text with the first free one of the pattern that equals it,
// and is less than half the greater length away. It leaves their order to [pattern.unordered].
func match[S byte | rune](p *pattern, text []S) matching {
	x := matching{m: len(p.symbols), n: len(text)}
	for x.prefix < min(x.m, x.n) && p.symbols[x.prefix] == rune(text[x.prefix]) {
		x.prefix++
	}
	reach := max(max(x.m, x.n)/2-1, 0)
	text = text[:min(x.n, x.m+reach)]
	p.paired = slices.Grow(p.paired[:0], x.m+1)[:x.m+1]
	p.taken = slices.Grow(p.taken[:0], len(p.strips))[:len(p.strips)]
	if x.m <= stripRows {
		x.pairs = matchShort(p, text, reach)
	} else {
		x.pairs = x.prefix + matchLong(p, text, reach, x.prefix)
	}
	return x
}

func matchShort[S byte | rune](p *pattern, text []S, reach int) (pairs int) {
	s, paired := &p.strips[0], p.paired
	window := uint64(1)<<uint(reach+1) - 1
	var taken uint64
	for j, c := range text { // without a branch to mispredict
		free := s.eq(rune(c)) & window &^ taken
		taken |= free & -free
		paired[pairs] = rune(c)
		pairs += int((free | -free) >> 63)
		window = window<<1 | uint64(int64(j-reach))>>63
	}
	p.taken[0] = taken
	return pairs
}

// matchLong starts after the common prefix, which is paired with itself.
func matchLong[S byte | rune](p *pattern, text []S, reach, prefix int) (pairs int) {
	clear(p.taken)
	for j := prefix; j < len(text); j++ {
		if p.take(rune(text[j]), max(j-reach, prefix), min(j+reach, len(p.symbols)-1)) {
			p.paired[pairs] = rune(text[j])
			pairs++
		}
	}
	return pairs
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
