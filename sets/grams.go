package sets

import (
	"math/bits"
	"slices"
	"strings"
)

// usualRunes is the length of text up to which its scratch memory stays on the stack.
const usualRunes = 128

// Grams returns the set of the runs of n runes in s, without padding.
// A shorter string, even an empty one, is its own only gram. An invalid byte
// counts as a rune, and an n below 1 as 1.
func Grams(s string, n int) Set[string] {
	n = max(n, 1)
	starts := appendRuneStarts(make([]int, 0, usualRunes), s)
	count := len(starts) - n
	if count <= 1 {
		return Set[string]{s}
	}

	// Numbers sort twice as fast as strings. A key is the first bytes of a gram, and then its place.
	placeMask := uint64(1)<<bits.Len(uint(len(starts))) - 1
	keys := make([]uint64, 0, usualRunes)
	for place := range count {
		gram := s[starts[place]:starts[place+n]]
		keys = append(keys, firstBytes(gram)&^placeMask|uint64(place))
	}
	slices.Sort(keys)

	grams := make(Set[string], 0, count)
	sorted := true
	for i, key := range keys {
		place := int(key & placeMask)
		gram := s[starts[place]:starts[place+n]]
		if i > 0 && key^keys[i-1] <= placeMask { // it begins as the one before does
			if gram == grams[len(grams)-1] {
				continue
			}
			sorted = false
		}
		grams = append(grams, gram)
	}
	if !sorted {
		return arrange(grams)
	}
	return grams
}

// firstBytes returns a number that orders strings by their first eight bytes.
func firstBytes(s string) (head uint64) {
	for i := range min(len(s), 8) {
		head |= uint64(s[i]) << (56 - 8*i)
	}
	return head
}

// WordGrams returns tokens for a [TFIDF]: the runs of n runes in each word of s,
// in order and with repeats. Words are parted by white space, and get a space at
// both ends, so that short ones share grams too. A padded word of fewer than n runes is
// its own only gram. An invalid byte counts as a rune, and an n below 1 as 1.
func WordGrams(s string, n int) []string {
	n = max(n, 1)
	grams := make([]string, 0, len(s))
	starts := make([]int, 0, usualRunes)
	for word := range strings.FieldsSeq(s) {
		padded := " " + word + " "
		starts = appendRuneStarts(starts[:0], padded)
		runes := min(n, len(starts)-1)
		for place := range len(starts) - runes {
			grams = append(grams, padded[starts[place]:starts[place+runes]])
		}
	}
	return grams
}

// appendRuneStarts appends where each rune of s begins, and the last one ends.
func appendRuneStarts(starts []int, s string) []int {
	for start := range s {
		starts = append(starts, start)
	}
	return append(starts, len(s))
}
