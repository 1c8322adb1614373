package main

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"time"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/internal/report"
)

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
	b := &l.waiting
	if b.Rows == 0 {
		return nil
	}
	l.complete(b)
	var answers [][]bnb.Hit
	for done := 0; done < len(b.items) && l.w.Err() == nil; {
		start, n := time.Now(), min(l.step, len(b.items)-done)
		answers = slices.Grow(answers[:0], n)[:n]
		err := l.x.Each(context.Background(), b.items[done:done+n], l.query, func(i int, hits []bnb.Hit) {
			answers[i] = append(answers[i][:0], hits...)
		})
		if e, ok := errors.AsType[*index.QueryError](err); ok {
			return b.blame(l.queries, e.Err, done+e.Query)
		} else if err != nil {
			return err
		}
		l.w.Rows(n, func(w *report.Writer, i int) { l.write(w, done+i, answers[i]) })

		// Large steps are faster, but must neither hold too many matches nor stall the bar.
		found := 0
		for i, hits := range answers {
			if found += len(hits); len(hits) > 100 {
				answers[i] = nil // too much to keep for the next step
			}
		}
		room := min(16, (1<<14)/float64(found+1), 0.5/time.Since(start).Seconds())
		l.step, done = max(int(room*float64(n)), parallel.Workers()), done+n
		if file := l.queries.file; file.size > 0 {
			l.progress(float64(file.done) / float64(file.size) * float64(l.first+done) / float64(l.first+b.Rows))
		}
	}
	l.write(l.w, len(b.items), nil)
	l.first += b.Rows
	*b = batch[T]{sheet: sheet{Names: b.Names, ends: b.ends[:0], text: b.text[:0]}, items: b.items[:0]}
	return l.w.Flush()
}

// write writes the matches of a waiting item, after the blank rows before it.
// The item after the last has only such rows.
func (l *lookup[T]) write(w *report.Writer, item int, hits []bnb.Hit) {
	b := &l.waiting
	row := b.row(item)
	if l.unmatched {
		for lone := b.row(item-1) + 1; lone < row || lone == row && len(hits) == 0 && row < b.Rows; lone++ {
			writeMatch(w, l.first, &b.sheet, lone, nil, 0, 0)
		}
	}
	for _, hit := range hits {
		writeMatch(w, l.first, &b.sheet, row, l.rows, l.rows.row(hit.ID), hit.Distance)
	}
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
