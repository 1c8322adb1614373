package columnar

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/apache/arrow-go/v18/arrow"
	arrowarray "github.com/apache/arrow-go/v18/arrow/array"
	"github.com/apache/arrow-go/v18/arrow/scalar"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"github.com/apache/arrow-go/v18/parquet/pqarrow"

	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// ParquetMagic starts every Parquet file, and is followed by a byte that is not text.
const ParquetMagic = "PAR1"

// batchRows is how many rows are decoded at a time: enough to make a batch's own cost nothing.
const batchRows = 4096

// A part is one Parquet file.
type part struct {
	*pqarrow.FileReader
	name       string // empty unless it lies in a folder
	partitions []partition
	durations  map[int]arrow.DataType // by column
}

// A partition is a column that the path of a part holds, as in year=2024/part-0.parquet.
type partition struct{ name, value string }

// A group is a row group of a part.
type group struct {
	*part
	number int
}

func (g group) rows() int { return int(g.ParquetReader().MetaData().RowGroup(g.number).NumRows()) }

// blame names the part in an error.
func (p *part) blame(err error) error {
	if err == nil || p.name == "" {
		return err
	}
	return fmt.Errorf("%s: %w", p.name, err)
}

// A parquetReader reads the row groups of its parts, in the columns that are needed.
type parquetReader struct {
	*reader
	groups  []group
	started int // groups whose rows have been begun
	left    int // rows of the last of them
	sources []source
	direct  directVectors
}

// Parquet opens one file.
func Parquet(source table.Source, _ table.Options) (table.Reader, error) {
	whole, err := source.Whole()
	if err != nil {
		return nil, err
	}
	p, err := openPart(source.Name, whole)
	if err != nil {
		return nil, err
	}
	return newParquetReader([]*part{p})
}

// ParquetParts opens files in a folder as one table.
func ParquetParts(folder string, paths []string) (table.Reader, error) {
	parts := make([]*part, len(paths))
	for i, path := range paths {
		name, _ := filepath.Rel(folder, path) // it lies within
		info, err := os.Stat(path)
		if err == nil {
			parts[i], err = openPart(path, io.NewSectionReader(closedFile(path), 0, info.Size()))
		}
		if err != nil {
			return nil, fmt.Errorf("%s: %w", name, err)
		}
		parts[i].name = name
		parts[i].partitions = partitionsOf(name)
	}
	return newParquetReader(parts)
}

// A closedFile is opened for each read, as a folder may have more parts than a program may have open.
type closedFile string

func (path closedFile) ReadAt(p []byte, offset int64) (int, error) {
	f, err := os.Open(string(path))
	if err != nil {
		return 0, err
	}
	defer f.Close()
	return f.ReadAt(p, offset)
}

func partitionsOf(path string) (partitions []partition) {
	for folder := range strings.SplitSeq(filepath.ToSlash(filepath.Dir(path)), "/") {
		if name, value, ok := strings.Cut(folder, "="); ok {
			if unescaped, err := url.PathUnescape(value); err == nil {
				value = unescaped
			}
			partitions = append(partitions, partition{textCell(name).Text, value})
		}
	}
	return partitions
}

func openPart(name string, bytes *io.SectionReader) (_ *part, err error) {
	defer BlameDamage(&err)
	properties := parquet.NewReaderProperties(allocator(name))
	properties.BufferedStreamEnabled = true // or a column's whole row group is held twice
	properties.BufferSize = 64 << 10
	f, err := file.NewParquetReader(bytes, file.WithReadProps(properties))
	if err != nil {
		return nil, fmt.Errorf("the file is cut short or damaged: %w", err)
	}
	r, err := pqarrow.NewFileReader(f, pqarrow.ArrowReadProperties{BatchSize: batchRows}, allocator(name))
	if err != nil {
		return nil, err
	}
	// Package pqarrow knows a duration, but reads it only as the integer that it is.
	p := &part{FileReader: r, durations: map[int]arrow.DataType{}}
	for i, field := range r.Manifest.Fields {
		if field.Field.Type.ID() == arrow.DURATION {
			p.durations[i] = field.Field.Type
			field.Field.Type = arrow.PrimitiveTypes.Int64
		}
	}
	return p, nil
}

func (p *part) columns() ([]table.Column, error) {
	schema, err := p.Schema()
	if err != nil {
		return nil, p.blame(err)
	}
	columns := columnsOf(schema)
	p.partitions = slices.DeleteFunc(p.partitions, func(key partition) bool { return schema.HasField(key.name) })
	for _, key := range p.partitions {
		columns = append(columns, table.Column{Name: key.name, Type: arrow.BinaryTypes.String})
	}
	return columns, nil
}

