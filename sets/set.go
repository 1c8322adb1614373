// Package sets has distances between sets.
//
// [Jaccard] compares the elements that two sets share, such as tags, or the
// n-grams that [Grams] takes from a text. It brings an index of its own, which
// nearby.New picks. [Hausdorff] compares sets of points under any other metric.
package sets

import (
	"cmp"
	"math/bits"
	"slices"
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
	starts := make([]int, 0, 128) // of the runes
	for start := range s {
		starts = append(starts, start)
	}
	if n = max(n, 1); len(starts) <= n {
		return Set[string]{s}
	}
	starts = append(starts, len(s))

	// Numbers sort twice as fast as strings. A key is the first bytes of a gram, and then its place.
	keys, places := make([]uint64, 0, 128), uint64(1)<<bits.Len(uint(len(starts)))-1
	for place := range len(starts) - n {
		gram, head := s[starts[place]:starts[place+n]], uint64(0)
		for i := range min(len(gram), 8) {
			head |= uint64(gram[i]) << (56 - 8*i)
		}
		keys = append(keys, head&^places|uint64(place))
	}
	slices.Sort(keys)
	grams, sorted := make(Set[string], 0, len(keys)), true
	for i, key := range keys {
		gram := s[starts[key&places]:starts[int(key&places)+n]]
		if tie := i > 0 && key^keys[i-1] <= places; !tie || gram != grams[len(grams)-1] {
			grams, sorted = append(grams, gram), sorted && !tie
		}
	}
	if !sorted {
		return arrange(grams)
	}
	return grams
}

// arrange sorts the elements and drops repeats, in place.
func arrange[E cmp.Ordered](elements []E) Set[E] {
	slices.Sort(elements)
	return slices.CompactFunc(elements, func(a, b E) bool { return cmp.Compare(a, b) == 0 })
}

// ascending returns s in the form that [Of] gives. If that takes a copy, it reuses spare.
func (s Set[E]) ascending(spare *Set[E]) Set[E] {
	for i := 1; i < len(s); i++ {
		if !cmp.Less(s[i-1], s[i]) {
			*spare = arrange(append((*spare)[:0], s...))
			return *spare
		}
	}
	return s
}
