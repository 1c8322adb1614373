// Package strs has metrics for strings: [Levenshtein], [Damerau] and [Hamming].
//
// They count runes, at any length. Each byte of invalid UTF-8 counts as a symbol
// that equals only the same byte. Nothing is normalised: fold case and compose
// accents first if they should not count.
//
// The metrics bring an index of their own, which nearby.New picks. It serves
// every radius and every k, for words and long strings alike, in any script.
package strs

import (
	"fmt"

	"github.com/nearby-go/nearby/metric"
)

// Levenshtein is the fewest insertions, deletions and substitutions of runes
// that turn one string into another.
type Levenshtein struct{}

// Distance implements [metric.Metric].
func (Levenshtein) Distance(a, b string) float64 { return levenshtein.distance(a, b) }

// Traits states the metric's promises and fast paths.
func (m Levenshtein) Traits() metric.Traits[string] { return levenshtein.traits(m, "levenshtein") }

// Damerau is [Levenshtein] with one more edit: the swap of two adjacent runes.
// Swapped runes may be edited again, so "on" is 2 from "neo". The optimal string
// alignment that many libraries give this name forbids that, and is no metric.
type Damerau struct{}

// Distance implements [metric.Metric].
func (Damerau) Distance(a, b string) float64 { return damerau.distance(a, b) }

// Traits states the metric's promises and fast paths.
func (m Damerau) Traits() metric.Traits[string] { return damerau.traits(m, "damerau") }

// Hamming is the number of places in which two strings have different runes.
// An index returns an error for an item or a query of another length.
type Hamming struct{}

// Distance implements [metric.Metric]. It panics if the lengths differ.
func (Hamming) Distance(a, b string) float64 {
	d, ok := mismatches(a, b, unlimited)
	if !ok {
		panic(fmt.Sprintf("strs: Hamming distance between strings of %d and %d runes", length(a), length(b)))
	}
	return float64(d)
}

// Traits states the metric's promises and fast paths.
func (m Hamming) Traits() metric.Traits[string] { return hamming.traits(m, "hamming") }

// edits says which edits a metric allows. Each allows those of the one before.
type edits int

const (
	hamming     edits = iota // substitutions
	levenshtein              // insertions and deletions
	damerau                  // swaps
)

func (e edits) traits(owner metric.Metric[string], name string) metric.Traits[string] {
	return metric.Traits[string]{Owner: owner, Name: name, Integer: true, Proven: true, Pack: e.pack, Adopt: e.adopt, Builder: builder{}}
}
