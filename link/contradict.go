package link

import (
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/nearby-go/nearby/strs"
)

const (
	// tellingWeight is that of a column whose contradictions count.
	tellingWeight = 0.3
	// maxContradictions stands for so many and more.
	maxContradictions = 4
	// samePlace is the level of places that are less than 1 km apart.
	samePlace = 4
)

// forgiveTypos raises the similarity of pairs that contradict each other nowhere, in a table
// of few rows. A larger one shows how similar its matches are, and needs no such guess.
func (c *comparer) forgiveTypos(p *pair, levels []level) {
	const (
		forgiven  = 0.55 // of what a pair lacks of a perfect similarity
		least     = 0.05 // a share that is worth the time
		something = 0.1  // the similarity of two short names with a typo is little more
	)
	share := float32(forgiven * priorShare(c.sheets[0].len()))
	if share >= least && p.value >= something && c.contradictions(*p, levels) == 0 {
		p.value += share * c.agreeingShare(levels) * (1 - p.value)
	}
}

// agreeingShare returns the share of the fields' weight in which a pair has some text in common.
func (m *model) agreeingShare(levels []level) float32 {
	var share mean
	for i, f := range m.fields {
		agrees := 0.0
		if levels[i*aspects] > 1 {
			agrees = 1
		}
		share.add(agrees, float64(m.fieldWeight(f)))
	}
	return float32(share.value())
}

// contradictions returns the number of fields in which the records of a pair contradict each other.
func (c *comparer) contradictions(p pair, levels []level) (count uint8) {
	for i, f := range c.fields {
		text, numbers := levels[i*aspects], levels[i*aspects+1]
		switch {
		case count == maxContradictions || c.fieldWeight(f) < tellingWeight:
		case c.sheets[0].columns[f[0][0]].isPlace():
			if numbers != 0 && numbers < samePlace {
				count++
			}
		case text != 0 && text != bestLevel:
			a, b := c.words(0, p.first, f), c.words(1, p.second, f)
			if isSequel(a, b) || isSequel(b, a) {
				return maxContradictions
			}
			if contradict(a, b) {
				count++
			}
		}
	}
	return count
}

// words returns the cleaned words of a record in a field.
func (c *comparer) words(side int, r int32, f field) (words []string) {
	s := c.sheets[side]
	for _, column := range f[side] {
		c.text = clean(c.text, s.Rows[s.spelt[r]][s.columns[column].index])
		words = slices.AppendSeq(words, strings.FieldsSeq(string(c.text)))
	}
	return words
}

// contradict reports whether each of two texts has a word that the other lacks. Copies
// of a text omit, shorten and misspell words; texts about similar things replace
// them, as "black" with "white" or 2007 with 2008.
func contradict(a, b []string) bool {
	const proseWords = 50 // longer texts are reworded
	return max(len(a), len(b)) <= proseWords && addsWord(a, b) && addsWord(b, a)
}

var serial = regexp.MustCompile(`^(\d\d?|ii|iii|iv)$`)

// isSequel reports whether a text is another with a small number after it, where the first of a series has none.
func isSequel(later, first []string) bool {
	return len(later) == len(first)+1 && slices.Equal(later[:len(first)], first) && serial.MatchString(later[len(first)])
}

func addsWord(words, others []string) bool {
	joined := strings.Join(others, "")
	for _, word := range words {
		if slices.Contains(others, word) {
			continue
		}
		if strings.ContainsFunc(word, unicode.IsDigit) {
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
