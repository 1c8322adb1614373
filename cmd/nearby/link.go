package main

import (
	"cmp"
	"context"
	"fmt"

	"github.com/nearby-go/nearby/cmd/nearby/internal/report"
	"github.com/nearby-go/nearby/link"
)

type linkCommand struct {
	Left  string `arg:"" help:"A table, a folder of photos or documents, or - for standard input."`
	Right string `arg:"" help:"The table in which the rows of <left> are looked for."`

	Many      bool      `help:"Let several left rows share a right one."`
	Unmatched bool      `help:"Also write the rows of <left> with no match."`
	Flags     linkFlags `embed:""`
}

func (*linkCommand) Help() string {
	return `It pairs the columns, learns which matter and chooses the cut, and says on standard error what it did.

Examples:

  nearby link a.csv b.csv -o links.csv --report review.html
  nearby link orders.csv customers.xlsx --many --unmatched
  nearby link a.csv b.csv --columns name:2,street=address --block zip --min-score 0.6`
}

func (c *linkCommand) Run(out *output) error {
	return c.Flags.run(out, []string{c.Left, c.Right}, false, func(l *linking) error {
		left, right := l.tables[0], l.tables[1]
		l.options.Many = c.Many
		out.console.Stage("linking")
		r, err := l.match()
		if err != nil {
			return err
		}
		l.explain(r, "linked %d of the %d rows of %s to the %d of %s", len(r.Pairs), left.Rows, left.File().Name, right.Rows, right.File().Name)
		if err := c.write(out, pairs{left.side, right.side}, r.Pairs); err != nil {
			return err
		}
		return l.review(r)
	})
}

func (l *linking) match() (*link.Result, error) {
	left, right := l.tables[0], l.tables[1]
	if left.photos() != right.photos() {
		return nil, fmt.Errorf("of %s and %s only one has photos, and photos match only photos", left.File().Name, right.File().Name)
	}
	if !left.photos() {
		return link.Tables(context.Background(), left.compared, right.compared, l.options)
	}
	lefts, errLeft := left.hashes(l.options)
	rights, errRight := right.hashes(l.options)
	if err := cmp.Or(errLeft, errRight); err != nil {
		return nil, err
	}
	return link.Hashes(context.Background(), lefts, rights, l.options)
}

func (c *linkCommand) write(out *output, p pairs, links []link.Pair) error {
	p.left.prefix, p.right.prefix = "left_", "right_"
	w, err := out.table(p.left.idColumn("row"), p.right.idColumn("row"), report.Floats("score"), p.left.fields(), p.right.fields())
	if err != nil {
		return err
	}
	for row := range p.left.Rows {
		if len(links) > 0 && links[0].Left == row {
			p.writeRows(w, row, links[0].Right, links[0].Score)
			links = links[1:]
		} else if c.Unmatched {
			p.writeLone(w, row)
		}
	}
	return w.Flush()
}
