package main

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"slices"

	"github.com/nearby-go/nearby/cmd/nearby/internal/input"
	"github.com/nearby-go/nearby/cmd/nearby/internal/report"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/index/join"
)

type joinCommand struct {
	Left  string `arg:"" help:"A file, a folder, a saved index, or - for standard input."`
	Right string `arg:"" optional:"" help:"Where each row of <left> is looked up. Without it, among the other rows of <left>."`

	Goal         queryFlags  `embed:"" set:"k=1"`
	Loose        recallFlag  `embed:""`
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
  nearby join hashes.txt --metric bits --within 4 --groups
  nearby join photos/ --within 6 --groups`
}

func (c *joinCommand) Run(out *output) error {
	flags, paths := c.Flags, paths(c.Left, c.Right)
	switch {
	case c.Groups && (c.Right != "" || c.Goal.Within == nil || c.Goal.K != nil || c.Unmatched):
		return errors.New("--groups takes one file and --within, and neither -k nor --unmatched")
	case c.Groups && c.Loose.Recall < 1:
		return errors.New("--groups takes no --recall, since one missed pair can split a group")
	case c.Right == "" && c.RightColumns != nil:
		return errors.New("--right-columns needs a second file")
	case c.RightColumns != nil:
		flags.Columns = c.RightColumns
	}
	return flags.run(out, c.Out, paths, len(paths)-1, func(r runner) error { return r.join(c) })
}

func (j *job[T]) join(c *joinCommand) error {
	if err := c.Goal.check(j.Metric); err != nil {
		return err
	}
	if c.Right != "" {
		l := &lookup[T]{job: j, query: c.Goal.query(1).Recall(c.Loose.Recall), unmatched: c.Unmatched, left: "left_", right: "right_"}
		return l.run(c.Left, func() (*input.File, error) { return j.Other(c.Flags.Columns, c.Unmatched) })
	}
	x, rows, err := j.Index(j.Data)
	if err != nil {
		return err
	}
	j.Stage("joining")
	ctx, progress := context.Background(), join.Progress(j.Progress)
	if c.Groups {
		return j.out.writeGroups(rows, join.Groups(ctx, x, *c.Goal.Within, progress))
	}
	p, w, err := j.out.pairs("left_", rows, "right_", rows)
	if err != nil {
		return err
	}
	if c.Goal.Within != nil && c.Goal.K == nil { // exact, whatever the recall
		return p.writeWithin(w, sortedPairs(ctx, x, *c.Goal.Within, progress), c.Unmatched, true)
	}
	return p.writeWithin(w, join.Graph(ctx, x, c.Goal.query(1).Recall(c.Loose.Recall), progress), c.Unmatched, false)
}

// sortedPairs is [join.Pairs] in the order of other results. If there are too
// many to hold, it starts again with a search from each item, which is slower.
func sortedPairs[T any](ctx context.Context, x *index.Index[T], radius float64, progress join.Option) iter.Seq2[join.Pair, error] {
	return func(yield func(join.Pair, error) bool) {
		var held []join.Pair
		most := max(mostHits, 4*x.Len())
		for pair, err := range join.Pairs(ctx, x, radius, progress) {
			if err != nil {
				yield(pair, err)
				return
			}
			held = append(held, pair)
			if len(held) > most {
				break
			}
		}
		if len(held) > most {
			for pair, err := range join.Graph(ctx, x, index.Within(radius), progress) {
				if (err != nil || pair.Left < pair.Right) && !yield(pair, err) {
					return
				}
			}
			return
		}
		slices.SortFunc(held, func(a, b join.Pair) int {
			if a.Left != b.Left {
				return a.Left - b.Left
			}
			return cmp.Or(cmp.Compare(a.Distance, b.Distance), a.Right-b.Right)
		})
		for _, pair := range held {
			if !yield(pair, nil) {
				return
			}
		}
	}
}

// writeWithin writes sorted pairs within one sheet, and among them the rows with
// no match if they are wanted. A mutual pair is a match for both its rows.
func (p *pairs) writeWithin(w *report.Writer, found iter.Seq2[join.Pair, error], unmatched, mutual bool) error {
	rows, q := p.left.Sheet, p.newQueue(w)
	matched, next := make([]bool, rows.Rows), 0
	catchUp := func(end int) {
		for ; unmatched && next < end; next++ {
			if !matched[next] {
				q.add(match{left: next, right: -1})
			}
		}
	}
	for pair, err := range found {
		if err := cmp.Or(err, w.Err()); err != nil {
			return rows.Blame(err, 0)
		}
		left, right := rows.Row(pair.Left), rows.Row(pair.Right)
		catchUp(left)
		q.add(match{left, right, pair.Distance})
		matched[left] = true
		if unmatched && mutual {
			matched[right] = true
		}
	}
	catchUp(rows.Rows)
	q.flush()
	return w.Flush()
}

func (o *output) writeGroups(sheet *input.Sheet, groups iter.Seq2[[]int, error]) error {
	rows, err := o.side("", sheet)
	if err != nil {
		return err
	}
	w, err := o.table(report.Ints("group"), rows.idColumn("id"), rows.fields())
	if err != nil {
		return err
	}
	group := 0
	for items, err := range groups {
		if err != nil {
			return rows.Blame(err, 0)
		}
		for _, item := range items {
			w.Int(group)
			rows.writeID(w, rows.Row(item))
			rows.writeFields(w, rows.Row(item))
			w.End()
		}
		group++
	}
	return w.Flush()
}