func newParquetReader(parts []*part) (_ table.Reader, err error) {
	defer BlameDamage(&err)
	r := new(parquetReader)
	var first []table.Column
	for i, p := range parts {
		columns, err := p.columns()
		if err != nil {
			return nil, err
		}
		if i == 0 {
			first = columns
		}
		if !slices.EqualFunc(first, columns, sameColumn) {
			return nil, fmt.Errorf("%s and %s differ in their columns or types; give all parts the same", parts[0].name, p.name)
		}
		for number := range p.ParquetReader().NumRowGroups() {
			if g := (group{p, number}); g.rows() > 0 {
				r.groups = append(r.groups, g)
			}
		}
	}
	r.reader = newReader(first, r.nextBatch)
	for _, g := range r.groups {
		r.Rows += g.rows()
	}
	return r, nil
}

func sameColumn(a, b table.Column) bool { return a.Name == b.Name && arrow.TypeEqual(a.Type, b.Type) }

// A source gives the next so many values of a column.
type source func(rows int) (arrow.Array, error)

func (g group) source(column int) (source, error) {
	fields := g.Manifest.Fields
	if column >= len(fields) {
		return g.partitions[column-len(fields)].repeat, nil
	}
	declared, isDuration := g.durations[column]
	leaves := map[int]bool{}
	addLeaves(leaves, fields[column])
	values, err := g.GetFieldReader(context.Background(), column, leaves, []int{g.number})
	return func(rows int) (arrow.Array, error) {
		chunked, err := values.NextBatch(int64(rows))
		switch {
		case err != nil:
			return nil, err
		case chunked.Len() != rows:
			return nil, errShortColumn
		}
		whole := chunked.Chunk(0)
		if len(chunked.Chunks()) > 1 {
			whole, err = arrowarray.Concatenate(chunked.Chunks(), allocator(g.name))
		}
		if isDuration && err == nil {
			whole = Retyped(whole, declared)
		}
		return whole, err
	}, err
}

// Retyped returns an array's memory under another type of the same width.
func Retyped(a arrow.Array, t arrow.DataType) arrow.Array {
	data := a.Data()
	return arrowarray.MakeFromData(arrowarray.NewData(t, data.Len(), data.Buffers(), nil, data.NullN(), data.Offset()))
}

var errShortColumn = errors.New("the file is damaged: a column does not have a value for each row")

func addLeaves(leaves map[int]bool, field pqarrow.SchemaField) {
	if field.IsLeaf() {
		leaves[field.ColIndex] = true
	}
	for _, child := range field.Children {
		addLeaves(leaves, child)
	}
}

func (p partition) repeat(rows int) (arrow.Array, error) {
	if p.value == "__HIVE_DEFAULT_PARTITION__" {
		return arrowarray.NewNull(rows), nil
	}
	return scalar.MakeArrayFromScalar(scalar.NewStringScalar(p.value), rows, allocator(p.name))
}

// Sample reads the one column alone. An error comes again when the rows are read.
func (r *parquetReader) Sample(column int) (cells []table.Cell) {
	defer BlameDamage(new(error))
	for _, g := range r.groups {
		next, err := g.source(column)
		if err != nil || len(cells) == table.SampleRows {
			break
		}
		values, err := next(min(g.rows(), table.SampleRows-len(cells)))
		if err != nil {
			break
		}
		cells = append(cells, sampleOf(values)...)
	}
	return cells
}

func (r *parquetReader) nextBatch() (b batch, err error) {
	if r.left == 0 {
		if err := r.startGroup(); err != nil {
			return b, err
		}
	}
	b = batch{make([]arrow.Array, len(r.Columns)), min(r.left, batchRows)}
	r.left -= b.rows
	for i, next := range r.sources {
		if next == nil {
			continue
		}
		b.columns[i], err = next(b.rows)
		if err != nil {
			return batch{}, r.groups[r.started-1].blame(fmt.Errorf("column %q: %v", r.Columns[i].Name, err)) //nolint:errorlint // an EOF here is no end
		}
	}
	return b, nil
}

func (r *parquetReader) startGroup() (err error) {
	if r.started == len(r.groups) {
		return io.EOF
	}
	g := r.groups[r.started]
	r.started++
	r.left = g.rows()
	r.sources = make([]source, len(r.Columns))
	for i := range r.sources {
		if i == r.vectors && !r.isDirect(i) || i != r.vectors && r.needed(i) {
			r.sources[i], err = g.source(i)
		}
		if err != nil {
			return g.blame(err)
		}
	}
	return nil
}
