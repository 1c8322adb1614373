package main

import (
	"context"
	"errors"
	"os"
	"slices"
	"sync"
	"sync/atomic"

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
	answers [][]bnb.Hit
	step    int // how many queries to answer at a time
}

const (
	mostWaiting = 1 << 14 // queries that are read before they are answered
	mostHits    = 1 << 20 // matches that are held before they are written, unless one query has more
)

func fullStep() int { return 512 * parallel.Workers() }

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
	l.w, l.step = table(l.queries.names, l.rows.Names), fullStep()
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
	for done := 0; done < len(b.items) && l.w.Err() == nil; done += len(l.answers) {
		if err := l.search(done); err != nil {
			return err
		}
		l.w.Rows(len(l.answers), func(w *report.Writer, i int) { l.write(w, done+i, l.answers[i]) })
	}
	l.write(l.w, len(b.items), nil)
	l.first += b.Rows
	*b = batch[T]{sheet: sheet{Names: b.Names, ends: b.ends[:0], text: b.text[:0]}, items: b.items[:0]}
	return l.w.Flush()
}

// search sets answers to those of some waiting items, from one on. It takes
// enough to keep all cores at their best pace, or fewer if they match too much.
func (l *lookup[T]) search(from int) error {
	b, file := &l.waiting, l.queries.file
	share := float64(file.done) / float64(max(file.size, 1)) / float64(l.first+b.Rows) // of the work, for each row
	for {
		n := min(l.step, len(b.items)-from)
		l.answers = slices.Grow(l.answers[:0], n)[:n]
		var found, answered atomic.Int64
		ctx, cancel := context.WithCancel(context.Background())
		err := l.x.Each(ctx, b.items[from:from+n], l.query, func(i int, hits []bnb.Hit) {
			if found.Add(int64(len(hits))) > mostHits && n > 1 {
				cancel()
				return
			}
			if cap(l.answers[i]) > 4*len(hits)+64 {
				l.answers[i] = nil // or each would keep the room of its longest answer
			}
			l.answers[i] = append(l.answers[i][:0], hits...)
			l.progress(share * float64(int64(l.first+from)+answered.Add(1)))
		})
		overflow := ctx.Err() != nil
		if cancel(); overflow {
			l.step, l.answers = max(int(answered.Load())/2, 1), nil
			continue
		}
		if e, ok := errors.AsType[*index.QueryError](err); ok {
			return b.blame(l.queries, e.Err, from+e.Query)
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
