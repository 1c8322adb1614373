package link

import (
	"cmp"
	"context"
	"math"
	"slices"

	"github.com/nearby-go/nearby/internal/perm"
)

const (
	// sampleRecords is the number of records whose best matches teach the weights.
	sampleRecords = 2000
	// maxExamples is the number of those matches that are looked at. The rest are too doubtful to count.
	maxExamples = 500
	// learnRounds is enough for a few telling columns to emerge from a dozen of noise.
	learnRounds = 3
	// priorExamples is the number of examples that count as much as the belief that all columns matter.
	priorExamples = 1
	// lonePrior is that belief for a column that has no counterpart.
	lonePrior = 0.1
	// weightPower flattens the weights, since even a column that often disagrees tells rivals apart.
	weightPower = 0.7
	// leastWeight leaves a column of noise the power to break a tie.
	leastWeight = 0.02
	// essentialWeight is the least weight of an essential column.
	essentialWeight = 0.7
	// categoryShare is the share of a category's surprise that is new, as a town tells the state.
	categoryShare = 0.5
	// chanceFactor is how many times more matches than chance would give are needed to learn from them.
	chanceFactor = 10
	// fewChanceFactor replaces it where chance would give less than one, as a few rows cannot have ten matches.
	fewChanceFactor = 3
)

// An example is a record's best match, with its second best as a decoy.
type example struct {
	match  pair
	decoy  int32   // or -1
	weight float64 // how sure the match is
}

// learn weighs and pairs the columns. It finds the best matches of a sample,
// gives weight to the columns that agree in those, and looks again.
func (m *model) learn(ctx context.Context) error {
	m.resetWeights()
	m.pairByName()
	if m.given || len(m.sheets[0].columns) == 1 && len(m.sheets[1].columns) == 1 {
		return nil
	}
	f := m.newFinder(0)
	blocks := f.blocks(min(m.sheets[0].len(), sampleRecords))
	var examples []example
	var emphasis []float32
	for round := range learnRounds {
		var pairs []pair
		var err error
		for _, b := range blocks {
			pairs, err = f.search(ctx, pairs, b, b.records[0], emphasis)
			if err != nil {
				return err
			}
		}
		pairs, err = m.measure(ctx, distinctPairs(pairs))
		if err != nil {
			return err
		}
		examples = bestMatches(pairs)
		m.weigh(examples, func(int, int) float64 { return 1 })
		emphasis = m.columns[0]
		m.meter.Span(doneReading, doneLearning).Report(float64(round+1) / learnRounds)
	}
	if m.byChance(examples) {
		examples = nil
	}
	m.pairByContent(examples)
	m.weigh(examples, func(side, c int) float64 {
		if m.fieldOf(side, c) < 0 && len(m.fields) > 0 {
			return lonePrior
		}
		return 1
	})
	return ctx.Err()
}

// resetWeights sets the weights that were given. A column's share of a cosine is the square of what is kept here.
func (m *model) resetWeights() {
	for side, s := range m.sheets {
		greatest := 0.0
		for _, c := range s.columns {
			greatest = max(greatest, cmp.Or(c.weight, 1))
		}
		m.columns[side] = make([]float32, len(s.columns))
		for i, c := range s.columns {
			const least = 1e-12 // so that products of weights do not vanish in a float32
			m.columns[side][i] = float32(math.Sqrt(max(cmp.Or(c.weight, 1)/greatest, least)))
		}
	}
}

// bestMatches returns the surest examples among pairs that are ordered by their first records.
func bestMatches(pairs []pair) []example {
	var examples []example
	runs(pairs, func(from, to int) {
		options := pairs[from:to]
		slices.SortStableFunc(options, func(a, b pair) int { return cmp.Compare(b.value, a.value) })
		var best leaders
		for _, p := range options {
			best.add(p.value)
		}
		sure := float64(margin(options[0].value, best.rivals()))
		e := example{match: options[0], decoy: -1, weight: sure * sure * sure}
		if len(options) > 1 {
			e.decoy = options[1].second
		}
		if e.weight > 0 {
			examples = append(examples, e)
		}
	})
	slices.SortStableFunc(examples, func(a, b example) int { return cmp.Compare(b.weight, a.weight) })
	return examples[:min(len(examples), maxExamples)]
}

