package link

import (
	"context"
	"math"
)

// A level says how well a pair agrees in one respect, from 1 to bestLevel. It is 0 if a cell is missing.
type level = uint8

const (
	bestLevel = 7
	// aspects is the number of levels of a field: one for its text, and one for its numbers or its place.
	aspects = 2
)

// The steps between the levels, from the best down.
var (
	textSteps     = [bestLevel - 1]float64{0.001, 0.2, 0.4, 0.6, 0.8, 0.95} // 1 - cosine
	quantitySteps = [bestLevel - 1]float64{1e-9, 0.002, 0.02, 0.1, 0.25, 0.5}
	yearSteps     = [bestLevel - 1]float64{1, 2, 3, 5, 10, 20}
	placeSteps    = [bestLevel - 1]float64{0.03, 0.1, 0.3, 1, 5, 25} // km
)

func levelOf(difference float64, steps *[bestLevel - 1]float64) level {
	l := level(bestLevel)
	for _, step := range steps {
		if difference >= step {
			l--
		}
	}
	return l
}

// comparisons are the candidate pairs, with their similarities and levels.
type comparisons struct {
	pairs  []pair
	levels []level // pair by pair
	width  int
}

func (c *comparisons) of(i int) []level { return c.levels[i*c.width:][:c.width] }

func (m *model) compare(ctx context.Context) (*comparisons, error) {
	pairs, err := m.candidates(ctx)
	if err != nil {
		return nil, err
	}
	pairs, err = m.measure(ctx, pairs)
	if err != nil {
		return nil, err
	}
	all := &comparisons{pairs: pairs, width: aspects * len(m.fields)}
	all.levels = make([]level, len(pairs)*all.width)
	err = m.each(ctx, len(pairs), func(c *comparer, start, end int) {
		runs(pairs[start:end], func(from, to int) {
			c.grade(pairs[start+from:start+to], all.levels[(start+from)*all.width:])
		})
		for i := start; i < end; i++ {
			c.forgiveTypos(&pairs[i], all.of(i))
		}
	})
	m.meter.Report(doneComparing)
	return all, err
}

// grade fills in the levels of pairs that have one first record.
func (c *comparer) grade(pairs []pair, levels []level) {
	for j, f := range c.fields {
		c.overlaps(f, pairs, func(i int, o overlap) {
			own := levels[(i*len(c.fields)+j)*aspects:]
			own[0], own[1] = c.levels(f, pairs[i], o)
		})
	}
}

func (m *model) levels(f field, p pair, o overlap) (text, numbers level) {
	if o.missing() {
		return 0, 0
	}
	first, second := m.leadColumns(f)
	if first.isPlace() {
		km, _ := m.kilometres(p)
		return 0, levelOf(km, &placeSteps)
	}
	a, b := m.sheets[0].record(p.first)[f[0][0]], m.sheets[1].record(p.second)[f[1][0]]
	simple := len(f[0]) == 1 && len(f[1]) == 1
	text = levelOf(1-o.cosine(), &textSteps)
	if simple && a.text == b.text {
		text = bestLevel
	}
	if simple && first.numeric && second.numeric {
		return text, quantityLevel(float64(a.quantity), float64(b.quantity), first.years && second.years)
	}
	return text, o.numbersLevel()
}

func quantityLevel(a, b float64, years bool) level {
	switch {
	case math.IsNaN(a + b):
		return 0
	case a == b:
		return bestLevel
	case years:
		return levelOf(math.Abs(a-b), &yearSteps)
	}
	return levelOf(math.Abs(a-b)/max(math.Abs(a), math.Abs(b)), &quantitySteps)
}

// numbersLevel compares the numbers within texts, which often are all that tells two models or editions apart.
func (o overlap) numbersLevel() level {
	fewer, more := min(o.numbers[0], o.numbers[1]), max(o.numbers[0], o.numbers[1])
	switch {
	case fewer == 0:
		return 0
	case o.sharedNumbers >= more:
		return bestLevel
	case o.sharedNumbers >= fewer:
		return bestLevel - 1
	case o.sharedNumbers > 0:
		return bestLevel - 2
	}
	return bestLevel - 3
}

// evidence has, for each level of each aspect, the log of how much likelier it is in a match
// than in a near miss, as in Fellegi and Sunter's model. A missing cell has none.
type evidence [][bestLevel + 1]float32

const (
	// priorPairs is the number of pairs that count as much as the belief that a level says nothing.
	priorPairs = 20
	// levelPrior lets the better level win a tie before anything is learnt.
	levelPrior = 0.02
)

// learnEvidence counts the levels of some of the pairs.
func (c *comparisons) learnEvidence(matches, misses []int32) evidence {
	inMatches, inMisses := c.count(matches), c.count(misses)
	e := make(evidence, c.width)
	for aspect := range e {
		a, b := inMatches[aspect], inMisses[aspect]
		var allA, allB float64
		for l := 1; l <= bestLevel; l++ {
			allA += a[l]
			allB += b[l]
		}
		for l := 1; l <= bestLevel; l++ {
			prior := priorPairs * (a[l] + b[l] + 1) / (allA + allB + bestLevel)
			ratio := (a[l] + prior) / (allA + priorPairs) / ((b[l] + prior) / (allB + priorPairs))
			e[aspect][l] = float32(math.Log(ratio) - levelPrior*float64(bestLevel-l))
		}
	}
	return e
}

func (c *comparisons) count(pairs []int32) [][bestLevel + 1]float64 {
	counts := make([][bestLevel + 1]float64, c.width)
	for _, i := range pairs {
		for aspect, l := range c.of(int(i)) {
			counts[aspect][l]++
		}
	}
	return counts
}

// strength returns what a pair's levels add to its strength. It is 0 for nil evidence.
func (e evidence) strength(levels []level) (sum float32) {
	// The aspects repeat each other and the similarity, so their evidence counts for little.
	const strengthPerNat = 0.035
	for aspect := range e {
		sum += e[aspect][levels[aspect]]
	}
	return strengthPerNat * sum
}
