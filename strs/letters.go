package strs

import (
	"math/bits"
	"slices"

	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A score is the measure of a symmetric distance from 0 to 1 that counts no edits.
// It is bounded by the number of symbols that two strings have in common, with
// repeats, and by their common prefix.
type score struct {
	// exact may return any value above limit if the distance is above that.
	exact func(p *pattern, text string, limit float64) float64
	// bound does not rise with common or prefix. Neither exceeds m or n, nor prefix maxPrefix.
	bound func(m, n, common, prefix int) float64
	// reach is how far apart the places of two symbols may be, if they are to count as common.
	reach func(m, n int) int
}

// A string is the set of its (class, occurrence) pairs, so that two strings have as many
// symbols in common as their sets have elements, or fewer. The dictionary has a row
// for each pair, with a bit for each rank. Further rows stand for the prefixes,
// and for the classes that occur in an item's ends, such as its first or last two thirds.
const (
	// maxRepeats is how many occurrences of a class have a row. Later ones take the last row again.
	// Names and titles seldom have more, and long strings have most symbols in common anyway.
	maxRepeats = 8
	// maxPrefix is the longest prefix that counts.
	maxPrefix = 4
	// prefixBits is the size of a prefix's hash. One stranger in 32 passes for having the prefix.
	prefixBits = 5
	// endSizes is the number of sizes of an end, evenly between half of an item and all of it.
	// Two spare two in five of the distances among names, and more spare few others.
	endSizes = 2

	firstPrefixRow = classes * maxRepeats
	firstHeadRow   = firstPrefixRow + maxPrefix<<prefixBits
	firstTailRow   = firstHeadRow + endSizes*classes
	letterRows     = firstTailRow + endSizes*classes
)

// endLength returns the number of symbols in an end of an item.
func endLength(size, n int) int { return n - (endSizes-size)*n/(2*endSizes+2) }

// A letterSet is the rows of a string.
type letterSet struct {
	pairs    []int           // by place
	prefixes []int           // by length, from 1
	lasts    [classSlots]int // the last place of each class that occurs
}

func (l *letterSet) set(a *alphabet, symbols []rune) {
	l.pairs = l.pairs[:0]
	var seen [classSlots]uint8
	for i, c := range symbols {
		class := a.class(c)
		l.lasts[class] = i
		l.pairs = append(l.pairs, int(class)*maxRepeats+int(seen[class]))
		seen[class] = min(seen[class]+1, maxRepeats-1)
	}

	l.prefixes = l.prefixes[:0]
	var hash uint64
	for i, c := range symbols[:min(len(symbols), maxPrefix)] {
		hash = (hash + uint64(c)) * base
		l.prefixes = append(l.prefixes, firstPrefixRow+i<<prefixBits+int(hash>>(64-prefixBits)))
	}
}

// eachRow visits the rows of an item, some more than once.
func (l *letterSet) eachRow(visit func(row int)) {
	for _, row := range l.prefixes {
		visit(row)
	}
	n := len(l.pairs)
	for place, row := range l.pairs {
		visit(row)
		class := row / maxRepeats
		for size := range endSizes {
			end := endLength(size, n)
			if place < end {
				visit(firstHeadRow + size*classes + class)
			}
			if place >= n-end {
				visit(firstTailRow + size*classes + class)
			}
		}
	}
}

// rowFor returns the row that an item of n symbols has if the query's symbol in a place counts as common.
// For the first of a class, that is the shortest end which holds all that the class can reach.
func (l *letterSet) rowFor(place, n, reach int) int {
	row := l.pairs[place]
	if row%maxRepeats > 0 {
		return row
	}
	class := row / maxRepeats
	for size := range endSizes {
		switch end := endLength(size, n); {
		case l.lasts[class]+reach < end:
			return firstHeadRow + size*classes + class
		case place-reach >= n-end:
			return firstTailRow + size*classes + class
		}
	}
	return row
}

// rowWords returns the size of a row.
func (d *dictionary) rowWords() int { return d.blocks() * kernel.PlaneWords }

func (s *score) properties() properties { return properties{symmetric: true} }

func (s *score) distance(q *query, text string, limit float64) float64 {
	return s.exact(&q.pattern, text, limit)
}

func (s *score) least(m, n int) float64 { return s.bound(m, n, min(m, n), min(m, n, maxPrefix)) }

func (s *score) most(int, int) float64 { return 1 }

// An edit changes a few of the 2m symbols in two strings.
func (s *score) scale(m int) float64 { return float64(2 * max(m, 1)) }

func (s *score) build(d *dictionary) {
	d.learnAlphabet()
	words := d.rowWords()
	d.letters = huge.Make[uint64](letterRows * words)
	d.fill(func(w *worker, _ *group, rank int) {
		w.letters.set(&d.alphabet, w.symbols)
		w.letters.eachRow(func(row int) { d.letters[row*words+rank/64] |= 1 << (rank % 64) })
	})
}

// Each round counts the letters of most items, but a wide one lets many pass that are beyond it.
func (s *score) nextRound(edits int64) int64 { return edits + max(2, edits/2) }

func (s *score) lookUp(*finder, *group, int32, float64) bool { return false }

// needs returns, for each length of a common prefix, the fewest common symbols that
// may bring an item within the radius. It is above m or n if no number does.
func (s *score) needs(m, n int, radius float64) (needs [maxPrefix + 1]int) {
	common := min(m, n) + 1
	for prefix := range needs {
		for common > 0 && prefix <= min(m, n) && s.bound(m, n, common-1, prefix) <= radius {
			common--
		}
		needs[prefix] = common
	}
	return needs
}

const (
	// countWords is the most words of each row that one scan reads. Their counters stay in the first cache.
	countWords = 128
	// maxCounted is the longest query whose letters are counted. Items so long have nearly every row.
	maxCounted = 4 * firstPrefixRow
)

// scan counts the rows that each item has in common with the query. The row of a
// prefix counts for as many symbols as that prefix spares.
func (s *score) scan(f *finder, dst []int32, g *group, ranks kernel.Span, radius float64) ([]int32, kernel.Span) {
	m, n := len(f.symbols), int(g.length)
	if s.least(m, n) > radius {
		return dst, none(ranks)
	}
	if g.size() <= f.few(1) || m > maxCounted || len(f.letters) == 0 {
		return f.pass(dst, ranks)
	}
	needs := s.needs(m, n, radius)
	need := needs[0]
	if need == 0 {
		return f.pass(dst, ranks)
	}

	first := int(ranks.From) / kernel.TextBlock * kernel.PlaneWords
	words := min((int(ranks.To-1)/kernel.TextBlock+1)*kernel.PlaneWords-first, countWords)
	query := f.letterSet()
	c := &f.counter
	c.rows = c.rows[:0]
	add := func(row int) { c.rows = append(c.rows, f.letters[row*f.rowWords()+first:][:words]) }
	reach := s.reach(m, n)
	for place := range query.pairs {
		add(query.rowFor(place, n, reach))
	}
	for i, row := range query.prefixes {
		for range needs[i] - needs[i+1] {
			add(row)
		}
	}
	dst = appendRanks(dst, c.atLeast(need, words), first, ranks)
	ranks.From = int32(min(64*int64(first+words), int64(ranks.To)))
	return dst, ranks
}

// appendRanks appends those of some ranks that are set in a stretch of a row, which starts at the word first.
func appendRanks(dst []int32, words []uint64, first int, ranks kernel.Span) []int32 {
	for i, word := range words {
		for ; word != 0; word &= word - 1 {
			rank := 64*(first+i) + bits.TrailingZeros64(word)
			if int(ranks.From) <= rank && rank < int(ranks.To) {
				dst = append(dst, int32(rank))
			}
		}
	}
	return dst
}

// A counter adds up some rows, bit by bit.
type counter struct {
	rows   [][]uint64
	planes []uint64
}

// atLeast returns the bits that are set in at least need rows, which have so many words.
// It counts from so high that need carries into the top plane.
func (c *counter) atLeast(need, words int) []uint64 {
	top := max(bits.Len(uint(max(len(c.rows), need))), kernel.MinPlanes-1)
	c.planes = slices.Grow(c.planes[:0], (top+1)*words)[:(top+1)*words]
	clear(c.planes)
	for preset := uint(1<<top - need); preset != 0; preset &= preset - 1 {
		copy(c.planes[bits.TrailingZeros(preset)*words:][:words], allOnes)
	}
	kernel.AddBitmaps(c.planes, words, c.rows)
	return c.planes[top*words:]
}

var allOnes = slices.Repeat([]uint64{^uint64(0)}, countWords)
