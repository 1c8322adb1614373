package input

import (
	"errors"
	"io"
	"unsafe"

	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
	"github.com/nearby-go/nearby/internal/parallel"
)

// readAhead returns a step that adds some rows to a batch, and reports whether there may be more.
// Meanwhile another core reads the rows of the next step.
func (l *Loader[T]) readAhead(f *File, b *Batch[T]) func() (more bool, err error) {
	add := l.adder(f, b)
	now, next := new(chunk), new(chunk)
	next.fill(f)
	return func() (_ bool, err error) {
		now, next = next, now
		tasks := []func(){func() {
			for i := 0; i < len(now.rows) && err == nil; i++ {
				err = add(now.rows[i])
			}
		}}
		if now.err == nil {
			tasks = append(tasks, func() { next.fill(f) })
		}
		parallel.Each(len(tasks), func(i int) { tasks[i]() })
		switch {
		case err != nil || errors.Is(now.err, io.EOF):
			return false, err
		case now.err != nil:
			return false, f.Blame(now.err)
		}
		b.reserve()
		return true, nil
	}
}

// A chunk is the rows of one step, and the error that follows them.
type chunk struct {
	rows  []table.Row
	cells []table.Cell // of all the rows
	err   error
}

// chunkBytes ends a chunk of long rows.
const chunkBytes = 1 << 20

func (c *chunk) fill(f *File) {
	rows, all := c.rows[:0], c.cells[:0]
	for size := 0; len(rows) < stepRows && size < chunkBytes; {
		cells, err := f.reader.Read()
		if err != nil {
			c.err = err
			break
		}
		all = append(all, cells...)
		rows = append(rows, table.Row{Cells: all[len(all)-len(cells):], Place: f.Place})
		for _, cell := range cells {
			size += len(cell.Text) + int(unsafe.Sizeof(cell))
		}
	}
	c.rows, c.cells = rows, all
	f.rows += len(rows)
}
