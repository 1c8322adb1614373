// Package sets has distances between sets, and between sparse vectors.
//
// [Jaccard] compares the elements that two sets share, such as tags, or the
// n-grams that [Grams] takes from a text.
//
// [Cosine] compares [Weighted] vectors, in which some elements count for more
// than others. For text, cut each document into words or [WordGrams], count them with
// [FitTFIDF], and make the vectors of documents and queries with [TFIDF.Weigh].
//
// Both bring an inverted index, which nearby.New picks, and which is exact for
// every radius and every k.
//
// [Hausdorff] compares sets of points, such as outlines, under any other metric.
package sets

import (
	"cmp"
	"errors"
	"slices"
)

// A Set lists its elements. Their order and repeats do not matter, but a set
// from [Of] or [Grams], which is ascending and has none, is measured fastest.
type Set[E cmp.Ordered] []E

// Of returns the set of the elements. It neither changes nor keeps the slice.
func Of[E cmp.Ordered](elements ...E) Set[E] {
	return arrange(slices.Clone(elements))
}

// arrange sorts the elements and drops repeats, in place.
func arrange[E cmp.Ordered](elements []E) Set[E] {
	slices.Sort(elements)
	return slices.CompactFunc(elements, func(a, b E) bool { return cmp.Compare(a, b) == 0 })
}

// ascending returns s in the form that [Of] gives. If that takes a copy, it reuses spare.
func (s Set[E]) ascending(spare *Set[E]) Set[E] {
	if ascends(s) {
		return s
	}
	*spare = arrange(append((*spare)[:0], s...))
	return *spare
}

// ascends reports whether each element is greater than the one before.
func ascends[E cmp.Ordered](elements []E) bool {
	for i := 1; i < len(elements); i++ {
		if !cmp.Less(elements[i-1], elements[i]) {
			return false
		}
	}
	return true
}

var errNaN = errors.New("the set has a NaN, which cannot be an element")

// hasNaN is for sorted elements, where one would come first.
func hasNaN[E cmp.Ordered](sorted []E) bool { return len(sorted) > 0 && sorted[0] != sorted[0] }
