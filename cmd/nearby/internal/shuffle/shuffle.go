// Package shuffle reads and writes the Arrow streams that an engine carries between
// the steps of a partitioned join: blocks, and at the end pairs.
package shuffle

import (
	"bufio"
	"errors"
	"fmt"
	"io"
	"iter"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/nearby-go/nearby/cmd/nearby/internal/budget"
	"github.com/nearby-go/nearby/partition"
)

// Blocks yields the blocks of a stream. A block's data is valid until the next.
func Blocks(from io.Reader) iter.Seq2[partition.Block, error] {
	return func(yield func(partition.Block, error) bool) {
		if err := readBlocks(from, yield); err != nil {
			yield(partition.Block{}, fmt.Errorf("the stream of blocks: %w", err))
		}
	}
}

func readBlocks(from io.Reader, yield func(partition.Block, error) bool) error {
	r, err := ipc.NewReader(bufio.NewReader(from), ipc.WithBodySizeLimit(budget.Limit()))
	if err != nil {
		return err
	}
	for r.Next() {
		columns := r.RecordBatch().Columns()
		if len(columns) != 3 {
			return errColumns
		}
		cells, hasCells := columns[0].(*array.Int32)
		kinds, hasKinds := columns[1].(*array.Int32)
		data, hasData := columns[2].(interface{ Value(int) []byte })
		if !hasCells || !hasKinds || !hasData {
			return errColumns
		}
		for i := range cells.Len() {
			if !yield(partition.Block{Cell: int(cells.Value(i)), Kind: int(kinds.Value(i)), Data: data.Value(i)}, nil) {
				return nil
			}
		}
	}
	return r.Err()
}

var errColumns = errors.New("its columns must be cell and kind, of type int32, and the binary data")

// WriteBlocks writes the blocks that a step emits.
func WriteBlocks(to io.Writer, step func(emit func(partition.Block) error) error) error {
	w := newWriter(to,
		arrow.Field{Name: "cell", Type: arrow.PrimitiveTypes.Int32},
		arrow.Field{Name: "kind", Type: arrow.PrimitiveTypes.Int32},
		arrow.Field{Name: "data", Type: arrow.BinaryTypes.Binary})
	cells := w.Field(0).(*array.Int32Builder)
	kinds := w.Field(1).(*array.Int32Builder)
	data := w.Field(2).(*array.BinaryBuilder)
	return w.end(step(func(b partition.Block) error {
		cells.Append(int32(b.Cell))
		kinds.Append(int32(b.Kind))
		data.Append(b.Data)
		return w.added(len(b.Data))
	}))
}

// WritePairs writes the pairs that a step emits.
func WritePairs[K partition.ID](to io.Writer, step func(emit func(partition.Pair[K]) error) error) error {
	ids := arrow.PrimitiveTypes.Int64
	if _, isText := any(*new(K)).(string); isText {
		ids = arrow.BinaryTypes.String
	}
	w := newWriter(to,
		arrow.Field{Name: "left_id", Type: ids},
		arrow.Field{Name: "right_id", Type: ids},
		arrow.Field{Name: "distance", Type: arrow.PrimitiveTypes.Float64})
	left := w.Field(0).(interface{ Append(K) })
	right := w.Field(1).(interface{ Append(K) })
	distances := w.Field(2).(*array.Float64Builder)
	return w.end(step(func(pair partition.Pair[K]) error {
		left.Append(pair.Left)
		right.Append(pair.Right)
		distances.Append(pair.Distance)
		return w.added(pairBytes)
	}))
}

const (
	batchBytes = 1 << 20 // costs an engine little for each batch, and a cell little memory
	pairBytes  = 24      // with whole numbers for ids
)

// A writer sends the rows of its builder in batches.
type writer struct {
	*array.RecordBuilder
	stream *ipc.Writer
	held   int
}

func newWriter(to io.Writer, fields ...arrow.Field) *writer {
	schema := arrow.NewSchema(fields, nil)
	return &writer{RecordBuilder: array.NewRecordBuilder(memory.DefaultAllocator, schema), stream: ipc.NewWriter(to, ipc.WithSchema(schema))}
}

func (w *writer) added(bytes int) error {
	w.held += bytes
	if w.held < batchBytes {
		return nil
	}
	return w.flush()
}

func (w *writer) flush() error {
	w.held = 0
	batch := w.NewRecordBatch()
	defer batch.Release()
	return w.stream.Write(batch)
}

// end closes the stream, unless the step has failed.
func (w *writer) end(failure error) error {
	if failure != nil {
		return failure
	}
	if err := w.flush(); err != nil {
		return err
	}
	return w.stream.Close()
}
