package main

import (
	"errors"
	"fmt"
	"math"
	"path/filepath"
	"slices"

	"github.com/nearby-go/nearby/cmd/nearby/internal/input"
	"github.com/nearby-go/nearby/index"
)

type queryFlags struct {
	K      *int     `short:"k" name:"nearest" placeholder:"N" help:"Find the N nearest. Without --within, the default is ${k}."`
	Within *float64 `short:"r" aliases:"radius" placeholder:"R" help:"Find only those at a distance of at most R."`
}

func (f *queryFlags) Validate() error {
	switch {
	case f.K != nil && *f.K < 0:
		return fmt.Errorf("-k is %d, but must not be negative", *f.K)
	case f.Within != nil && math.IsNaN(*f.Within):
		return errors.New("--within must be a number")
	}
	return nil
}

// farthest has the greatest distance of the metrics that have one.
var farthest = map[string]float64{"jaccard": 1, "tfidf": 1, "ratio": 1, "normalized": 1, "jarowinkler": 1, "cosine": 2}

// check refuses a radius that was meant as a percentage, or for another metric.
func (f *queryFlags) check(metric string) error {
	most, bounded := farthest[metric]
	if bounded && f.Within != nil && *f.Within > most && !math.IsInf(*f.Within, 1) {
		return fmt.Errorf("--within is %v, but the distance under %s is at most %v; for a similarity of 80%%, give 0.2", *f.Within, metric, most)
	}
	return nil
}

func (f *queryFlags) query(k int) index.Query {
	query := index.Nearest(k)
	if f.Within != nil {
		query = index.Within(*f.Within)
	}
	if f.K != nil {
		query = query.Nearest(*f.K)
	}
	return query
}

type recallFlag struct {
	Recall float64 `default:"1" placeholder:"SHARE" help:"Search embeddings faster, and find on average this share of the true neighbours, such as 0.95."`
}

func (f *recallFlag) Validate() error {
	if !(0 < f.Recall && f.Recall <= 1) {
		return fmt.Errorf("--recall is %v, but must be above 0 and at most 1; for 95%%, give 0.95", f.Recall)
	}
	return nil
}

type searchCommand struct {
	Data  string   `arg:"" help:"A file, a folder, a saved index, or - for standard input."`
	Query []string `arg:"" optional:"" help:"Text, a hash, or numbers such as 48.86,2.35 for a latitude and a longitude. Without any, standard input has the queries."`

	Queries      string      `short:"q" placeholder:"FILE" help:"Read the queries from a file."`
	Goal         queryFlags  `embed:"" set:"k=10"`
	Loose        recallFlag  `embed:""`
	QueryColumns []string    `placeholder:"A,B" help:"The columns of the queries, if they are named otherwise."`
	Unmatched    bool        `aliases:"keep-unmatched" help:"Also write the queries with no match."`
	Flags        dataFlags   `embed:""`
	Out          outputFlags `embed:""`
}

func (*searchCommand) Help() string {
	return `Examples:

  nearby search words.txt recive speling -k 3
  nearby search words.txt --queries typos.txt --within 2 --metric damerau
  nearby search stores.csv -33.87,151.21 --within 25
  nearby search genes.fasta --queries reads.fasta -k 1`
}

func (c *searchCommand) Run(out *output) error {
	if c.Queries == "" && (len(c.Query) == 0 || slices.Equal(c.Query, []string{"-"})) {
		c.Queries, c.Query = "-", nil
	}
	switch {
	case c.Queries != "" && len(c.Query) > 0:
		return errors.New("give the queries as arguments or with --queries, not both")
	case c.Data == "-" && c.Queries == "-":
		return errors.New("standard input has the data, so give the queries as arguments or with --queries")
	}
	for _, query := range c.Query {
		if filepath.Ext(query) != "" && input.Regular(query) != nil {
			out.console.Note("%s is taken as a query; to read that file, give --queries", query)
		}
	}
	c.Flags.hasArguments = len(c.Query) > 0
	return c.Flags.run(out, c.Out, paths(c.Data, c.Queries), 0, func(r runner) error { return r.search(c) })
}

// paths lists a command's files, of which the second is optional.
func paths(first, second string) []string {
	if second == "" {
		return []string{first}
	}
	return []string{first, second}
}

func (j *job[T]) search(c *searchCommand) error {
	if err := c.Goal.check(j.Metric); err != nil {
		return err
	}
	open := func() (*input.File, error) { return j.Other(c.QueryColumns, c.Unmatched) }
	if c.Queries == "" {
		open = func() (*input.File, error) { return j.Arguments(c.Query) }
	}
	l := &lookup[T]{job: j, query: c.Goal.query(10).Recall(c.Loose.Recall), unmatched: c.Unmatched, left: "query_"}
	return l.run(c.Queries, open)
}
