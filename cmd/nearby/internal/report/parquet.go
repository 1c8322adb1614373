package report

import (
	"encoding/base64"
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/nearby-go/nearby/cmd/nearby/internal/columnar"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// Parquet writes a row group for each batch, compressed with Snappy.
//
// As pyarrow does, it stores a duration as an integer, and declares its type in Arrow's schema beside Parquet's.
func Parquet(to io.Writer, columns []table.Column, _ Options) (Encoder, error) {
	columns = slices.Clone(columns)
	stored := slices.Clone(columns)
	for i, c := range columns {
		switch t := c.Type.(type) {
		case *arrow.DurationType:
			stored[i].Type = arrow.PrimitiveTypes.Int64
			continue
		case *arrow.FixedSizeListType: // readers fail on a null in one, and Parquet does not have them
			columns[i].Retype(arrow.ListOf(t.Elem()))
		}
		if _, err := pqarrow.ToParquet(columnar.Schema(columns[i:i+1]), nil, pqarrow.DefaultWriterProps()); err != nil {
			columns[i].Retype(nil) // a type that Parquet lacks, such as a list of durations, is written as text
		}
		stored[i] = columns[i]
	}
	declared, err := columnar.MarshalColumns(columns)
	if err != nil {
		return nil, err
	}
	b := newBatches(to, columns)
	schema := columnar.Schema(stored)
	properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy))
	file, err := pqarrow.NewFileWriter(schema, b.buffered, properties, pqarrow.DefaultWriterProps())
	if err != nil {
		return nil, err
	}
	b.file = parquetFile{file, schema}
	return b, file.AppendKeyValueMetadata("ARROW:schema", base64.StdEncoding.EncodeToString(declared))
}

type parquetFile struct {
	*pqarrow.FileWriter
	stored *arrow.Schema
}

func (f parquetFile) Write(batch arrow.RecordBatch) error {
	columns := slices.Clone(batch.Columns())
	for i, column := range columns {
		if column.DataType().ID() == arrow.DURATION {
			columns[i] = columnar.Retyped(column, f.stored.Field(i).Type)
		}
	}
	return f.FileWriter.Write(array.NewRecordBatch(f.stored, columns, batch.NumRows()))
}
