package columnar_test

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"testing"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/ipc"
	"github.com/apache/arrow-go/v18/arrow/memory"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"
	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/cmd/nearby/internal/array"
	"github.com/nearby-go/nearby/cmd/nearby/internal/columnar"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
	_ "github.com/nearby-go/nearby/internal/seeded"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func arrayOf(t arrow.DataType, values string) arrow.Array {
	a, _, err := arrowarray.FromJSON(memory.DefaultAllocator, t, strings.NewReader(values))
	return must(a, err)
}

func batchOf(columns ...arrow.Array) arrow.RecordBatch {
	var fields []arrow.Field
	for i, c := range columns {
		fields = append(fields, arrow.Field{Name: fmt.Sprint("c", i), Type: c.DataType(), Nullable: true})
	}
	return arrowarray.NewRecordBatch(arrow.NewSchema(fields, nil), columns, int64(columns[0].Len()))
}

type batchWriter interface {
	Write(arrow.RecordBatch) error
	Close() error
}

type format struct {
	start func(io.Writer, *arrow.Schema) batchWriter
	open  table.Opener
}

var (
	asArrow   = format{func(w io.Writer, s *arrow.Schema) batchWriter { return ipc.NewWriter(w, ipc.WithSchema(s)) }, columnar.Arrow}
	asParquet = format{func(w io.Writer, s *arrow.Schema) batchWriter {
		return must(pqarrow.NewFileWriter(s, w, nil, pqarrow.NewArrowWriterProperties(pqarrow.WithStoreSchema())))
	}, columnar.Parquet}
)

// write makes batches or row groups of so many rows.
func (f format) write(batch arrow.RecordBatch, rows int64) []byte {
	var content bytes.Buffer
	w := f.start(&content, batch.Schema())
	for from := int64(0); from < batch.NumRows(); from += rows {
		must(0, w.Write(batch.NewSlice(from, min(from+rows, batch.NumRows()))))
	}
	must(0, w.Close())
	return content.Bytes()
}

func (f format) read(content []byte) (table.Reader, error) {
	return f.open(table.Source{Reader: bufio.NewReader(bytes.NewReader(content))}, table.Options{})
}

func TestValuesSurviveAsCells(t *testing.T) {
	integers := arrow.PrimitiveTypes.Int32
	for _, c := range []struct {
		arrow.DataType
		values, first string
	}{
		{arrow.PrimitiveTypes.Uint64, `[18446744073709551615, null, 0]`, "18446744073709551615"},
		{arrow.PrimitiveTypes.Float32, `[0.1, null, 3e38]`, "0.1"},
		{arrow.PrimitiveTypes.Float64, `[1e-300, "+Inf", 2]`, "1e-300"},
		{arrow.BinaryTypes.String, `[" 00123", "(null)", "", null]`, " 00123"},
		{arrow.BinaryTypes.Binary, `["/wA=", "", null]`, "ff00"},
		{arrow.FixedWidthTypes.Boolean, `[true, null, false]`, "true"},
		{arrow.FixedWidthTypes.Date32, `["2024-03-01", null]`, "2024-03-01"},
		{&arrow.TimestampType{Unit: arrow.Nanosecond}, `["2024-03-01T12:30:00.000000001", null]`, "2024-03-01 12:30:00.000000001"},
		{&arrow.Decimal128Type{Precision: 25, Scale: 2}, `["1.50", "-12345678901234567890.01", null]`, "1.50"},
		{arrow.ListOf(integers), `[[1, null], [], null]`, "[1, null]"},
		{arrow.MapOf(arrow.BinaryTypes.String, integers), `[[{"key": "a\"", "value": 1}], null, []]`, `[{"key": "a\"", "value": 1}]`},
		{arrow.StructOf(arrow.Field{Name: "x", Type: arrow.ListOf(integers), Nullable: true}), `[{"x": [1]}, null, {"x": null}]`, `{"x": [1]}`},
	} {
		want := arrayOf(c.DataType, c.values)
		for _, f := range []format{asArrow, asParquet} {
			r := must(f.read(f.write(batchOf(want), 2)))
			if got := r.Sample(0)[0].Text; got != c.first {
				t.Errorf("%v: the first cell is %q, want %q", c.DataType, got, c.first)
			}
			saved := must(columnar.UnmarshalColumns(must(columnar.MarshalColumns(r.About().Columns))))
			b := arrowarray.NewBuilder(memory.DefaultAllocator, saved[0].Type)
			for row, err := r.Read(); !errors.Is(err, io.EOF); row, err = r.Read() {
				must(0, columnar.Append(b, must(row, err)[0]))
			}
			if got := b.NewArray(); !arrowarray.Equal(got, want) {
				t.Errorf("%v: got %v, want %v", c.DataType, got, want)
			}
		}
	}
}

