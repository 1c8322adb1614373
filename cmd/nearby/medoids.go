package main

import (
	"context"
	"fmt"
	"slices"

	"github.com/nearby-go/nearby/index/medoids"
)

type medoidsCommand struct {
	Data string `arg:"" help:"A file, a saved index, or - for standard input."`

	K      int         `short:"k" name:"sites" required:"" placeholder:"N" help:"How many items to choose."`
	Assign bool        `help:"Write every item with its nearest medoid, not the medoids alone."`
	Flags  dataFlags   `embed:""`
	Out    outputFlags `embed:""`
}

func (*medoidsCommand) Help() string {
	return `Each medoid comes with the number of items that it is nearest to, and the sum of their distances.

Examples:

  nearby medoids customers.csv -k 5 --columns lat,lon
  nearby medoids customers.csv -k 5 --assign -o depots.csv`
}

func (c *medoidsCommand) Run(con *console) error {
	if c.K < 1 {
		return fmt.Errorf("-k is %d, but must be at least 1", c.K)
	}
	paths := []string{c.Data}
	return c.Out.write(con, paths, func(out *output) error {
		j, err := c.Flags.start(con, place{paths, 0}, c.Flags.Columns)
		if err != nil {
			return err
		}
		return j.runner().medoids(c, out)
	})
}

func (t *typed[T]) medoids(c *medoidsCommand, out *output) error {
	x, rows, err := t.index()
	if err != nil {
		return err
	}
	t.stage("choosing", true)
	choice, err := medoids.Find(context.Background(), x, c.K, medoids.Progress(t.progress))
	if err != nil {
		return err
	}
	if c.Assign {
		w := out.table([]string{"id", "medoid_id", "distance"}, rows.Names, prefixed("medoid_", rows.Names))
		for _, pair := range choice.Nearest {
			writeMatch(w, 0, rows, rows.row(pair.Left), rows, rows.row(pair.Right), pair.Distance)
		}
		return w.Flush()
	}
	sizes, costs := make([]int, len(choice.IDs)), make([]float64, len(choice.IDs))
	for _, pair := range choice.Nearest {
		i, _ := slices.BinarySearch(choice.IDs, pair.Right)
		sizes[i], costs[i] = sizes[i]+1, costs[i]+pair.Distance
	}
	w := out.table([]string{"id", "size", "cost"}, rows.Names)
	for i, item := range choice.IDs {
		w.Int(rows.row(item))
		w.Int(sizes[i])
		w.Float(costs[i])
		rows.write(w, rows.row(item))
		w.End()
	}
	return w.Flush()
}
