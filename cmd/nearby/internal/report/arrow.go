package report

import (
	"bufio"
	"fmt"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"

	"github.com/nearby-go/nearby/cmd/nearby/internal/columnar"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// Arrow writes Arrow's IPC format: as a file (also called Feather) to a file, and else as a stream.
func Arrow(to io.Writer, columns []table.Column, o Options) (Encoder, error) {
	if !o.File {
		return ArrowStream(to, columns, o)
	}
	b := newBatches(to, columns)
	var err error
	b.file, err = ipc.NewFileWriter(b.buffered, ipc.WithSchema(b.builder.Schema()))
	return b, err
}

// ArrowStream writes Arrow's IPC format as a stream.
func ArrowStream(to io.Writer, columns []table.Column, o Options) (Encoder, error) {
	b := newBatches(to, columns)
	b.file = ipc.NewWriter(b.buffered, ipc.WithSchema(b.builder.Schema()))
	b.prompt = !o.File
	return b, nil
}

// batchBytes is the text of the cells in a batch: enough for long runs of a column, and little memory.
const batchBytes = 16 << 20

// batches turns rows into batches of columns.
type batches struct {
	packed
	buffered *bufio.Writer
	builder  *array.RecordBuilder
	held     int  // bytes of the rows in the builder
	prompt   bool // a flush ends a batch
	file     interface {
		Write(arrow.RecordBatch) error
		Close() error
	}
}

func newBatches(to io.Writer, columns []table.Column) *batches {
	return &batches{buffered: bufio.NewWriterSize(to, 64<<10), builder: array.NewRecordBuilder(memory.DefaultAllocator, columnar.Schema(columns))}
}

func (b *batches) Write(rows []byte, flush bool) (err error) {
	defer columnar.BlameDamage(&err) // the cells of a saved index may not suit their types
	b.held += len(rows)
	for len(rows) > 0 {
		for i, column := range b.builder.Fields() {
			var cell table.Cell
			cell, rows = table.Unpack(rows)
			if err := columnar.Append(column, cell); err != nil {
				return fmt.Errorf("column %q: %w", b.builder.Schema().Field(i).Name, err)
			}
		}
	}
	if b.held < batchBytes && (!flush || !b.prompt) {
		return nil
	}
	return b.writeBatch()
}

func (b *batches) writeBatch() error {
	if b.held == 0 {
		return nil
	}
	b.held = 0
	batch := b.builder.NewRecordBatch()
	defer batch.Release()
	if err := b.file.Write(batch); err != nil {
		return err
	}
	return b.buffered.Flush()
}

func (b *batches) Close() (err error) {
	defer columnar.BlameDamage(&err)
	if err := b.writeBatch(); err != nil {
		return err
	}
	if err := b.file.Close(); err != nil {
		return err
	}
	return b.buffered.Flush()
}
