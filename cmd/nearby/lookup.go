package main

import (
	"context"
	"fmt"
	"os"
	"sync"
	"sync/atomic"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/cmd/nearby/internal/console"
	"github.com/nearby-go/nearby/cmd/nearby/internal/input"
	"github.com/nearby-go/nearby/cmd/nearby/internal/report"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/index/join"
	"github.com/nearby-go/nearby/internal/parallel"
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
	pairs   pairs
	w       *report.Writer
	columns int             // of the queries, in the header
	drafts  []report.Writer // the answers of one step
	step    int             // how many queries to answer at a time
}

const (
	mostWaiting = 1 << 12 // queries that are read before they are answered
	mostHits    = 1 << 20 // matches that are held before they are written, unless one query has more
)

// run answers the queries that open finds at path, which is empty for arguments.
func (l *lookup[T]) run(path string, open func() (*input.File, error)) (err error) {
	// A fault in a file's header is found before the long work, but a pipe is not waited for.
	open = sync.OnceValues(open)
	if !input.IsPipe(path) {
		if _, err := open(); err != nil {
			return err
		}
	}
	l.x, l.rows, err = l.Searcher(l.Data)
	if err != nil {
		return err
	}
	l.Stage("")
	if path == "-" && console.IsTerminal(os.Stdin) {
		l.Note("type a query on each line, and Ctrl-D to end")
	} else {
		l.Stage("searching")
	}
	l.queries, err = open()
	if err != nil {
		return err
	}
	l.step = 512 * parallel.Workers() // keeps all cores at their best pace
	l.drafts = make([]report.Writer, l.step)
	rows := 0
	err = l.Stream(l.queries, max(mostWaiting, l.step), l.out.format.typed, func(b *input.Batch[T]) error {
		rows += b.Rows
		return l.answer(b)
	})
	if err == nil && rows == 0 {
		l.Note("%s has no rows", l.queries.Name)
	}
	return err
}

// answer writes the matches of some rows.
func (l *lookup[T]) answer(b *input.Batch[T]) (err error) {
	if l.w == nil {
		l.columns = len(b.Columns)
		l.pairs, l.w, err = l.out.pairs(l.left, &b.Sheet, l.right, l.rows)
		if err != nil {
			return err
		}
	}
	if len(b.Columns) > l.columns {
		return l.queries.Blame(fmt.Errorf("the key %q first appears after the header was written; add it to the first object, as null if need be", b.Columns[l.columns].Name))
	}
	for done := 0; done < len(b.Items) && l.w.Err() == nil; {
		n := min(l.step, len(b.Items)-done)
		found, err := l.draft(b, done, n)
		switch {
		case found > mostHits && n > 1:
			l.step = max(n/8, 1)
			clear(l.drafts)
			continue
		case err != nil:
			return b.Blame(err, done)
		case found < mostHits/4:
			l.step = min(2*l.step, len(l.drafts))
		}
		for i := range n {
			l.w.Append(&l.drafts[i])
		}
		done += n
	}
	l.write(l.w, b, len(b.Items), nil)
	return l.w.Flush()
}

// draft answers n items, from one on, and counts their matches. It gives up if there are too many to hold.
func (l *lookup[T]) draft(b *input.Batch[T], from, n int) (int64, error) {
	var found, answered atomic.Int64
	share := l.queries.Done() / float64(b.First+b.Rows) // of the work, for each row
	ctx, cancel := context.WithCancel(context.Background())
	defer cancel()
	err := l.x.Each(ctx, b.Items[from:from+n], l.query, func(i int, hits []bnb.Hit) {
		if found.Add(int64(len(hits))) > mostHits && n > 1 {
			cancel()
			return
		}
		l.w.Draft(&l.drafts[i])
		l.write(&l.drafts[i], b, from+i, hits)
		if i%16 == 0 { // seldom, as all cores share the counter
			l.Progress(share * float64(int64(b.First+from)+answered.Add(16)))
		}
	})
	return found.Load(), err
}

// write writes the matches of an item, after the blank rows before it.
// The item after the last has only such rows.
func (l *lookup[T]) write(w *report.Writer, b *input.Batch[T], item int, hits []bnb.Hit) {
	if l.unmatched {
		end := b.Row(item)
		if len(hits) == 0 && item < len(b.Items) {
			end++
		}
		for row := b.Row(item-1) + 1; row < end; row++ {
			l.pairs.writeLone(w, row)
		}
	}
	for _, hit := range hits {
		l.pairs.writeMatch(w, join.Pair{Left: item, Right: hit.ID, Distance: hit.Distance})
	}
}
