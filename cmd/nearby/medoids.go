package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nearby-go/nearby/cmd/nearby/internal/records"
	"github.com/nearby-go/nearby/cmd/nearby/internal/report"
	"github.com/nearby-go/nearby/index/medoids"
)

type medoidsCommand struct {
	Data string `arg:"" help:"A file, a saved index, or - for standard input."`

	K           int         `short:"k" name:"count" required:"" placeholder:"N" help:"How many items to choose."`
	Sites       string      `placeholder:"FILE" help:"Choose among the rows of this file, not among the items themselves."`
	SiteColumns []string    `placeholder:"A,B" help:"The columns of the sites, if they are named otherwise."`
	Weights     string      `placeholder:"COLUMN" help:"Count each item as many times as this column says."`
	Assign      bool        `help:"Write every item with its nearest medoid, not the medoids alone."`
	Flags       dataFlags   `embed:""`
	Out         outputFlags `embed:""`
}

func (*medoidsCommand) Help() string {
	return `Each medoid comes with the number of items that it is nearest to, and the sum of their distances.

Examples:

  nearby medoids customers.csv -k 5 --columns lat,lon
  nearby medoids customers.csv -k 5 --assign -o depots.csv
  nearby medoids towns.csv -k 1 --sites stores.csv --weights orders`
}

func (c *medoidsCommand) Run(out *output) error {
	if c.K < 1 {
		return fmt.Errorf("-k is %d, but must be at least 1", c.K)
	} else if c.Sites == "" && c.SiteColumns != nil {
		return errors.New("--site-columns needs --sites")
	}
	return c.Flags.run(out, c.Out, paths(c.Data, c.Sites), 0, func(r runner) error { return r.medoids(c) })
}

func (j *job[T]) medoids(c *medoidsCommand) error {
	x, rows, err := j.Index(j.Data)
	if err != nil {
		return err
	}
	weight, options := func(int) float64 { return 1 }, []medoids.Option{medoids.Progress(j.Progress)}
	if c.Weights != "" {
		if c.Flags.Columns == nil && records.Finder(j.Columns)(c.Weights) != nil {
			return errors.New("the weights would be compared too; name the other columns with --columns")
		}
		weights, err := rows.Weights(c.Weights)
		if err != nil {
			return err
		}
		weight = func(item int) float64 { return weights[item] }
		options = append(options, medoids.Weights(weight))
	}
	sites, siteRows := x, rows
	if c.Sites != "" {
		f, err := j.Other(c.SiteColumns)
		if err != nil {
			return err
		}
		if sites, siteRows, err = j.Index(f); err != nil {
			return err
		}
	}
	j.Stage("choosing")
	choice, err := medoids.Among(context.Background(), x, sites, c.K, options...)
	if err != nil {
		return j.Data.Blame(err)
	}
	if c.Assign {
		w := j.out.pairs("", rows, "medoid_", siteRows)
		for _, pair := range choice.Nearest {
			writeMatch(w, rows, siteRows, pair)
		}
		return w.Flush()
	}
	sizes, costs := make([]int, len(choice.IDs)), make([]float64, len(choice.IDs))
	for _, pair := range choice.Nearest {
		i, _ := slices.BinarySearch(choice.IDs, pair.Right)
		sizes[i], costs[i] = sizes[i]+1, costs[i]+float64(weight(pair.Left)*pair.Distance)
	}
	w := j.out.table(report.Numbers("id", "size", "cost"), report.Texts("", siteRows.Names...))
	for i, item := range choice.IDs {
		w.Int(siteRows.Row(item))
		w.Int(sizes[i])
		w.Float(costs[i])
		siteRows.Write(w, siteRows.Row(item))
		w.End()
	}
	return w.Flush()
}
