package link

import (
	"cmp"
	"context"
	"slices"

	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/internal/progress"
)

// The shares of the work that are done when each stage ends.
const (
	doneReading   = 0.15
	doneLearning  = 0.25
	doneSearching = 0.8
	doneComparing = 0.9
)

// A model knows how to compare the records of two sheets, or of one with itself.
type model struct {
	*vocabulary
	sheets  [2]*sheet // the first is the smaller, unless its rows may share a partner
	swapped bool      // the first is the right table
	many    bool
	ids     []string
	given   bool         // the weights were given, not learnt
	columns [2][]float32 // each column's weight
	fields  []field
	meter   progress.Meter
	workers []*comparer
}

// A field is the columns of each sheet that hold the same thing.
type field [2][]int

// newModel reads one or two tables, and learns how to compare their rows.
func newModel(ctx context.Context, o Options, tables ...Table) (*model, error) {
	if err := cmp.Or(ctx.Err(), o.check()); err != nil {
		return nil, err
	}
	sources, ids, err := chooseColumns(o, tables)
	if err != nil {
		return nil, err
	}
	m := &model{
		many:    o.Many && len(tables) == 2,
		ids:     ids,
		given:   slices.ContainsFunc(o.Columns, func(c Column) bool { return c.Weight > 0 }),
		meter:   o.Progress,
		workers: make([]*comparer, parallel.Workers()),
	}
	sheets := make([]*sheet, len(sources))
	for i, src := range sources {
		sheets[i], err = newSheet(ctx, src)
		if err != nil {
			return nil, err
		}
		m.meter.Span(0, doneReading).Report(float64(i+1) / float64(len(sources)+1))
	}
	if last := sheets[len(sheets)-1]; !m.many && last.len() < sheets[0].len() {
		slices.Reverse(sheets)
		m.swapped = true
	}
	m.sheets = [2]*sheet{sheets[0], sheets[len(sheets)-1]}
	m.vocabulary, err = newVocabulary(ctx, sheets)
	if err != nil {
		return nil, err
	}
	m.meter.Report(doneReading)
	return m, m.learn(ctx)
}

// single reports whether one sheet is compared with itself.
func (m *model) single() bool { return m.sheets[0] == m.sheets[1] }

// each is chunks with a comparer for each core.
func (m *model) each(ctx context.Context, n int, task func(c *comparer, from, to int)) error {
	return chunks(ctx, len(m.workers), n, func(worker, from, to int) { task(m.worker(worker), from, to) })
}

func (m *model) worker(i int) *comparer {
	if m.workers[i] == nil {
		m.workers[i] = &comparer{model: m, dense: make([]float32, len(m.weights))}
	}
	return m.workers[i]
}

// leadColumns returns a field's first column in each sheet, which says what it holds.
func (m *model) leadColumns(f field) (first, second *column) {
	return &m.sheets[0].columns[f[0][0]], &m.sheets[1].columns[f[1][0]]
}

// fieldWeight returns the greatest weight among a field's columns.
func (m *model) fieldWeight(f field) (weight float32) {
	for side, columns := range f {
		for _, c := range columns {
			weight = max(weight, m.columns[side][c])
		}
	}
	return weight
}

// describe returns a result that has no pairs yet.
func (m *model) describe(cut float64) *Result {
	r := &Result{Cut: cut, IDs: m.ids}
	fields := slices.Clone(m.fields)
	for side, s := range m.sheets {
		for c := range s.columns {
			if m.fieldOf(side, c) < 0 {
				var alone field
				alone[side] = []int{c}
				fields = append(fields, alone)
			}
		}
	}
	for _, f := range fields {
		var names [2][]string
		for side, s := range m.sheets {
			for _, c := range slices.Sorted(slices.Values(f[side])) {
				names[side] = append(names[side], s.names(s.columns[c])...)
			}
		}
		if m.swapped {
			names[0], names[1] = names[1], names[0]
		}
		weight := float64(m.fieldWeight(f))
		r.Fields = append(r.Fields, Field{Left: names[0], Right: names[1], Weight: weight * weight})
	}
	slices.SortStableFunc(r.Fields, func(a, b Field) int { return cmp.Compare(b.Weight, a.Weight) })
	for i := range slices.Backward(r.Fields) {
		r.Fields[i].Weight /= r.Fields[0].Weight
	}
	return r
}

// rowPairs returns the rows that a pair of records links. Equal rows are paired in their order.
func (m *model) rowPairs(p pair) []Pair {
	first, second := m.sheets[0].rows[p.first], m.sheets[1].rows[p.second]
	if m.swapped {
		first, second = second, first
	}
	if m.many {
		second = slices.Repeat(second[:1], len(first))
	}
	pairs := make([]Pair, min(len(first), len(second)))
	for i := range pairs {
		pairs[i] = Pair{Left: int(first[i]), Right: int(second[i]), Score: toScore(p.value)}
	}
	return pairs
}
