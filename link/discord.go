package link

import "slices"

// A discord says how far the records of a pair disagree. Copies of a text omit, shorten and
// misspell words. Texts about siblings, which are different things that are alike, replace
// words, as "black" with "white" or 2007 with 2008. Such a field is a contradiction.
type discord uint8

const (
	concord       discord = iota // they differ only in typos, abbreviations and missing cells
	omission                     // one of them also lacks words, or a minor field differs
	contradiction                // one field is a contradiction, and each further one adds 1
	maxDiscord    discord = 6    // that or more
)

// The numbers of contradictions that some fields count as.
const (
	otherYear = 2 // and one more unless it may be a typo
	otherName = 3
	sequel    = int(maxDiscord)
)

const (
	// The contradictions of a field count if it has tellingWeight, and in full if it has majorWeight.
	tellingWeight = 0.15
	majorWeight   = 0.45
	// hopelessSimilarity is that below which the words of a pair are not worth comparing.
	hopelessSimilarity = 0.35
	// samePlace is the level of places that are less than 1 km apart.
	samePlace = 4
	// unlikeText is the level of texts that have next to nothing in common.
	unlikeText = 2
	// proseWords is the length above which a text is reworded, not contradicted.
	proseWords = 50
	// labelWords is the length up to which a text may be a colour or a model number.
	labelWords = 3
)

// A tally counts the differences between the fields of two records.
type tally struct {
	firm  int  // contradictions
	loose int  // those that may be other words for the same, or another price
	minor int  // those in minor fields
	omits bool // a text lacks words of the other
	coded bool // the names share a code, which excuses all but the firm contradictions
}

// discord compares the records of a pair word by word.
func (c *comparer) discord(p pair, levels []level) discord {
	var t tally
	for i, f := range c.fields {
		if t.firm < int(maxDiscord) && c.fieldWeight(f) >= tellingWeight {
			c.tally(&t, p, f, levels[i*aspects:])
		}
	}
	contradictions := t.firm + t.loose + max(t.minor-1, 0)
	switch {
	case t.coded && t.firm == 0:
		return concord
	case contradictions == 0 && !t.omits && t.minor == 0:
		return concord
	}
	return discord(min(int(omission)+contradictions, int(maxDiscord)))
}

// tally adds the difference in one field, given its levels.
func (c *comparer) tally(t *tally, p pair, f field, levels []level) {
	first, second := c.leadColumns(f)
	text, place := levels[0], levels[1]
	if first.isPlace() && place != 0 && place < samePlace {
		t.firm++
	}
	if text == 0 || text == bestLevel {
		return
	}
	a, b := c.words(p, f)
	if first.years && second.years {
		t.firm += otherYear
		if !slices.EqualFunc(a, b, variants) {
			t.firm++
		}
		return
	}
	length := max(len(a), len(b))
	if length > proseWords {
		t.omits = true
		return
	}
	naming := first.naming || second.naming
	listed := c.listed(0, p.first, f) && c.listed(1, p.second, f)
	switch aAdds, bAdds := listed || addsWord(a, b), listed || addsWord(b, a); {
	case sequels(a, b, naming):
		t.firm += sequel
	case !aAdds || !bAdds:
		t.omits = t.omits || aAdds || bAdds || naming && shortened(a, b)
	case naming && text <= unlikeText:
		t.firm += otherName
	case naming:
		t.loose++
		t.coded = c.single() && c.shareCode(a, b)
	case c.fieldWeight(f) < majorWeight && !slices.ContainsFunc(a, hasDigit) && !slices.ContainsFunc(b, hasDigit):
		t.minor++
	case first.numeric || length > labelWords:
		t.loose++
	default:
		t.firm++
	}
}

// listed reports whether a record has a common value of a category. That is no typo or
// abbreviation of another one, however alike they look, as men and women do.
func (m *model) listed(side int, r int32, f field) bool {
	const common = 5 // records
	s, c := m.sheets[side], f[side][0]
	return s.profile[c].category && !slices.ContainsFunc(s.cellTokens(r, c), func(t token) bool { return m.counts[t][0]+m.counts[t][1] < common })
}

// clashes returns the number of a pair's contradictions that speak against a
// match in any table: another year, another name, or the name of a sequel.
func (c *comparer) clashes(p pair, levels []level) (count uint8) {
	for i, f := range c.fields {
		own := levels[i*aspects:]
		switch first, second := c.leadColumns(f); {
		case first.years && second.years:
			count += yearClashes[own[1]]
		case (first.identifying || second.identifying) && p.value >= hopelessSimilarity:
			var t tally
			c.tally(&t, p, f, own)
			count += uint8(min(t.firm, otherName))
		}
	}
	return count
}

// yearClashes has the clashes of two years by their level. Sources often differ by one year.
var yearClashes = [bestLevel + 1]uint8{0, 3, 3, 3, otherYear, otherYear, 1, 0}

// forgiveTypos raises the similarity of pairs that contradict each other nowhere, in a table
// of few rows. A larger one shows how similar its matches are, and needs no such guess.
func (c *comparer) forgiveTypos(p *pair, levels []level) {
	const (
		forgiven  = 0.55 // of what a pair lacks of a perfect similarity
		least     = 0.05 // a share that is worth the time
		something = 0.1  // the similarity of two short names with a typo is little more
	)
	share := float32(forgiven * priorShare(c.sheets[0].len()))
	if share >= least && p.value >= something && c.discord(*p, levels) <= omission {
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
