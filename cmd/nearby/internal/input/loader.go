package input

import (
	"cmp"
	"errors"
	"io"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/cmd/nearby/internal/array"
	"github.com/nearby-go/nearby/cmd/nearby/internal/budget"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/metric"
)

// A Loader reads a job's files as the items of a metric.
type Loader[T any] struct {
	*Job
	Measure metric.Metric[T]

	parse    func(f *File, cells []string) (T, error)    // of the compared cells
	convert  func(f *File, m *array.Matrix) ([]T, error) // nil for text
	byteCost int64                                       // of the compared cells

	// These may be nil.
	fit    func([]T) error // sees each batch before refine, and the data's first
	refine func(T) T       // follows parse, on all cores
	keep   func() error    // completes the recipe before it is saved
}

// Index loads a file's index, or builds one.
func (l *Loader[T]) Index(f *File) (*index.Index[T], *Sheet, error) {
	if f.saved() != nil {
		return l.load(f)
	}
	b, err := l.ReadAll(f)
	if err != nil {
		return nil, nil, err
	}
	l.Stage("indexing")
	x, err := index.New(b.Items, l.Measure, cmp.Or(l.Builder, nearby.Auto(l.Measure)))
	rows := b.Sheet // a copy, so that the items can be freed
	return x, &rows, rows.Blame(err, 0)
}

// ReadAll reads the whole of a file, which must have an item.
func (l *Loader[T]) ReadAll(f *File) (*Batch[T], error) {
	b, err := l.readWhole(f)
	switch {
	case err != nil || len(b.Items) > 0:
		return b, err
	case b.Rows > 0:
		return nil, f.Blame(errors.New("none of its rows has anything to compare"))
	}
	return nil, f.Blame(errEmpty)
}

const (
	stepRows = 4096     // that are read between two looks at the memory and the progress
	stepCost = 64 << 20 // ends a batch of long rows
)

func (l *Loader[T]) readWhole(f *File) (b *Batch[T], err error) {
	b = &Batch[T]{Sheet: Sheet{file: f}}
	step := func() (bool, error) { return l.read(f, b, stepRows) }
	if f.saved() == nil && !f.vectors {
		step = l.readAhead(f, b)
	}
	for more := true; more; l.Progress(f.Done()) {
		before := b.cost
		more, err = step()
		if err != nil {
			return nil, err
		}
		if err := budget.Spend(b.cost - before); err != nil {
			return nil, f.Blame(err)
		}
	}
	l.noteBlanks(f)
	return b, l.finish(b)
}

// Stream passes a file to visit in one batch or more. A batch of text ends after
// limit rows, and before any wait for a pipe. If the types of the columns must be
// known and only all the cells tell, there is one batch.
func (l *Loader[T]) Stream(f *File, limit int, needsTypes bool, visit func(*Batch[T]) error) error {
	if needsTypes && f.Typed {
		b, err := l.readWhole(f)
		if err != nil {
			return err
		}
		return visit(b)
	}
	b := &Batch[T]{Sheet: Sheet{file: f}}
	var failed error
	flush := func() error {
		failed = l.finish(b)
		if failed == nil {
			failed = visit(b)
		}
		b.clear()
		return failed
	}
	if f.bytes.size == 0 {
		f.bytes.beforeRead = flush
	}
	for more := true; more; {
		var err error
		more, err = l.read(f, b, limit)
		if err != nil || failed != nil || flush() != nil {
			return cmp.Or(failed, err)
		}
	}
	l.noteBlanks(f)
	return nil
}

// read adds rows to the batch until it has about limit of them, and reports whether there may be more.
func (l *Loader[T]) read(f *File, b *Batch[T], limit int) (more bool, err error) {
	switch {
	case f.saved() != nil:
		return false, l.readSaved(f, b)
	case f.vectors:
		err = f.Blame(l.readMatrix(f, b))
	default:
		err = l.readRows(f, b, limit)
	}
	if errors.Is(err, io.EOF) {
		return false, nil
	}
	return err == nil, err
}

// finish makes a batch ready for use.
func (l *Loader[T]) finish(b *Batch[T]) error {
	if b.file.saved() != nil {
		return nil
	}
	b.nameColumns()
	if l.fit != nil {
		if err := l.fit(b.Items); err != nil {
			return l.Data.Blame(err)
		}
	}
	if l.refine != nil {
		parallel.Chunks(len(b.Items), min(256, 1+len(b.Items)/16), func(from, to int) {
			for i := from; i < to; i++ {
				b.Items[i] = l.refine(b.Items[i])
			}
		})
	}
	return nil
}
