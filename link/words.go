package link

import (
	"cmp"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nearby-go/nearby/strs"
)

// roman has the small Roman numerals that are neither words nor initials.
var roman = map[string]string{"ii": "2", "iii": "3", "iv": "4", "vi": "6", "vii": "7", "viii": "8", "ix": "9"}

// words returns the cleaned words of both records of a pair in a field.
func (c *comparer) words(p pair, f field) (first, second []string) {
	var words [2][]string
	for side, r := range [2]int32{p.first, p.second} {
		s := c.sheets[side]
		for _, column := range f[side] {
			c.text = clean(c.text, s.Rows[s.spelt[r]][s.columns[column].index])
			for word := range strings.FieldsSeq(string(c.text)) {
				words[side] = append(words[side], cmp.Or(roman[word], word))
			}
		}
	}
	return words[0], words[1]
}

var serial = regexp.MustCompile(`^(\d\d?|i)$`)

// series parts a text from a small number at its end, which the first of a series often lacks.
func series(words []string) (stem []string, number string) {
	last := len(words) - 1
	if last > 0 && serial.MatchString(words[last]) {
		return words[:last], words[last]
	}
	return words, ""
}

// sequels reports whether two texts differ only in such a number. Unless they are
// names, one must lack it, since a house may have been given the wrong number.
func sequels(a, b []string, naming bool) bool {
	stemA, numberA := series(a)
	stemB, numberB := series(b)
	return numberA != numberB && slices.Equal(stemA, stemB) && (naming || len(a) != len(b))
}

// shortened reports whether one text is shorter than another by more than typos would make it.
func shortened(a, b []string) bool {
	const typoRunes = 2
	difference := utf8.RuneCountInString(strings.Join(a, "")) - utf8.RuneCountInString(strings.Join(b, ""))
	return max(difference, -difference) > typoRunes
}

// shareCode reports whether two texts of one sheet have a word with digits that no other record has, such as a model number.
func (v *vocabulary) shareCode(a, b []string) bool {
	const leastBytes = 5 // a shorter one may be a size or a year
	return slices.ContainsFunc(a, func(word string) bool {
		if len(word) < leastBytes || !hasDigit(word) || !slices.Contains(b, word) {
			return false
		}
		t, ok := v.numbers[newToken(wordToken, []rune(word))]
		return ok && v.counts[t][0] == 2
	})
}

func hasDigit(word string) bool { return strings.ContainsFunc(word, unicode.IsDigit) }

// addsWord reports whether one of some words is not among the others, even shortened or misspelt.
func addsWord(words, others []string) bool {
	joined := strings.Join(others, "")
	for _, word := range words {
		if slices.Contains(others, word) {
			continue
		}
		if hasDigit(word) {
			return true
		}
		spacedOtherwise := len(word) > 1 && strings.Contains(joined, word)
		if !spacedOtherwise && !slices.ContainsFunc(others, func(other string) bool { return variants(word, other) }) {
			return true
		}
	}
	return false
}

// variants reports whether two words are one, but for an abbreviation or a typo.
func variants(a, b string) bool {
	const (
		typoRunes = 4  // shorter words that differ in a letter are other words
		maxRunes  = 60 // longer ones are no words
	)
	short, long := []rune(a), []rune(b)
	if len(short) > len(long) {
		short, long = long, short
	}
	if abbreviates(short, long) {
		return true
	}
	isLong := len(long) >= typoRunes || len(long) == typoRunes-1 && syllabic(long[0])
	return isLong && len(long)-len(short) <= 1 && len(long) <= maxRunes && strs.Damerau{}.Distance(a, b) <= 1
}

// abbreviates reports whether a word is the start of another, or leaves out
// some of its letters but keeps its ends or drops its vowels, as "blvd" and "ln" do.
func abbreviates(short, long []rune) bool {
	if slices.Equal(short, long[:len(short)]) {
		return true
	}
	keepsEnd := short[len(short)-1] == long[len(long)-1]
	if short[0] != long[0] || !keepsEnd && strings.ContainsAny(string(short), "aeiou") {
		return false
	}
	for _, r := range long {
		if len(short) > 0 && short[0] == r {
			short = short[1:]
		}
	}
	return len(short) == 0
}
