package input

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"reflect"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/cmd/nearby/internal/array"
	"github.com/nearby-go/nearby/cmd/nearby/internal/budget"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/fold"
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

// errBlank is what parse returns for a row with nothing to compare.
var errBlank = errors.New("nothing to compare")

// A Batch is some rows of a file, and their items.
type Batch[T any] struct {
	Sheet
	Items []T
	cost  int64 // the memory that they will take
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
	stepRows = 1024     // that are read between two looks at the memory and the progress
	stepCost = 64 << 20 // ends a step or a batch of long rows
)

func (l *Loader[T]) readWhole(f *File) (b *Batch[T], err error) {
	b = &Batch[T]{Sheet: Sheet{file: f}}
	for more, reserved := true, false; more; l.Progress(f.Done()) {
		before := b.cost
		more, err = l.read(f, b, b.Rows+stepRows)
		if err != nil {
			return nil, err
		}
		if err := budget.Spend(b.cost - before); err != nil {
			return nil, f.Blame(err)
		}
		if more && !reserved && !f.vectors && f.Done() > 0 && b.Rows >= stepRows && (f.Rows > 0 || f.bytes.done >= 4*readSize) {
			b.reserve(1.3 / f.Done())
			reserved = true
		}
	}
	l.noteBlanks(f)
	return b, l.finish(b)
}

// reserve makes room for so many times the rows, as growing step by step would take longer than all the rest.
func (b *Batch[T]) reserve(times float64) {
	if budget.Check(int64(min(times*float64(b.cost), 1<<60))) != nil {
		return
	}
	b.Items = grow(b.Items, times)
	b.places = grow(b.places, times)
	b.ends = grow(b.ends, times)
	b.text = grow(b.text, times)
}

func grow[E any](s []E, times float64) []E {
	const most = 1 << 29 // bytes that a guess may claim
	n := min(times*float64(len(s)), most/float64(reflect.TypeFor[E]().Size()))
	return append(make([]E, 0, int(n)), s...)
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

// clear makes the batch ready for the rows that follow.
func (b *Batch[T]) clear() {
	b.Sheet = Sheet{First: b.First + b.Rows, file: b.file, ends: b.ends[:0], text: b.text[:0], places: b.places[:0]}
	b.Items = b.Items[:0]
	b.cost = 0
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

func (l *Loader[T]) readMatrix(f *File, b *Batch[T]) error {
	m, err := f.nextMatrix()
	if err != nil {
		return err
	}
	cost := matrixCost * m.Values.Bytes()
	if l.family() != hashes {
		cost = matrixCost * max(m.Values.Bytes(), 4*int64(m.Len)*int64(m.Dim))
	}
	cost += rowCost * int64(m.Len+len(m.Missing))
	if err := budget.Check(cost); err != nil {
		return err
	}
	b.cost += cost
	var items []T
	if m.Len > 0 {
		items, err = l.convert(f, m)
	}
	if err != nil {
		return err
	}
	for i, before := range m.Missing {
		l.addBlank(f, b, len(b.Items)+before, f.rows+before+i, "")
	}
	if len(b.Items) == 0 {
		b.Items = items
	} else {
		b.Items = append(b.Items, items...)
	}
	rows := len(items) + len(m.Missing)
	f.rows += rows
	if len(f.Columns) == 1 {
		b.Rows += rows
		return nil
	}
	for range rows {
		cells, err := f.reader.Read()
		if err != nil {
			return err
		}
		added := textCost * int64(b.add(cells))
		cost += added
		b.cost += added
		if err := budget.Check(cost); err != nil {
			return err
		}
	}
	return nil
}

func (l *Loader[T]) readRows(f *File, b *Batch[T], limit int) error {
	compared, family := make([]string, len(f.compared)), l.family()
	composes := f.Plain && family != hashes // a path beside a hash must keep its bytes
	for start := b.cost; b.Rows < limit && b.cost < start+stepCost; {
		cells, err := f.reader.Read()
		if err != nil {
			return f.Blame(err)
		}
		f.rows++
		for i := 0; composes && i < len(cells); i++ {
			cells[i].Text = fold.Compose(cells[i].Text)
		}
		b.cost += rowCost + textCost*int64(b.add(cells))
		size, missing, mark := f.pick(compared, cells)
		b.cost += l.byteCost * int64(size)
		var item T
		err = errBlank
		if size > 0 && (missing == 0 || family == texts) {
			item, err = l.parse(f, compared)
		}
		switch {
		case err == nil:
			b.Items = append(b.Items, item)
			b.places = append(b.places, uint32(f.Place))
		case errors.Is(err, errBlank):
			l.addBlank(f, b, len(b.Items), f.Place, mark)
		default:
			return f.blameRow(err)
		}
	}
	return nil
}

// pick fills compared with the texts of those cells, or "" for each that is missing.
// It returns their bytes, how many are missing, and a mark that stood for one.
func (f *File) pick(compared []string, row []table.Cell) (size, missing int, mark string) {
	for i, field := range f.compared {
		cell := field.of(table.At(row, field.column))
		if f.IsMissing(cell) {
			missing++
			mark = cmp.Or(mark, cell.Text)
			cell.Text = ""
		}
		compared[i] = cell.Text
		size += len(cell.Text)
	}
	return size, missing, mark
}

// addBlank notes a row with nothing to compare, after so many items. It tells of the file's first.
func (l *Loader[T]) addBlank(f *File, b *Batch[T], items, place int, mark string) {
	b.Blanks = append(b.Blanks, items)
	f.blanks++
	if f.blanks > 1 {
		return
	}
	if mark != "" {
		mark = fmt.Sprintf(" (%q means a missing value, unless --missing lists others)", mark)
	}
	l.Note("%s: %s %d has nothing to compare; such rows match nothing%s", f.Name, f.Unit, place, mark)
}

func (l *Loader[T]) noteBlanks(f *File) {
	if f.blanks > 1 {
		l.Note("%s: %d rows in all had nothing to compare", f.Name, f.blanks)
	}
}
