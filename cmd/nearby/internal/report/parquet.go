package report

import (
	"io"
	"slices"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/compress"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/nearby-go/nearby/cmd/nearby/internal/columnar"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// Parquet writes a row group for each batch, compressed with Snappy.
func Parquet(to io.Writer, columns []table.Column, _ Options) (Encoder, error) {
	columns = slices.Clone(columns)
	for i, c := range columns {
		// Readers fail on a null in a list of a fixed size, which Parquet does not have.
		if list, ok := c.Type.(*arrow.FixedSizeListType); ok {
			columns[i].Type = arrow.ListOf(list.Elem())
		}
		if _, err := pqarrow.ToParquet(columnar.Schema(columns[i:i+1]), nil, pqarrow.DefaultWriterProps()); err != nil {
			columns[i].Type = nil // a type that Parquet lacks, such as a duration, is written as text
		}
	}
	b := newBatches(to, columns)
	properties := parquet.NewWriterProperties(parquet.WithCompression(compress.Codecs.Snappy))
	var err error
	b.file, err = pqarrow.NewFileWriter(b.builder.Schema(), b.buffered, properties, pqarrow.NewArrowWriterProperties(pqarrow.WithStoreSchema()))
	return b, err
}
