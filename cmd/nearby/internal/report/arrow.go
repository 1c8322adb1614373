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
	"github.com/nearby-go/nearby/internal/parallel"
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
	held     []byte // the rows of the next batch
	prompt   bool   // a flush ends a batch
	file     interface {
		Write(arrow.RecordBatch) error
		Close() error
	}
}

func newBatches(to io.Writer, columns []table.Column) *batches {
	return &batches{buffered: bufio.NewWriterSize(to, 64<<10), builder: array.NewRecordBuilder(memory.DefaultAllocator, columnar.Schema(columns))}
}

func (b *batches) Write(rows []byte, flush bool) error {
	b.held = append(b.held, rows...)
	if len(b.held) < batchBytes && (!flush || !b.prompt) {
		return nil
	}
	return b.writeBatch()
}

// maxBuilders is the most cores that share the columns of a batch. Each must pass over all its cells.
const maxBuilders = 4

// build appends the cells of every step-th column, from the first.
func (b *batches) build(first, step int) error {
	columns := b.builder.Fields()
	for rows := b.held; len(rows) > 0; {
		next := first
		for i, column := range columns {
			var cell table.Cell
			cell, rows = table.Unpack(rows)
			if i != next {
				continue
			}
			next += step
			if err := columnar.Append(column, cell); err != nil {
				return fmt.Errorf("column %q: %w", b.builder.Schema().Field(i).Name, err)
			}
		}
	}
	return nil
}

func (b *batches) writeBatch() (err error) {
	defer columnar.BlameDamage(&err) // the cells of a saved index may not suit their types
	if len(b.held) == 0 {
		return nil
	}
	builders := min(parallel.Workers(), maxBuilders)
	err = parallel.TryChunks(builders, 1, func(first, _ int) error { return b.build(first, builders) })
	if err != nil {
		return err
	}
	b.held = b.held[:0]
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
