package main

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/nearby-go/nearby/cmd/nearby/internal/input"
	"github.com/nearby-go/nearby/cmd/nearby/internal/report"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
	"github.com/nearby-go/nearby/index/join"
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
	if c.Weights != "" {
		c.Flags.alsoRead = []string{c.Weights}
	}
	return c.Flags.run(out, c.Out, paths(c.Data, c.Sites), 0, func(r runner) error { return r.medoids(c) })
}

func (j *job[T]) medoids(c *medoidsCommand) error {
	x, rows, err := j.Index(j.Data)
	if err != nil {
		return err
	}
	weight := func(int) float64 { return 1 }
	options := []medoids.Option{medoids.Progress(j.Progress)}
	if c.Weights != "" {
		if c.Flags.Columns == nil && table.Finder(j.Columns)(c.Weights) != nil {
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
		f, err := j.Other(c.SiteColumns, false)
		if err != nil {
			return err
		}
		sites, siteRows, err = j.Index(f)
		if err != nil {
			return err
		}
	}
	j.Stage("choosing")
	choice, err := medoids.Among(context.Background(), x, sites, c.K, options...)
	if err != nil {
		return j.Data.Blame(err)
	}
	if c.Assign {
		return j.out.writeAssigned(rows, siteRows, choice.Nearest)
	}
	return j.out.writeMedoids(siteRows, choice.IDs, choice.Nearest, weight)
}

func (o *output) writeAssigned(rows, sites *input.Sheet, nearest []join.Pair) error {
	p, w, err := o.pairs("", rows, "medoid_", sites)
	if err != nil {
		return err
	}
	for _, pair := range nearest {
		p.writeMatch(w, pair)
	}
	return w.Flush()
}

func (o *output) writeMedoids(sheet *input.Sheet, chosen []int, nearest []join.Pair, weight func(item int) float64) error {
	sizes, costs := make([]int, len(chosen)), make([]float64, len(chosen))
	for _, pair := range nearest {
		i, _ := slices.BinarySearch(chosen, pair.Right)
		sizes[i]++
		costs[i] += float64(weight(pair.Left) * pair.Distance)
	}
	sites, err := o.side("", sheet)
	if err != nil {
		return err
	}
	w, err := o.table(sites.idColumn("id"), report.Ints("size"), report.Floats("cost"), sites.fields())
	if err != nil {
		return err
	}
	for i, item := range chosen {
		sites.writeID(w, sites.Row(item))
		w.Int(sizes[i])
		w.Float(costs[i])
		sites.writeFields(w, sites.Row(item))
		w.End()
	}
	return w.Flush()
}
