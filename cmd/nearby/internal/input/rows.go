package input

import (
	"cmp"
	"errors"
	"fmt"

	"github.com/nearby-go/nearby/cmd/nearby/internal/budget"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
	"github.com/nearby-go/nearby/internal/fold"
)

// errBlank is what parse returns for a row with nothing to compare.
var errBlank = errors.New("nothing to compare")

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
	add := l.adder(f, b)
	for start := b.cost; b.Rows < limit && b.cost < start+stepCost; {
		cells, err := f.reader.Read()
		if err != nil {
			return f.Blame(err)
		}
		f.rows++
		if err := add(table.Row{Cells: cells, Place: f.Place}); err != nil {
			return err
		}
	}
	return nil
}

// adder returns the function that adds a row and its item to a batch. That
// uses nothing that the file's reader changes, so it may run beside it.
func (l *Loader[T]) adder(f *File, b *Batch[T]) func(table.Row) error {
	compared, family := make([]string, len(f.compared)), l.family()
	composes := f.Plain && family != hashes // a path beside a hash must keep its bytes
	return func(row table.Row) error {
		for i := 0; composes && i < len(row.Cells); i++ {
			row.Cells[i].Text = fold.Compose(row.Cells[i].Text)
		}
		b.cost += rowCost + textCost*int64(b.add(row.Cells))
		size, missing, mark := f.pick(compared, row.Cells)
		b.cost += l.byteCost * int64(size)
		var item T
		err := errBlank
		if size > 0 && (missing == 0 || family == texts) {
			item, err = l.parse(f, compared)
		}
		switch {
		case err == nil:
			b.Items = append(b.Items, item)
			b.places = append(b.places, uint32(row.Place))
		case errors.Is(err, errBlank):
			l.addBlank(f, b, len(b.Items), row.Place, mark)
		default:
			return f.blameRow(err, row.Place)
		}
		return nil
	}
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
