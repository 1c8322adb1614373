package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/cmd/nearby/internal/array"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/metric"
)

// A Loader reads a job's files as the items of a metric.
type Loader[T any] struct {
	*Job
	Measure metric.Metric[T]

	parse   func(f *File, cells []string) (T, error) // of the compared cells
	refine  func(T) T                                // if not nil, follows parse, on all cores
	convert func(*array.Matrix) []T                  // nil if the metric takes none
}

// A Batch is some rows of a file, and their items.
type Batch[T any] struct {
	Sheet
	Items []T
}

// Index loads a file's index, or builds one.
func (l *Loader[T]) Index(f *File) (*index.Index[T], *Sheet, error) {
	if f.saved != nil {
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
func (l *Loader[T]) ReadAll(f *File) (_ *Batch[T], err error) {
	b := &Batch[T]{Sheet: Sheet{file: f}}
	for more, reserved := true, false; more; l.Progress(f.Done()) {
		if more, err = l.read(f, b, b.Rows+1024); err != nil {
			return nil, err
		}
		if more && !reserved && f.size > 0 && f.done >= 4*readSize { // growing step by step would take longer than all the rest
			times := 1.3 / f.Done()
			b.Items, b.lines, b.ends, b.text = grow(b.Items, times), grow(b.lines, times), grow(b.ends, times), grow(b.text, times)
			reserved = true
		}
	}
	if len(b.Items) == 0 {
		return nil, f.Blame(errEmpty)
	}
	l.finish(b)
	return b, nil
}

func grow[E any](s []E, times float64) []E {
	const most = 1 << 29 // bytes that a guess may claim
	n := min(times*float64(len(s)), most/float64(reflect.TypeFor[E]().Size()))
	return append(huge.Make[E](int(n))[:0], s...)
}

// Stream passes a file to visit in one batch or more. A batch of text ends
// after limit rows, and before any wait for a pipe.
func (l *Loader[T]) Stream(f *File, limit int, visit func(*Batch[T]) error) error {
	b := &Batch[T]{Sheet: Sheet{file: f}}
	var failed error
	flush := func() error {
		l.finish(b)
		failed = visit(b)
		*b = Batch[T]{Sheet{First: b.First + b.Rows, file: f, ends: b.ends[:0], text: b.text[:0], lines: b.lines[:0]}, b.Items[:0]}
		return failed
	}
	if f.size == 0 && f.text != nil {
		f.beforeRead = flush
	}
	for {
		more, err := l.read(f, b, limit)
		if err != nil || failed != nil || flush() != nil || !more {
			return cmp.Or(failed, err)
		}
	}
}

// read adds rows to the batch until it has limit of them, and reports whether there may be more.
func (l *Loader[T]) read(f *File, b *Batch[T], limit int) (more bool, err error) {
	switch {
	case f.text != nil:
		return l.readText(f, b, limit)
	case f.saved != nil:
		x, rows, err := l.load(f)
		if err != nil {
			return false, err
		}
		for _, item := range x.All() {
			b.Items = append(b.Items, item)
		}
		b.Sheet = *rows
		return false, nil
	case l.convert == nil:
		return false, f.Blame(fmt.Errorf("it holds vectors, which --metric %s does not compare", l.Metric))
	}
	m := f.matrix
	if m.OneAxis && m.Len > 0 && l.Size > 1 && f != l.Data {
		m.Len, m.Dim = 1, m.Len // one query
	}
	if err := l.checkDim(f, m.Dim); err != nil && m.Len > 0 {
		return false, f.Blame(fmt.Errorf("vector 0: %w", err))
	}
	b.Items, b.Rows = l.convert(m), m.Len
	f.matrix = nil // so that it is freed with the items
	return false, nil
}

// finish makes a batch ready for use.
func (l *Loader[T]) finish(b *Batch[T]) {
	if b.file.text == nil {
		return
	}
	if b.Names = b.file.shownNames(); l.refine != nil {
		parallel.Chunks(len(b.Items), 256, func(from, to int) {
			for i := from; i < to; i++ {
				b.Items[i] = l.refine(b.Items[i])
			}
		})
	}
}

func (l *Loader[T]) readText(f *File, b *Batch[T], limit int) (more bool, err error) {
	compared, isHash := make([]string, len(f.compared)), l.family() == hashes
	for b.Rows < limit {
		cells, err := f.text.Read()
		if errors.Is(err, io.EOF) {
			return false, nil
		} else if err != nil {
			return false, f.Blame(err)
		}
		for i := 0; i < len(cells) && !isHash; i++ { // a path beside a hash must keep its bytes
			cells[i] = compose(cells[i])
		}
		b.add(cells, f.hidden)
		size := 0
		for i, column := range f.compared {
			compared[i], size = cells[column], size+len(cells[column])
		}
		if size == 0 {
			if b.Blanks = append(b.Blanks, len(b.Items)); !f.hasBlank {
				l.Note("%s: %s %d has nothing to compare; such rows match nothing", f.Name, f.unit, f.text.Line)
			}
			f.hasBlank = true
			continue
		}
		item, err := l.parse(f, compared)
		if err != nil {
			return false, f.blameRow(err)
		}
		b.Items, b.lines = append(b.Items, item), append(b.lines, uint32(f.text.Line))
	}
	return true, nil
}