// effectiveCount returns the number of equally sure examples that would say as much (Kish),
// less the first few unless they are sure.
func effectiveCount(examples []example) float64 {
	var sum, squares float64
	for _, e := range examples {
		sum += e.weight
		squares += e.weight * e.weight
	}
	if squares == 0 {
		return 0
	}
	const (
		sure  = 0.125 // the weight of an example with a margin of one half
		lucky = 1.5   // examples that any two tables have
	)
	count := sum * sum / squares
	return max(min(count, sum/sure), count-lucky)
}

// An agreement is the mean of some measure of a field's overlap, over three kinds of pairs.
type agreement struct{ matches, decoys, strangers mean }

// A mean is a weighted one. It is 0 until something is added.
type mean struct{ sum, weight float64 }

func (m *mean) add(value, weight float64) {
	m.sum += weight * value
	m.weight += weight
}

func (m mean) value() float64 {
	if m.weight == 0 {
		return 0
	}
	return m.sum / m.weight
}

func (m *model) agreement(f field, examples []example, measure func(overlap) float64) (a agreement) {
	means := [...]*mean{&a.matches, &a.strangers, &a.decoys}
	records := m.sheets[1].len()
	for _, e := range examples {
		first := e.match.first
		stranger := int32((int(e.match.second) + 1) % records) // the records are in random order
		if m.single() && stranger == first {
			stranger = int32((int(first) + 1) % records)
		}
		pairs := []pair{e.match, {first: first, second: stranger}, {first: first, second: e.decoy}}
		if e.decoy < 0 {
			pairs = pairs[:2]
		}
		m.worker(0).overlaps(f, pairs, func(i int, o overlap) {
			if !o.missing() && (i == 0 || pairs[i].second != e.match.second) {
				means[i].add(measure(o), e.weight)
			}
		})
	}
	return a
}

// found returns how much of a column's cells is found anywhere in the other record.
func (m *model) found(side, c int, examples []example) agreement {
	var f field
	f[side] = []int{c}
	f[1-side] = perm.Identity[int](len(m.sheets[1-side].columns))
	return m.agreement(f, examples, func(o overlap) float64 { return min(float64(o.shared/o.squares[side]), 1) })
}

// weigh gives each column a weight by how much better it agrees in matches than in other pairs.
func (m *model) weigh(examples []example, prior func(side, c int) float64) {
	n := effectiveCount(examples)
	for side, s := range m.sheets {
		lifts := make([]float64, len(s.columns))
		greatest := math.SmallestNonzeroFloat64
		for c := range lifts {
			a := m.found(side, c, examples)
			lifts[c] = max(a.matches.value()-(a.decoys.value()+a.strangers.value())/2, 0)
			greatest = max(greatest, lifts[c])
		}
		for c, lift := range lifts {
			weight := (n*(lift/greatest) + priorExamples*prior(side, c)) / (n + priorExamples)
			if s.columns[c].essential() {
				weight = max(weight, essentialWeight)
			}
			m.columns[side][c] = float32(max(math.Pow(weight, weightPower), leastWeight))
		}
	}
}

// byChance reports whether the columns that agree in the examples would do so in about
// as many pairs of strangers. Among people who are all different, the best matches
// share a first name and a house number, and weights for those would make them perfect.
func (m *model) byChance(examples []example) bool {
	var all, surprise float64
	for _, e := range examples {
		all += e.weight
	}
	for side, s := range m.sheets {
		for c := range s.columns {
			a := m.found(side, c, examples)
			if lift := a.matches.value() - a.strangers.value(); lift > 0 {
				agreeing := a.matches.weight / all * lift / (1 - a.strangers.value())
				if m.single() && s.profile[c].category {
					agreeing *= categoryShare
				}
				surprise += agreeing * s.profile[c].surprise / 2 // the mean of both sheets
			}
		}
	}
	pairs := float64(min(m.sheets[0].len(), sampleRecords)) * float64(m.sheets[1].len())
	strangers := pairs * math.Exp(-surprise)
	if strangers <= 1 {
		return effectiveCount(examples) < fewChanceFactor*strangers
	}
	if m.single() && !slices.ContainsFunc(m.sheets[0].columns, func(c column) bool { return c.naming }) {
		// Rows without names are often events, such as the flights on a few routes. Their
		// columns depend on each other, so far more strangers agree than this estimate says.
		return true
	}
	return effectiveCount(examples) < chanceFactor*strangers
}
