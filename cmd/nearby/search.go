package main

import (
	"context"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/internal/report"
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

type searchCommand struct {
	Data  string   `arg:"" help:"A file, a saved index, or - for standard input."`
	Query []string `arg:"" optional:"" help:"Text, a hash, or numbers such as 48.86,2.35. Without any, standard input has the queries."`

	Queries      string      `short:"q" placeholder:"FILE" help:"Read the queries from a file."`
	Goal         queryFlags  `embed:"" set:"k=10"`
	QueryColumns []string    `placeholder:"A,B" help:"The columns of the queries, if they are named otherwise."`
	Unmatched    bool        `aliases:"keep-unmatched" help:"Also write the queries with no match."`
	Flags        dataFlags   `embed:""`
	Out          outputFlags `embed:""`

	paths []string
}

func (*searchCommand) Help() string {
	return `Examples:

  nearby search words.txt recieve teh -k 3
  nearby search words.txt --queries typos.txt --within 2 --metric damerau
  nearby search stores.csv -33.87,151.21 --within 25
  nearby search genes.fasta --queries reads.fasta -k 1`
}

func (c *searchCommand) Run(con *console) error {
	if c.Queries == "" && (len(c.Query) == 0 || slices.Equal(c.Query, []string{"-"})) {
		c.Queries, c.Query = "-", nil
	}
	switch c.paths = []string{c.Data, c.Queries}; {
	case c.Queries == "":
		c.paths = c.paths[:1]
	case len(c.Query) > 0:
		return errors.New("give the queries as arguments or with --queries, not both")
	case c.Data == "-" && c.Queries == "-":
		return errors.New("standard input has the data, so give the queries as arguments or with --queries")
	}
	for _, query := range c.Query {
		if filepath.Ext(query) != "" && isRegular(stat(query)) {
			con.note("%s is taken as a query; to read that file, give --queries", query)
		}
	}
	return c.Out.write(con, c.paths, func(out *output) error {
		j, err := c.Flags.start(con, place{c.paths, 0}, c.Flags.Columns)
		if err != nil {
			return err
		}
		return j.runner().search(c, out)
	})
}

func (t *typed[T]) search(c *searchCommand, out *output) error {
	l := &lookup[T]{typed: t, query: c.Goal.query(10), unmatched: c.Unmatched}
	open := func() (*source, error) { return t.openQueries(&c.Flags.Read, place{c.paths, 1}, c.QueryColumns) }
	if c.Queries == "" {
		open = func() (*source, error) { return t.typedQueries(&c.Flags.Read, c.Query) }
	}
	return l.run(c.Queries, open, func(queries, items []string) *report.Writer {
		return out.table([]string{"query_id", "id", "distance"}, prefixed("query_", queries), items)
	})
}

// A lookup streams the rows of one source past the index of another.
type lookup[T any] struct {
	*typed[T]
	query     index.Query
	unmatched bool

	x       searcher[T]
	rows    *sheet
	queries *source
	w       *report.Writer
	waiting batch[T]
	first   int // the id of the first waiting row
	step    int // how many queries to answer at a time
}

// mostWaiting is the most queries that are read before they are answered.
const mostWaiting = 1 << 14

func (l *lookup[T]) run(path string, open func() (*source, error), table func(queries, items []string) *report.Writer) (err error) {
	// A fault in a file's header is found before the long work, but a pipe is not waited for.
	open, piped := sync.OnceValues(open), path != "" && stat(path) != nil && !isRegular(stat(path))
	if !piped {
		if _, err := open(); err != nil {
			return err
		}
	}
	if l.x, l.rows, err = l.searcher(); err != nil {
		return err
	}
	if l.stage("", false); !piped {
		l.stage("searching", true)
	} else if path == "-" && isTerminal(os.Stdin) {
		l.note("type a query on each line, and Ctrl-D to end")
	}
	if l.queries, err = open(); err != nil {
		return err
	}
	l.w, l.step = table(l.queries.names, l.rows.Names), 16*parallel.Workers()
	var failed error
	if piped {
		l.queries.file.before = func() error { failed = l.answer(); return failed }
	}
	for more := true; more; {
		if more, err = l.read(l.queries, &l.waiting, mostWaiting); failed != nil {
			return failed
		} else if err != nil {
			return err
		}
		if err := l.answer(); err != nil {
			return err
		}
	}
	if l.first == 0 {
		l.note("%s has no rows", l.queries.name)
	}
	return l.w.Flush()
}

// answer writes the matches of the waiting rows.
func (l *lookup[T]) answer() error {
	b, next := &l.waiting, 0
	if b.Rows == 0 {
		return nil
	}
	skipTo := func(row int) {
		for ; l.unmatched && next < row; next++ {
			writeMatch(l.w, l.first, &b.sheet, next, nil, 0, 0)
		}
	}
	for done := 0; done < len(b.items) && l.w.Err() == nil; {
		start, n := time.Now(), min(l.step, len(b.items)-done)
		answers, err := l.x.Batch(context.Background(), b.items[done:done+n], l.query)
		if e, ok := errors.AsType[*index.QueryError](err); ok {
			return b.blame(l.queries, e.Err, done+e.Query)
		} else if err != nil {
			return err
		}
		found := 0
		for i, hits := range answers {
			row := b.row(done + i)
			skipTo(row)
			for _, hit := range hits {
				writeMatch(l.w, l.first, &b.sheet, row, l.rows, l.rows.row(hit.ID), hit.Distance)
				next = row + 1
			}
			found += len(hits)
		}
		// Large steps are faster, but must neither hold too many matches nor stall the bar.
		room := min(16, (1<<16)/float64(found+1), 0.5/time.Since(start).Seconds())
		l.step, done = max(int(room*float64(n)), parallel.Workers()), done+n
		if file := l.queries.file; file.size > 0 {
			rows := float64(l.first + b.Rows)
			l.progress(float64(file.done) / float64(file.size) * float64(l.first+done) / rows)
		}
	}
	skipTo(b.Rows)
	l.first += b.Rows
	*b = batch[T]{sheet{Names: b.Names, ends: b.ends[:0], text: b.text[:0]}, b.items[:0], b.lines[:0]}
	return l.w.Flush()
}

// writeMatch writes a row of one sheet, whose ids start at first, beside its
// match in another, which is nil if it has none.
func writeMatch(w *report.Writer, first int, left *sheet, row int, right *sheet, match int, distance float64) {
	if w.Int(first + row); right == nil {
		w.None()
		w.None()
		left.write(w, row)
	} else {
		w.Int(match)
		w.Float(distance)
		left.write(w, row)
		right.write(w, match)
	}
	w.End()
}
