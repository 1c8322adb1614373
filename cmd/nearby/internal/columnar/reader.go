package columnar

import (
	"fmt"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/nearby-go/nearby/cmd/nearby/internal/array"
	"github.com/nearby-go/nearby/cmd/nearby/internal/budget"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// A batch is some rows, by column. A column that is not needed may be nil.
type batch struct {
	columns []arrow.Array
	rows    int
}

// A reader gives the rows of batches. It implements [array.Reader] and [table.Pruner].
type reader struct {
	table.Head
	next    func() (batch, error)
	needed  func(column int) bool
	vectors int // the column that Vectors gives, or -1

	batch
	row   int  // of the batch, which is read next
	fresh bool // nothing of the batch has been given
	err   error
	given int // rows whose vectors have been given
	cells []table.Cell
}

func newReader(columns []table.Column, next func() (batch, error)) *reader {
	return &reader{
		Head:    table.Head{Columns: columns, Unit: "row", Place: -1},
		next:    next,
		needed:  func(int) bool { return true },
		vectors: -1,
		cells:   make([]table.Cell, len(columns)),
	}
}

// BlameDamage makes an error of a panic, which is how Arrow's packages meet some damaged files.
func BlameDamage(err *error) {
	if cause := recover(); cause != nil {
		*err = fmt.Errorf("the file is damaged: %v", cause)
	}
}

// load makes the next batch that has a row the current one, unless that is fresh.
func (r *reader) load() error {
	for r.err == nil && !r.fresh {
		r.batch, r.err = r.next()
		r.row = 0
		r.fresh = r.rows > 0
	}
	return r.err
}

func (r *reader) Prune(needed func(int) bool) { r.needed = needed }

func (r *reader) Sample(column int) (cells []table.Cell) {
	defer BlameDamage(&r.err)
	if r.load() != nil {
		return nil
	}
	return sampleOf(r.columns[column])
}

func sampleOf(a arrow.Array) []table.Cell {
	cells := make([]table.Cell, min(a.Len(), table.SampleRows))
	for i := range cells {
		cells[i] = cellAt(a, i)
	}
	return cells
}

func (r *reader) Read() (_ []table.Cell, err error) {
	defer BlameDamage(&err)
	if r.row == r.rows {
		if err := r.load(); err != nil {
			return nil, err
		}
	}
	r.fresh = false
	for i, a := range r.columns {
		if i == r.vectors || !r.needed(i) {
			r.cells[i] = table.Cell{Kind: table.Null}
		} else {
			r.cells[i] = cellAt(a, r.row)
		}
	}
	r.row++
	r.Place++
	return r.cells, nil
}

func (r *reader) Vectors(column int) (_ *array.Matrix, err error) {
	defer BlameDamage(&err)
	r.vectors = column
	if err := r.load(); err != nil {
		return nil, err
	}
	r.fresh = false
	m, err := matrixOf(r.columns[column].(arrowarray.ListLike))
	if err != nil {
		return nil, r.blameVector(m, err)
	}
	r.given += r.rows
	return m, nil
}

// blameVector names the row that follows those of a matrix.
func (r *reader) blameVector(m *array.Matrix, err error) error {
	return fmt.Errorf("row %d, column %q: %w", r.given+m.Len+len(m.Missing), r.Columns[r.vectors].Name, err)
}

// matrixOf shares the memory of the lists if they have no gaps. After an error, it has the rows before.
func matrixOf(lists arrowarray.ListLike) (*array.Matrix, error) {
	m, numbers := new(array.Matrix), lists.ListValues()
	var runs [][2]int64
	for i := range lists.Len() {
		var from, to int64
		if lists.IsValid(i) {
			from, to = lists.ValueOffsets(i)
		}
		for at := from; numbers.NullN() > 0 && at < to; at++ {
			if numbers.IsNull(int(at)) {
				return m, array.ErrNull
			}
		}
		if err := m.Count(int(to - from)); err != nil {
			return m, err
		}
		if last := len(runs) - 1; last >= 0 && runs[last][1] == from {
			runs[last][1] = to
		} else if to > from {
			runs = append(runs, [2]int64{from, to})
		}
	}
	m.Values = gatherers[numbers.DataType().ID()](numbers, runs)
	return m, nil
}

var gatherers = map[arrow.Type]func(arrow.Array, [][2]int64) array.Values{
	arrow.INT8: gather[int8], arrow.INT16: gather[int16], arrow.INT32: gather[int32], arrow.INT64: gather[int64],
	arrow.UINT8: gather[uint8], arrow.UINT16: gather[uint16], arrow.UINT32: gather[uint32], arrow.UINT64: gather[uint64],
	arrow.FLOAT16: gatherHalves, arrow.FLOAT32: gather[float32], arrow.FLOAT64: gather[float64],
}

type element interface {
	array.Number
	arrow.FixedWidthType
}

func gather[E element](numbers arrow.Array, runs [][2]int64) array.Values {
	var gathered array.Slice[E]
	for _, run := range runs {
		values := arrow.GetValues[E](numbers.Data(), 1)[run[0]:run[1]]
		if len(runs) == 1 {
			return array.Slice[E](values)
		}
		gathered = append(gathered, values...)
	}
	return gathered
}

func gatherHalves(numbers arrow.Array, runs [][2]int64) array.Values {
	return array.Halves{Slice: gather[uint16](numbers, runs).(array.Slice[uint16])}
}

// An allocator holds the buffers of a file, by its name, to the command's limit.
// It leaves them to the collector, so cells may share them.
type allocator string

func (a allocator) Allocate(size int) []byte {
	budget.Demand(string(a), 4*int64(size)) // a buffer that grows leaves smaller ones behind, and its cells are copied
	return memory.NewGoAllocator().Allocate(size)
}

func (a allocator) Reallocate(size int, old []byte) []byte {
	if size <= cap(old) {
		return old[:size]
	}
	grown := a.Allocate(size)
	copy(grown, old)
	return grown
}

func (allocator) Free([]byte) {}
