package link

import (
	"cmp"
	"slices"
)

const (
	// leastGain is how much more two columns must agree in matches than in strangers to be paired.
	leastGain = 0.15
	// leastExamples is the effective number of examples below which they are chance.
	leastExamples = 0.5
	// pairingExamples is enough to see such a gain, and keeps wide tables quick.
	pairingExamples = 200
)

// fieldOf returns the field of a column, or -1.
func (m *model) fieldOf(side, c int) int {
	return slices.IndexFunc(m.fields, func(f field) bool { return slices.Contains(f[side], c) })
}

func (m *model) pairByName() {
	if len(m.sheets[0].columns) == 1 && len(m.sheets[1].columns) == 1 {
		m.fields = []field{{{0}, {0}}}
		return
	}
	unpaired := map[string][]int{}
	for d, c := range m.sheets[1].columns {
		unpaired[c.key] = append(unpaired[c.key], d)
	}
	for c, own := range m.sheets[0].columns {
		if others := unpaired[own.key]; len(others) > 0 {
			m.fields = append(m.fields, field{{c}, {others[0]}})
			unpaired[own.key] = others[1:]
		}
	}
}

// pairByContent pairs the columns that agree in the examples. A column joins a field
// that has a counterpart already if that agrees better with it, as a name does with both its parts.
func (m *model) pairByContent(examples []example) {
	if effectiveCount(examples) < leastExamples {
		return
	}
	examples = examples[:min(len(examples), pairingExamples)]
	gain := func(f field) float64 {
		a := m.agreement(f, examples, overlap.cosine)
		return a.matches.value() - a.strangers.value()
	}
	type option struct {
		columns [2]int
		gain    float64
	}
	var options []option
	firsts, seconds := m.pairable(0, examples), m.pairable(1, examples)
	for _, c := range firsts {
		unpaired := m.fieldOf(0, c) < 0
		for _, d := range seconds {
			if unpaired || m.fieldOf(1, d) < 0 {
				options = append(options, option{[2]int{c, d}, gain(field{{c}, {d}})})
			}
		}
	}
	options = slices.DeleteFunc(options, func(o option) bool { return o.gain < leastGain })
	slices.SortStableFunc(options, func(a, b option) int { return cmp.Compare(b.gain, a.gain) })
	for _, o := range options {
		homes := [2]int{m.fieldOf(0, o.columns[0]), m.fieldOf(1, o.columns[1])}
		if max(homes[0], homes[1]) < 0 {
			m.fields = append(m.fields, field{{o.columns[0]}, {o.columns[1]}})
			continue
		}
		if side := slices.Index(homes[:], -1); side >= 0 {
			home := &m.fields[homes[1-side]]
			wider := *home
			wider[side] = slices.Concat(wider[side], []int{o.columns[side]})
			if gain(wider) > gain(*home) {
				*home = wider
			}
		}
	}
}

// pairable returns the columns of text whose cells turn up in their matches at all.
func (m *model) pairable(side int, examples []example) (columns []int) {
	for c, own := range m.sheets[side].columns {
		a := m.found(side, c, examples)
		if !own.isPlace() && a.matches.value()-a.strangers.value() >= leastGain/2 {
			columns = append(columns, c)
		}
	}
	return columns
}
