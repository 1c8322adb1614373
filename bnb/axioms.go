package bnb

import (
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
)

// ErrNotMetric is wrapped by the error of a build that saw an axiom broken.
var ErrNotMetric = errors.New("not a metric")

func notMetric(items []int, format string, args ...any) error {
	return &ItemError{items, fmt.Errorf("%w: %s; mend the function, or declare it with metric.NonMetric",
		ErrNotMetric, fmt.Sprintf(format, args...))}
}

// CheckTriangle returns a counterexample if three items' distances break the
// triangle inequality by more than rounding can explain.
func (sp *Space) CheckTriangle(a, b, c int, ab, bc, ac float64) error {
	longest, sum := max(ab, bc, ac), ab+bc+ac
	switch {
	case longest-(sum-longest) <= sp.Slack(sum):
		return nil
	case longest == ab:
		b, c, ab, ac = c, b, ac, ab
	case longest == bc:
		a, b, ac, bc = b, a, bc, ac
	}
	return notMetric([]int{a, b, c},
		"they break the triangle inequality: from the first to the third is %v, but by way of the second %v + %v", ac, ab, bc)
}

// Check looks for a broken axiom, and sets Noise. It measures each item against
// itself, which also finds an item that makes distances NaN, and tries every
// pair and triple of a small sample. An index calls it before any builder runs.
func (sp *Space) Check() error {
	sp.Noise = 8 * math.SmallestNonzeroFloat64
	if sp.Proven {
		return nil
	}
	worst, self, err := sp.largestSelfDistance()
	if err != nil || sp.NoTriangle {
		return err
	}
	sp.Noise += 4 * self

	sample, scale := sp.sample(), 1.0
	d := make([][]float64, len(sample))
	for i, item := range sample {
		d[i] = make([]float64, len(sample))
		if err := sp.Distances(int(item), sample, d[i]); err != nil {
			return err
		}
		scale = max(scale, slices.Max(d[i]))
	}
	if self > scale*Rounding {
		return notMetric([]int{worst}, "its distance to itself is %v", self)
	}
	for i, a := range sample {
		for j, b := range sample[:i] {
			if math.Abs(d[i][j]-d[j][i]) > sp.Slack(d[i][j]) {
				return notMetric([]int{int(a), int(b)}, "their distance is %v one way and %v the other", d[i][j], d[j][i])
			}
			for k, c := range sample[:j] {
				if err := sp.CheckTriangle(int(c), int(b), int(a), d[k][j], d[j][i], d[k][i]); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

func (sp *Space) largestSelfDistance() (worst int, largest float64, err error) {
	for item := range sp.Len {
		var d float64
		sp.From(item, func(p Probe) { d = p.Distance(item, math.Inf(1)) })
		if !sp.valid(d) {
			return 0, 0, &ItemError{[]int{item}, fmt.Errorf("its distance to itself is %w", invalid(d))}
		}
		if d > largest {
			worst, largest = item, d
		}
	}
	return worst, largest, nil
}

// sample draws one item from each of some equal stretches, so few that all
// their pairs cost at most 16 distances for each item of the space.
func (sp *Space) sample() []int32 {
	sample := make([]int32, min(sp.Len, 48, int(4*math.Sqrt(float64(sp.Len)))))
	random := rand.New(rand.NewPCG(1, uint64(sp.Len)))
	for i := range sample {
		stride := sp.Len / len(sample)
		sample[i] = int32(i*stride + random.IntN(stride))
	}
	return sample
}
