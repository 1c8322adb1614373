package main

import (
	"errors"
	"path/filepath"
	"slices"

	"github.com/nearby-go/nearby/cmd/nearby/internal/input"
)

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
