package main

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/nearby-go/nearby/index/join"
	"github.com/nearby-go/nearby/internal/report"
)

type joinCommand struct {
	Left  string `arg:"" help:"A file, a saved index, or - for standard input."`
	Right string `arg:"" optional:"" help:"Where each row of <left> is looked up. Without it, among the other rows of <left>."`

	Goal         queryFlags  `embed:"" set:"k=1"`
	Groups       bool        `help:"Write the groups of rows that steps of at most R connect."`
	RightColumns []string    `placeholder:"A,B" help:"The columns of <right>, if they are named otherwise."`
	Unmatched    bool        `aliases:"keep-unmatched" help:"Also write the rows of <left> with no match."`
	Flags        dataFlags   `embed:""`
	Out          outputFlags `embed:""`
}

func (*joinCommand) Help() string {
	return `Examples:

  nearby join a.csv b.csv --columns name,street --metric jaccard --ignore-case
  nearby join a.csv customers.csv -c name --right-columns customer --within 2 --unmatched
  nearby join customers.csv stores.csv --columns lat,lon -o nearest.csv
  nearby join hashes.txt --metric bits --within 4 --groups`
}

func (c *joinCommand) Run(con *console) error {
	if c.Right != "" {
		c.Flags.inherit(c.Left)
	}
	data, columns := place{[]string{c.Left, c.Right}, 1}, c.Flags.Columns
	switch {
	case c.Groups && (c.Right != "" || c.Goal.Within == nil || c.Goal.K != nil || c.Unmatched):
		return errors.New("--groups takes one file and --within, and neither -k nor --unmatched")
	case c.Right == "" && c.RightColumns != nil:
		return errors.New("--right-columns needs a second file")
	case c.Right == "":
		data = place{data.paths[:1], 0}
	case c.RightColumns != nil:
		columns = c.RightColumns
	}
	return c.Out.write(con, data.paths, func(out *output) error {
		j, err := c.Flags.start(con, data, columns)
		if err != nil {
			return err
		}
		return j.runner().join(c, out)
	})
}

func (t *typed[T]) join(c *joinCommand, out *output) error {
	table := func(left, right []string) *report.Writer {
		return out.table([]string{"left_id", "right_id", "distance"}, prefixed("left_", left), prefixed("right_", right))
	}
	if c.Right != "" {
		l := &lookup[T]{typed: t, query: c.Goal.query(1), unmatched: c.Unmatched}
		open := func() (*source, error) {
			return t.openQueries(&c.Flags.Read, place{[]string{c.Left, c.Right}, 0}, c.Flags.Columns)
		}
		return l.run(c.Left, open, table)
	}
	x, rows, err := t.index()
	if err != nil {
		return err
	}
	t.stage("joining", true)
	ctx, progress := context.Background(), join.Progress(t.progress)
	switch {
	case c.Groups:
		return writeGroups(out.table([]string{"group", "id"}, rows.Names), rows, join.Groups(ctx, x, *c.Goal.Within, progress))
	case c.Goal.Within != nil && c.Goal.K == nil:
		return writePairs(table(rows.Names, rows.Names), rows, inOrder(join.Pairs(ctx, x, *c.Goal.Within, progress)), c.Unmatched, true)
	}
	return writePairs(table(rows.Names, rows.Names), rows, join.Graph(ctx, x, c.Goal.query(1), progress), c.Unmatched, false)
}

// inOrder sorts pairs as other results are. Beyond mostHits, they pass as they come.
func inOrder(pairs iter.Seq2[join.Pair, error]) iter.Seq2[join.Pair, error] {
	return func(yield func(join.Pair, error) bool) {
		var held []join.Pair
		release := func() bool {
			slices.SortFunc(held, func(a, b join.Pair) int {
				if a.Left != b.Left {
					return a.Left - b.Left
				}
				return cmp.Or(cmp.Compare(a.Distance, b.Distance), a.Right-b.Right)
			})
			return !slices.ContainsFunc(held, func(pair join.Pair) bool { return !yield(pair, nil) })
		}
		sorting := true
		for pair, err := range pairs {
			if sorting && err == nil && len(held) < mostHits {
				held = append(held, pair)
				continue
			}
			if sorting && !release() || !yield(pair, err) {
				return
			}
			sorting, held = false, nil
		}
		release()
	}
}

// writePairs writes the pairs within one sheet, then the rows with no match if
// they are wanted. A mutual pair is a match for both its rows.
func writePairs(w *report.Writer, rows *sheet, pairs iter.Seq2[join.Pair, error], unmatched, mutual bool) error {
	matched := make([]bool, rows.Rows)
	for pair, err := range pairs {
		if err = cmp.Or(err, w.Err()); err != nil {
			return err
		}
		left, right := rows.row(pair.Left), rows.row(pair.Right)
		writeMatch(w, 0, rows, left, rows, right, pair.Distance)
		matched[left], matched[right] = true, matched[right] || mutual
	}
	for row := range matched {
		if unmatched && !matched[row] {
			writeMatch(w, 0, rows, row, nil, 0, 0)
		}
	}
	return w.Flush()
}

func writeGroups(w *report.Writer, rows *sheet, groups iter.Seq2[[]int, error]) error {
	group := 0
	for items, err := range groups {
		if err != nil {
			return err
		}
		for _, item := range items {
			w.Int(group)
			w.Int(rows.row(item))
			rows.write(w, rows.row(item))
			w.End()
		}
		group++
	}
	return w.Flush()
}
