package bnb

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/nearby-go/nearby/internal/engine"
)

// ErrNotMetric is wrapped by the error of a build or a search that saw an axiom broken.
var ErrNotMetric = errors.New("not a metric")

func notMetric(items []int, format string, args ...any) error {
	return &ItemError{items, brokenAxiom(format, args...)}
}

func brokenAxiom(format string, args ...any) error {
	return fmt.Errorf("%w: %s; mend the function, or declare it with metric.NonMetric", ErrNotMetric, fmt.Sprintf(format, args...))
}

// CheckQuery tries the triangle of a query and two items, given their distances from
// it and from each other. It returns an error that wraps [ErrNotMetric] if that
// breaks the inequality by far more than rounding can explain. Searches may call it.
func (sp *Space) CheckQuery(first, second, between float64) error {
	longest, shortest := max(first, second, between), min(first, second, between)
	excess := max(first-second-between, second-first-between, between-first-second)
	sum := first + second + between
	if !(excess > querySlacks*sp.Slack(sum)) {
		return nil
	}
	if !sp.Integer {
		extent := sp.knownExtent()
		scale := max(sp.scale, extent, longest)
		tolerated := maxGrain
		if shortest < sp.closest || sp.Len < wellChecked {
			tolerated = maxUnseenGrain
		}
		if extent == noExtent || impliedGrain(excess, shortest, sum, scale) <= scale*tolerated {
			return nil
		}
	}
	return brokenAxiom("with the query they break the triangle inequality: they are %v apart, but %v and %v from it", between, first, second)
}

// Check looks for a broken axiom, and sets Noise. It measures each item against
// itself, which also finds an item that makes distances NaN, and tries every
// pair and triple of a small sample. An index calls it before any builder runs.
//
// A few close items say nothing of a metric's scale, against which errors are
// judged. So it takes the space that they are being added to, or nil.
func (sp *Space) Check(larger *Space) error {
	sp.floor = leastNoise
	sp.Noise = sp.floor
	if sp.Proven {
		return nil
	}
	worst, least, most, err := sp.selfDistances()
	if err != nil || sp.NoTriangle || sp.Len == 0 {
		return err
	}
	callsPerItem := surveyCalls
	if larger != nil && larger.Len/2 > sp.Len {
		callsPerItem = resurveyCalls
	}
	sample, d, err := sp.survey(callsPerItem)
	if err != nil {
		return err
	}
	sp.scale = max(sp.extent, larger.knownExtent())
	sp.floor += noiseMargin * most
	sp.Noise = sp.floor

	// Among items that differ, rounding is small, and not the same for all.
	suspect := most > sp.scale/2 || least == most && most > sp.scale*Rounding
	if most > 0 && sp.whole(most) || suspect && countDistinct(d[0]) >= enoughUnequal {
		return notMetric([]int{worst}, "its distance to itself is %v", most)
	}
	return sp.checkMatrix(sample, d)
}

func countDistinct(distances []float64) int {
	return len(slices.Compact(slices.Sorted(slices.Values(distances))))
}

// CheckGroup tries every pair and triple of a few items. Faults and rounding both
// show best among close items, so a builder that knows of some should pass them.
func (sp *Space) CheckGroup(items []int32) error {
	d, err := sp.matrix(items)
	if err != nil {
		return err
	}
	return sp.checkMatrix(items, d)
}

func (sp *Space) checkMatrix(items []int32, d [][]float64) error {
	for i, a := range items {
		for j, b := range items[:i] {
			if there, back := d[i][j], d[j][i]; there != back && !sp.excuse(math.Abs(there-back), min(there, back), there+back) {
				return notMetric([]int{int(a), int(b)}, "their distance is %v one way and %v the other", there, back)
			}
			if err := sp.CheckTriangles(int(a), int(b), d[i][j], items[:j], d[i], d[j]); err != nil {
				return err
			}
		}
	}
	return nil
}

// CheckTriangles tries the triangle that each of some items makes with a and b,
// given its distances from those. It returns a counterexample if one breaks the
// inequality by more than rounding can explain. Many goroutines may call it at
// once. It can raise Noise, so leave [Space.Slack] to the searches.
func (sp *Space) CheckTriangles(a, b int, ab float64, items []int32, fromA, fromB []float64) error {
	for i, c := range items {
		if ac, bc := fromA[i], fromB[i]; ab > ac+bc || ac > ab+bc || bc > ab+ac {
			if err := sp.judge(int(c), b, a, bc, ab, ac); err != nil {
				return err
			}
		}
	}
	return nil
}

// judge takes a triangle of which one side is longer than the other two together.
func (sp *Space) judge(a, b, c int, ab, bc, ac float64) error {
	switch { // make ac the long side
	case ab > bc && ab > ac:
		b, c = c, b
		ab, ac = ac, ab
	case bc > ac:
		a, b = b, a
		ac, bc = bc, ac
	}
	if sp.excuse(ac-ab-bc, min(ab, bc), ab+bc+ac) {
		return nil
	}
	return notMetric([]int{a, b, c},
		"they break the triangle inequality: from the first to the third is %v, but by way of the second %v + %v", ac, ab, bc)
}

// selfDistances returns the range of the items' distances to themselves, and who has the largest.
func (sp *Space) selfDistances() (worst int, least, most float64, err error) {
	var item int
	var d float64
	measure := func(p Probe) { d = p.Distance(item, math.Inf(1)) }
	least = math.Inf(1)
	for item = range sp.Len {
		sp.From(item, measure)
		if !sp.valid(d) {
			return 0, 0, 0, &ItemError{[]int{item}, fmt.Errorf("its distance to itself is %w", engine.Invalid(d))}
		}
		least = min(least, d)
		if d > most {
			worst, most = item, d
		}
	}
	return worst, least, most, nil
}

func (sp *Space) matrix(items []int32) (d [][]float64, err error) {
	n := len(items)
	d, all := make([][]float64, n), make([]float64, n*n)
	for i := 0; i < n && err == nil; i++ {
		d[i] = all[i*n:][:n]
		err = sp.Distances(int(items[i]), items, d[i])
	}
	return d, err
}
