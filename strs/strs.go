// Package strs has distances between strings, and an index that searches them exactly.
//
// Five count edits:
//
//   - [Levenshtein] inserts, deletes or replaces a rune.
//   - [Damerau] also swaps two, as typists do.
//   - [Indel] only inserts and deletes.
//   - [Hamming] only replaces, in codes of one length.
//   - [Prefix] counts those from the query to the start of an item, for autocomplete.
//
// Three are scores from 0 for equal strings to 1, so that one threshold suits short
// and long strings: [Normalized], [Ratio] and [JaroWinkler]. They have the values of
// RapidFuzz's normalized distances. Each is a fraction that is rounded once, so 1
// edit in 5 runes is within the radius 0.2.
//
// All count runes, at any length. Each byte of invalid UTF-8 counts as a symbol
// that equals only the same byte. Nothing is normalised: fold case and compose
// accents first if they should not count.
//
// Give one of them to nearby.New, which builds this package's index. That serves
// every radius and every k, for words and long strings alike, in any script.
package strs

import "github.com/nearby-go/nearby/metric"

// Levenshtein is the fewest insertions, deletions and substitutions of runes
// that turn one string into another.
type Levenshtein struct{}

var levenshtein = &edits{recurrence: withSubstitutions}

// Distance implements [metric.Metric].
func (Levenshtein) Distance(a, b string) float64 { return levenshtein.between(a, b) }

// Traits states the metric's promises and fast paths.
func (m Levenshtein) Traits() metric.Traits[string] { return traits(m, "levenshtein", levenshtein) }

// Damerau is [Levenshtein] with one more edit: the swap of two adjacent runes.
// Swapped runes may be edited again, so "on" is 2 from "neo". The optimal string
// alignment that many libraries give this name forbids that, and is no metric.
type Damerau struct{}

var damerau = &edits{recurrence: withSwaps}

// Distance implements [metric.Metric].
func (Damerau) Distance(a, b string) float64 { return damerau.between(a, b) }

// Traits states the metric's promises and fast paths.
func (m Damerau) Traits() metric.Traits[string] { return traits(m, "damerau", damerau) }

// Indel is the fewest insertions and deletions of runes that turn one string into
// another. That is the sum of their lengths, less twice that of their longest common subsequence.
type Indel struct{}

var indel = &edits{recurrence: onlyIndels}

// Distance implements [metric.Metric].
func (Indel) Distance(a, b string) float64 { return indel.between(a, b) }

// Traits states the metric's promises and fast paths.
func (m Indel) Traits() metric.Traits[string] { return traits(m, "indel", indel) }

// Normalized is the [Levenshtein] distance divided by the greater length, and 0 for
// two empty strings. It breaks the triangle inequality, so no tree can search it.
type Normalized struct{}

var normalized = &edits{recurrence: withSubstitutions, divisor: func(m, n int) int { return max(m, n, 1) }}

// Distance implements [metric.Metric].
func (Normalized) Distance(a, b string) float64 { return normalized.between(a, b) }

// Traits states the metric's promises and fast paths.
func (m Normalized) Traits() metric.Traits[string] { return traits(m, "normalized", normalized) }

// Ratio is the [Indel] distance divided by the sum of the lengths, and 0 for two empty
// strings. RapidFuzz's fuzz.ratio is 100 × (1 - Ratio), so a score of 85 or more is
// the radius 0.15. It breaks the triangle inequality, so no tree can search it.
type Ratio struct{}

var ratio = &edits{recurrence: onlyIndels, divisor: func(m, n int) int { return max(m+n, 1) }}

// Distance implements [metric.Metric].
func (Ratio) Distance(a, b string) float64 { return ratio.between(a, b) }

// Traits states the metric's promises and fast paths.
func (m Ratio) Traits() metric.Traits[string] { return traits(m, "ratio", ratio) }
