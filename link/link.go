// Package link finds the rows of tables that stand for the same thing, with no
// threshold to guess and no labels.
//
// [Tables] links the rows of two tables, and [Dedupe] groups those of one. Both
// choose and pair the columns, learn from the data how much each matters, and
// choose the score at which to cut. Case, accents, punctuation and spacing do not
// count, and an empty cell is missing.
//
// The result is the same on any number of cores. The order of the rows decides
// only among rows that are equal.
package link

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
)

// A Table is rows of text. Each row has a cell for each column.
type Table struct {
	Columns []string
	Rows    [][]string
}

// A Column names a column of each table.
type Column struct {
	Name  string
	Right string // its name in the right table, if that is another
	// Weight is how much the column counts. If no column has one, the weights
	// are learnt. Otherwise a column without one has 1.
	Weight float64
}

// Options adjust [Tables] and [Dedupe]. The zero value serves most data.
type Options struct {
	// Columns are compared. By default all are, but for row ids and Block.
	Columns []Column
	// Block demands equal cells in these columns, which must not be missing.
	Block []Column
	// MinScore, from 0 to 1, replaces the cut. It changes no score.
	MinScore *float64
	// Many lets several left rows share a right one. Dedupe has no use for it.
	Many bool
	// Progress is told the share of the work that is done, on the caller's goroutine.
	Progress func(done float64)
}

// A Pair is two rows, counted from 0, with a score from 0 to 1 that has four decimals.
type Pair struct {
	Left, Right int
	Score       float64
}

// A Field is columns that were compared with each other. A side has several
// where it splits what the other has in one, and none if the other's column
// was only compared with its whole rows.
type Field struct {
	Left, Right []string
	Weight      float64 // the greatest is 1
}

// A Result says what matched, and how that was decided.
type Result struct {
	// Pairs are the matches, in the order of their rows. Those of [Dedupe] are
	// the pairs through which rows or groups were joined.
	Pairs []Pair
	// Rejected are the best options of rows that fell short of the cut.
	Rejected []Pair
	// Groups has each row's group, numbered from 0 in order of appearance. It is nil for [Tables].
	Groups []int
	// Cut is the least score of a match.
	Cut float64
	// Fields are what was compared, the weightiest first.
	Fields []Field
	// IDs are the columns that were ignored as row ids.
	IDs []string
}

// Tables finds for each left row the right row that is the same thing, if there is
// one. A row is linked at most once, unless [Options.Many] frees the right ones.
func Tables(ctx context.Context, left, right Table, o Options) (*Result, error) {
	m, err := newModel(ctx, o, left, right)
	if err != nil {
		return nil, err
	}
	c, err := m.compare(ctx)
	if err != nil {
		return nil, err
	}
	chosen, cut, err := m.match(ctx, c)
	if err != nil {
		return nil, err
	}
	r := m.describe(o.cut(cut))
	for _, p := range chosen {
		for _, rows := range m.rowPairs(p) {
			r.add(rows)
		}
	}
	r.sort()
	m.meter.Report(1)
	return r, nil
}

// Dedupe puts the rows that are the same thing into one group. The rows of a
// group are alike on average, so a chain of similar rows does not become one.
func Dedupe(ctx context.Context, t Table, o Options) (*Result, error) {
	m, err := newModel(ctx, o, t)
	if err != nil {
		return nil, err
	}
	c, err := m.compare(ctx)
	if err != nil {
		return nil, err
	}
	j, err := m.newJudge(ctx, c)
	if err != nil {
		return nil, err
	}
	r := m.describe(o.cut(j.cut))
	err = r.group(ctx, len(t.Rows), m.sheets[0].rows, j.pairs, j.score)
	if err != nil {
		return nil, err
	}
	m.meter.Report(1)
	return r, nil
}

func (o *Options) check() error {
	if s := o.MinScore; s != nil && !(0 <= *s && *s <= 1) {
		return fmt.Errorf("the least score is %v, but scores run from 0 to 1", *s)
	}
	for _, c := range slices.Concat(o.Columns, o.Block) {
		if !(c.Weight >= 0) || math.IsInf(c.Weight, 1) {
			return fmt.Errorf("the column %q has the weight %v, but a weight must be finite and not negative", c.Name, c.Weight)
		}
	}
	if slices.ContainsFunc(o.Block, func(c Column) bool { return c.Weight != 0 }) {
		return errors.New("a column of the block takes no weight, as its cells must be equal")
	}
	return nil
}

// cut returns the least score of a match, given the strength that the data suggests.
func (o *Options) cut(strength float32) float64 {
	if o.MinScore != nil {
		return *o.MinScore
	}
	return toScore(strength)
}

// toScore maps the strength of a pair, which has no bounds, to a score. Doubtful
// pairs keep their value, and the sure ones are squeezed in below 1.
func toScore(strength float32) float64 {
	const knee = 0.8
	score := max(float64(strength), 0)
	if score > knee {
		score = knee + (1-knee)*math.Tanh((score-knee)/(1-knee))
	}
	return roundScore(score)
}

// roundScore makes a score the number that is printed, so that a printed score can serve as a cut.
func roundScore(score float64) float64 { return math.Round(score*1e4) / 1e4 }

func (r *Result) add(p Pair) {
	if p.Score >= r.Cut {
		r.Pairs = append(r.Pairs, p)
	} else {
		r.Rejected = append(r.Rejected, p)
	}
}

func (r *Result) sort() {
	byRows := func(a, b Pair) int { return cmp.Or(a.Left-b.Left, a.Right-b.Right) }
	slices.SortFunc(r.Pairs, byRows)
	slices.SortFunc(r.Rejected, byRows)
}

// Keep returns one row of each group, in ascending order: that of the highest
// merit, and of those the first. A nil merit keeps the first rows.
func (r *Result) Keep(merit func(row int) int) []int {
	var kept []int
	for row, group := range r.Groups {
		switch {
		case group == len(kept):
			kept = append(kept, row)
		case merit != nil && merit(row) > merit(kept[group]):
			kept[group] = row
		}
	}
	slices.Sort(kept)
	return kept
}

// Filled returns the number of a row's cells that are not missing, as a merit for [Result.Keep].
func (t Table) Filled(row int) (cells int) {
	for _, cell := range t.Rows[row] {
		if !blank(cell) {
			cells++
		}
	}
	return cells
}
