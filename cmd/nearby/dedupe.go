package main

import (
	"context"
	"math"
	"os"

	"github.com/nearby-go/nearby/cmd/nearby/internal/report"
	"github.com/nearby-go/nearby/link"
)

type dedupeCommand struct {
	Data string `arg:"" help:"A table, a folder of photos or documents, or - for standard input."`

	Keep  string    `enum:",first,fullest" default:"" placeholder:"first|fullest" help:"Write one row of each group: the first, or that with the most cells filled. Of files, the fullest is the largest."`
	Flags linkFlags `embed:""`
}

func (*dedupeCommand) Help() string {
	return `Every row comes with its group. Nothing is ever deleted.

Examples:

  nearby dedupe customers.csv -o groups.csv --report review.html
  nearby dedupe customers.csv --keep fullest -o clean.csv
  nearby dedupe photos/ --report review.html`
}

func (c *dedupeCommand) Run(out *output) error {
	return c.Flags.run(out, []string{c.Data}, c.Keep != "", func(l *linking) error {
		t := l.tables[0]
		out.console.Stage("grouping")
		r, err := group(t, l.options)
		if err != nil {
			return err
		}
		l.explain(r, "the %d rows of %s are %d groups", t.Rows, t.File().Name, t.Rows-len(r.Pairs))
		if c.Keep == "" {
			err = writeGroupOfEach(out, t.side, r.Groups)
		} else {
			err = c.writeKept(out, t, r)
		}
		if err != nil {
			return err
		}
		return l.review(r)
	})
}

func group(t *linkTable, o link.Options) (*link.Result, error) {
	if !t.photos() {
		return link.Dedupe(context.Background(), t.compared, o)
	}
	hashes, err := t.hashes(o)
	if err != nil {
		return nil, err
	}
	return link.DedupeHashes(context.Background(), hashes, o)
}

func writeGroupOfEach(out *output, rows side, groups []int) error {
	w, err := out.table(report.Ints("group"), rows.idColumn("row"), rows.fields())
	if err != nil {
		return err
	}
	for row, group := range groups {
		w.Int(group)
		rows.writeID(w, row)
		rows.writeFields(w, row)
		w.End()
	}
	return w.Flush()
}

// writeKept writes rows as the file has them.
func (c *dedupeCommand) writeKept(out *output, t *linkTable, r *link.Result) error {
	f := t.File()
	out.options.NoGuard = out.options.NoGuard || f.Separator != 0 || f.Lines
	out.options.NoHeader = f.Lines || c.Flags.Input.NoHeader
	w, err := out.table(report.Fields("", t.Columns))
	if err != nil {
		return err
	}
	var merit func(row int) int
	if c.Keep == "fullest" {
		merit = t.fullness
	}
	for _, row := range r.Keep(merit) {
		t.Write(w, row, -1)
		w.End()
	}
	return w.Flush()
}

// fullness returns the number of a row's filled cells, or the size of the file that it stands for.
func (t *linkTable) fullness(row int) int {
	if !t.photos() && !t.File().Document {
		return t.all.Filled(row)
	}
	info, err := os.Stat(t.cell(row, "path"))
	if err != nil {
		return 0
	}
	return int(min(info.Size(), math.MaxInt32))
}
