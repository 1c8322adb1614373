package columnar

import (
	"errors"
	"io"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/ipc"

	"github.com/nearby-go/nearby/cmd/nearby/internal/budget"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// What Arrow's two formats start with.
const (
	FileMagic   = "ARROW1\x00\x00"
	StreamMagic = "\xff\xff\xff\xff"
)

// Arrow opens Arrow's IPC format, as a file (also called Feather) or a stream.
func Arrow(source table.Source, _ table.Options) (_ table.Reader, err error) {
	defer BlameDamage(&err)
	options := []ipc.Option{ipc.WithAllocator(allocator(source.Name)), ipc.WithBodySizeLimit(budget.Limit())}
	var records interface {
		Schema() *arrow.Schema
		Read() (arrow.RecordBatch, error)
	}
	if start, _ := source.Peek(len(FileMagic)); string(start) == FileMagic {
		whole, err := source.Whole()
		if err != nil {
			return nil, err
		}
		records, err = ipc.NewFileReader(whole, options...)
		if err != nil {
			return nil, err
		}
	} else {
		records, err = ipc.NewReader(source.Reader, options...)
		if err != nil {
			return nil, err
		}
	}
	return newReader(columnsOf(records.Schema()), func() (batch, error) {
		record, err := records.Read()
		if err == io.EOF { //nolint:errorlint // a wrapped one comes from within a batch
			return batch{}, err
		} else if errors.Is(err, io.EOF) {
			return batch{}, io.ErrUnexpectedEOF
		} else if err != nil {
			return batch{}, err
		}
		record.Retain() // or the next read would empty it
		return batch{record.Columns(), int(record.NumRows())}, nil
	}), nil
}