// vectorsOf returns the numbers of the first column, and the rows that have none.
func vectorsOf(r table.Reader) (numbers []float64, missing []int, _ error) {
	for rows := 0; ; {
		m, err := r.(array.Reader).Vectors(0)
		if errors.Is(err, io.EOF) {
			return numbers, missing, nil
		} else if err != nil {
			return nil, nil, err
		}
		numbers = append(numbers, must(array.Flat[float64](m))...)
		for i, before := range m.Missing {
			missing = append(missing, rows+before+i)
		}
		rows += m.Len + len(m.Missing)
	}
}

func TestVectors(t *testing.T) {
	elements := []arrow.DataType{arrow.PrimitiveTypes.Float32, arrow.PrimitiveTypes.Float64, arrow.FixedWidthTypes.Float16, arrow.PrimitiveTypes.Int8}
	for _, element := range elements {
		for _, f := range []format{asArrow, asParquet} {
			for values, want := range map[string]string{
				`[[1, 2], null, [3, 4], [], null, null, [5, -6]]`: "[1 2 3 4 5 -6] [1 3 4 5] <nil>",
				`[[1], [2], [3], null, [null]]`:                   `row 4, column "c0": one of its numbers is null`,
				`[[1, 2], [3]]`:                                   `row 1, column "c0": it has 1 numbers, but the one before has 2`,
			} {
				r := must(f.read(f.write(batchOf(arrayOf(arrow.ListOf(element), values)), 3)))
				if got := fmt.Sprint(vectorsOf(r)); !strings.HasSuffix(got, want) {
					t.Errorf("%s of %v: got %s, want %s", values, element, got, want)
				}
			}
		}
	}
}

func TestVectorsAcrossPages(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		dim := rapid.IntRange(1, 40).Draw(t, "dim")
		b := arrowarray.NewListBuilder(memory.DefaultAllocator, arrow.PrimitiveTypes.Float64)
		var want []float64
		var gaps []int
		for row, luck := range rapid.SliceOfN(rapid.IntRange(0, 20), 1, 60).Draw(t, "rows") {
			b.Append(luck != 10)
			if luck == 10 {
				gaps = append(gaps, row)
				continue
			}
			for range dim {
				want = append(want, float64(len(want)))
				b.ValueBuilder().(*arrowarray.Float64Builder).Append(want[len(want)-1])
			}
		}
		properties := parquet.NewWriterProperties(
			parquet.WithDataPageSize(200), parquet.WithBatchSize(16), parquet.WithDictionaryPageSizeLimit(100),
			parquet.WithDictionaryDefault(rapid.Bool().Draw(t, "dictionary")),
			parquet.WithDataPageVersion(rapid.SampledFrom([]parquet.DataPageVersion{parquet.DataPageV1, parquet.DataPageV2}).Draw(t, "version")))
		paged := format{func(w io.Writer, s *arrow.Schema) batchWriter {
			return must(pqarrow.NewFileWriter(s, w, properties, pqarrow.DefaultWriterProps()))
		}, columnar.Parquet}
		got, missing, err := vectorsOf(must(paged.read(paged.write(batchOf(b.NewArray()), 40))))
		if err != nil || !slices.Equal(missing, gaps) || !slices.Equal(got, want) {
			t.Fatalf("got %v, the gaps %v and the error %v", got, missing, err)
		}
	})
}

func TestReadsOnlyTheColumnsThatAreNeeded(t *testing.T) {
	texts := arrayOf(arrow.BinaryTypes.String, `["a", "b"]`)
	content := asParquet.write(batchOf(texts, texts), 2)
	second := must(must(file.NewParquetReader(bytes.NewReader(content))).MetaData().RowGroup(0).ColumnChunk(1))
	copy(content[second.DataPageOffset():], bytes.Repeat([]byte{0xff}, 16))
	if _, err := must(asParquet.read(content)).Read(); err == nil || errors.Is(err, io.EOF) {
		t.Errorf("the damaged column gave %v", err)
	}
	r := must(asParquet.read(content))
	r.(table.Pruner).Prune(func(column int) bool { return column == 0 })
	if row, err := r.Read(); err != nil || !slices.Equal(row, []table.Cell{{Text: "a"}, {Kind: table.Null}}) {
		t.Errorf("got %v, %v", row, err)
	}
}

func TestStreamThatIsCutShort(t *testing.T) {
	content := asArrow.write(batchOf(arrayOf(arrow.BinaryTypes.String, `["a", "b"]`)), 2)
	if _, err := must(asArrow.read(content[:len(content)-12])).Read(); err == nil || errors.Is(err, io.EOF) {
		t.Errorf("got %v", err)
	}
}
