// Package sets has distances between sets.
//
// [Jaccard] compares the elements that two sets share, such as tags, or the
// n-grams that [Grams] takes from a text. It brings an index of its own, which
// nearby.New picks. [Hausdorff] compares sets of points under any other metric.
package sets

import (
	"cmp"
	"slices"
	"unicode/utf8"
)

// A Set lists its elements. Their order and repeats do not matter, but a set
// from [Of] or [Grams], which is ascending and has none, is measured fastest.
type Set[E cmp.Ordered] []E

// Of returns the set of the elements. It neither changes nor keeps the slice.
func Of[E cmp.Ordered](elements ...E) Set[E] {
	return arrange(slices.Clone(elements))
}

// Grams returns the set of the runs of n runes in s, without padding.
// A shorter string, even an empty one, is its own only gram. An invalid byte
// counts as a rune, and an n below 1 as 1.
func Grams(s string, n int) Set[string] {
	n = max(n, 1)
	grams := make([]string, 0, max(utf8.RuneCountInString(s)-n+1, 1))
	start, runes := 0, 0
	for end := range s {
		if runes++; runes > n {
			grams = append(grams, s[start:end])
			_, size := utf8.DecodeRuneInString(s[start:])
			start += size
		}
	}
	return arrange(append(grams, s[start:]))
}

// arrange sorts the elements and drops repeats, in place.
func arrange[E cmp.Ordered](elements []E) Set[E] {
	slices.Sort(elements)
	return slices.CompactFunc(elements, func(a, b E) bool { return cmp.Compare(a, b) == 0 })
}

// ascending returns s in the form that [Of] gives.
func (s Set[E]) ascending() Set[E] {
	for i := 1; i < len(s); i++ {
		if !cmp.Less(s[i-1], s[i]) {
			return Of(s...)
		}
	}
	return s
}
