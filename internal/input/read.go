package input

import (
	"errors"
	"fmt"
	"io"
	"math"
	"reflect"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/array"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/internal/records"
	"github.com/nearby-go/nearby/metric"
)

// A Loader reads a job's files as the items of a metric.
type Loader[T any] struct {
	*Job
	Measure metric.Metric[T]

	parse   func(f *File, cells []string) (T, error) // of the compared cells
	finish  func(T) T                                // if not nil, follows parse, on all cores
	convert func(*array.Matrix) []T                  // nil if the metric takes none
}

// A Batch is some rows of a file, and their items.
type Batch[T any] struct {
	Sheet
	Items    []T
	finished int
}

// Reset empties the batch, and keeps its columns and its room.
func (b *Batch[T]) Reset() {
	*b = Batch[T]{Sheet: Sheet{Names: b.Names, file: b.file, ends: b.ends[:0], text: b.text[:0]}, Items: b.Items[:0]}
}

// Read adds rows to the batch until it has limit of them, and reports whether there may be more.
func (l *Loader[T]) Read(f *File, b *Batch[T], limit int) (more bool, err error) {
	b.Names, b.file = f.names, f
	switch {
	case f.saved != nil:
		x, rows, err := l.load(f, nil)
		if err != nil {
			return false, err
		}
		b.Sheet, b.finished = *rows, x.Len()
		for _, item := range x.All() {
			b.Items = append(b.Items, item)
		}
		return false, nil
	case f.text != nil:
		more, err = l.readText(f, b, limit)
		l.Finish(b)
		return more, err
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

// Finish makes the batch's items ready for use while Read is still waiting for more.
func (l *Loader[T]) Finish(b *Batch[T]) {
	if items := b.Items[b.finished:]; l.finish != nil {
		parallel.Each((len(items)+255)/256, func(part int) {
			for i := 256 * part; i < min(256*(part+1), len(items)); i++ {
				items[i] = l.finish(items[i])
			}
		})
	}
	b.finished = len(b.Items)
}

func (l *Loader[T]) readText(f *File, b *Batch[T], limit int) (more bool, err error) {
	compared, cut, isHash := make([]string, len(f.compared)), make([]string, 2), l.family() == hashes
	for b.Rows < limit {
		cells, err := f.text.Read()
		if err != nil {
			if errors.Is(err, io.EOF) {
				return false, nil
			}
			return false, f.Blame(err)
		}
		if len(cells) > f.width {
			f.widen()
			b.Names = f.names
		}
		if !isHash { // a path beside a hash must keep its bytes
			for i, cell := range cells {
				cells[i] = compose(cell)
			}
		} else if f.text.Format == records.Lines {
			cut[0], cut[1] = l.cutHash(cells[0])
			cells = cut
		}
		b.add(f.shown, cells)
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
		b.mark(len(b.Items), f.text.Line)
		b.Items = append(b.Items, item)
	}
	return true, nil
}

// A cellError blames one of the compared cells.
type cellError struct {
	cell int
	error
}

// blameRow names the line that was read last, and the column.
func (f *File) blameRow(err error) error {
	e, ok := errors.AsType[cellError](err)
	switch where := fmt.Sprintf("%s: %s %d", f.Name, f.unit, f.text.Line); {
	case ok && f.named():
		return fmt.Errorf("%s, column %q: %w", where, f.text.Columns[f.compared[e.cell]], err)
	case ok && f.unit == "line" && f.text.Line == 1:
		return fmt.Errorf("%s: %w; for a header give --input csv, and for a title --skip", where, err)
	default:
		return fmt.Errorf("%s: %w", where, err)
	}
}

// ReadAll reads the whole of a file, which must have an item.
func (l *Loader[T]) ReadAll(f *File) (*Batch[T], error) {
	b, reserved := new(Batch[T]), false
	f.BeforeRead = func() error {
		// Growing step by step would take longer than all the rest of reading.
		if l.Progress(f.Done()); !reserved && len(b.Items) > sampleRows && f.size > 0 && f.done >= 256<<10 {
			times := 1.25 / f.Done()
			b.Items, b.ends, b.text, reserved = grow(b.Items, times), grow(b.ends, times), grow(b.text, times), true
		}
		return nil
	}
	_, err := l.Read(f, b, math.MaxInt)
	if f.BeforeRead = nil; err == nil && len(b.Items) == 0 {
		err = f.Blame(errEmpty)
	}
	return b, err
}

func grow[E any](s []E, times float64) []E {
	const most = 1 << 29 // bytes that a guess may claim
	n := min(times*float64(len(s)), most/float64(reflect.TypeFor[E]().Size()))
	return append(huge.Make[E](int(n))[:0], s...)
}

// Index loads a file's index, or builds one. A nil builder leaves the choice to the library.
func (l *Loader[T]) Index(f *File, builder bnb.Builder) (*index.Index[T], *Sheet, error) {
	if f.saved != nil {
		return l.load(f, builder)
	} else if builder == nil {
		builder = nearby.Auto(l.Measure)
	}
	b, err := l.ReadAll(f)
	if err != nil {
		return nil, nil, err
	}
	l.Stage("indexing")
	x, err := index.New(b.Items, l.Measure, builder)
	rows := b.Sheet // a copy, so that the items can be freed
	return x, &rows, rows.Blame(err, 0)
}
