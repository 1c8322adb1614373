package main

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/console"
	"github.com/nearby-go/nearby/internal/input"
	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/internal/report"
)

// A lookup streams the rows of one file past the index of the data.
type lookup[T any] struct {
	*job[T]
	query       index.Query
	unmatched   bool
	left, right string // the prefixes of the two files' columns

	x       input.Searcher[T]
	rows    *input.Sheet
	queries *input.File
	w       *report.Writer
	columns int // of the queries, in the header
	waiting input.Batch[T]
	first   int // the id of the first waiting row
	answers [][]bnb.Hit
	step    int // how many queries to answer at a time
}

const (
	mostWaiting = 1 << 14 // queries that are read before they are answered
	mostHits    = 1 << 20 // matches that are held before they are written, unless one query has more
)

func fullStep() int { return 512 * parallel.Workers() }

// run answers the queries that open finds at path, which is empty for arguments.
func (l *lookup[T]) run(path string, open func() (*input.File, error)) (err error) {
	// A fault in a file's header is found before the long work, but a pipe is not waited for.
	_, missing := os.Stat(path)
	open, piped := sync.OnceValues(open), (path == "-" || missing == nil) && input.Regular(path) == nil
	if !piped {
		if _, err := open(); err != nil {
			return err
		}
	}
	if l.x, l.rows, err = l.Searcher(l.Data, l.builder); err != nil {
		return err
	}
	if l.Stage(""); path == "-" && console.IsTerminal(os.Stdin) {
		l.Note("type a query on each line, and Ctrl-D to end")
	} else {
		l.Stage("searching")
	}
	if l.queries, err = open(); err != nil {
		return err
	}
	var failed error
	if l.step = fullStep(); piped {
		l.queries.BeforeRead = func() error { failed = l.answer(); return failed }
	}
	for more := true; more; {
		if more, err = l.Read(l.queries, &l.waiting, mostWaiting); failed != nil || err != nil {
			return cmp.Or(failed, err)
		}
		if err := l.answer(); err != nil {
			return err
		}
	}
	if l.first == 0 {
		l.Note("%s has no rows", l.queries.Name)
	}
	return nil
}

// answer writes the matches of the waiting rows.
func (l *lookup[T]) answer() error {
	b := &l.waiting
	if l.w == nil {
		l.w, l.columns = l.out.pairs(l.left, b.Names, l.right, l.rows.Names), len(b.Names)
	} else if len(b.Names) > l.columns {
		return l.queries.Blame(fmt.Errorf("the key %q first appears after the header was written; add it to the first object, as null if need be", b.Names[l.columns]))
	}
	l.Finish(b)
	for done := 0; done < len(b.Items) && l.w.Err() == nil; done += len(l.answers) {
		if err := l.search(done); err != nil {
			return b.Blame(err, done)
		}
		l.w.Rows(len(l.answers), func(w *report.Writer, i int) { l.write(w, done+i, l.answers[i]) })
	}
	l.write(l.w, len(b.Items), nil)
	l.first += b.Rows
	b.Reset()
	return l.w.Flush()
}

// search sets answers to those of some waiting items, from one on. It takes
// enough to keep all cores at their best pace, or fewer if they match too much.
func (l *lookup[T]) search(from int) error {
	b := &l.waiting
	share := l.queries.Done() / float64(l.first+b.Rows) // of the work, for each row
	for {
		n := min(l.step, len(b.Items)-from)
		l.answers = slices.Grow(l.answers[:0], n)[:n]
		var found, answered atomic.Int64
		ctx, cancel := context.WithCancel(context.Background())
		err := l.x.Each(ctx, b.Items[from:from+n], l.query, func(i int, hits []bnb.Hit) {
			if found.Add(int64(len(hits))) > mostHits && n > 1 {
				cancel()
				return
			}
			if cap(l.answers[i]) > 4*len(hits)+64 {
				l.answers[i] = nil // or each would keep the room of its longest answer
			}
			l.answers[i] = append(l.answers[i][:0], hits...)
			l.Progress(share * float64(int64(l.first+from)+answered.Add(1)))
		})
		overflow := ctx.Err() != nil
		if cancel(); overflow {
			l.step, l.answers = max(int(answered.Load())/2, 1), nil
			continue
		}
		if found.Load() < mostHits/4 {
			l.step = min(2*l.step, fullStep())
		}
		return err
	}
}

// write writes the matches of a waiting item, after the blank rows before it.
// The item after the last has only such rows.
func (l *lookup[T]) write(w *report.Writer, item int, hits []bnb.Hit) {
	b := &l.waiting
	row := b.Row(item)
	if l.unmatched {
		for lone := b.Row(item-1) + 1; lone < row || lone == row && len(hits) == 0 && row < b.Rows; lone++ {
			writeMatch(w, l.first, &b.Sheet, lone, nil, 0, 0)
		}
	}
	for _, hit := range hits {
		writeMatch(w, l.first, &b.Sheet, row, l.rows, l.rows.Row(hit.ID), hit.Distance)
	}
}
