package columnar

import (
	"encoding/binary"
	"errors"
	"io"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet"
	"github.com/apache/arrow-go/v18/parquet/file"
	"golang.org/x/sys/cpu"

	"github.com/nearby-go/nearby/cmd/nearby/internal/array"
	"github.com/nearby-go/nearby/cmd/nearby/internal/budget"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/parallel"
)

// directVectors are Parquet's lists of floats, decoded straight into matrices.
// By way of Arrow's arrays they take several times as long.
type directVectors struct {
	started int // row groups
	decoded []decodedGroup
}

type decodedGroup struct {
	matrix *array.Matrix // after an error, the rows before it
	err    error
}

func (r *parquetReader) isDirect(column int) bool {
	id := r.Columns[column].Type.(arrow.ListLikeType).Elem().ID()
	return id == arrow.FLOAT32 || id == arrow.FLOAT64
}

// Vectors decodes a row group on each core.
func (r *parquetReader) Vectors(column int) (*array.Matrix, error) {
	if !r.isDirect(column) {
		return r.reader.Vectors(column)
	}
	r.vectors = column
	d := &r.direct
	if len(d.decoded) == 0 {
		groups := r.groups[d.started:min(d.started+parallel.Workers(), len(r.groups))]
		if len(groups) == 0 {
			return nil, io.EOF
		}
		d.started += len(groups)
		d.decoded = make([]decodedGroup, len(groups))
		parallel.Each(len(groups), func(i int) {
			m := new(array.Matrix)
			d.decoded[i] = decodedGroup{m, groups[i].blame(groups[i].decode(column, m, len(groups)))}
		})
	}
	next := d.decoded[0]
	d.decoded = d.decoded[1:]
	if next.err != nil {
		return nil, r.blameVector(next.matrix, next.err)
	}
	r.given += next.matrix.Len + len(next.matrix.Missing)
	return next.matrix, nil
}

// decode fills a matrix with a column, while so many groups are decoded.
func (g group) decode(column int, m *array.Matrix, groups int) (err error) {
	defer BlameDamage(&err)
	leaf := g.Manifest.Fields[column].Children[0]
	rows := g.ParquetReader().RowGroup(g.number)
	chunk, err := rows.MetaData().ColumnChunk(leaf.ColIndex)
	if err != nil {
		return err
	}
	values, err := rows.Column(leaf.ColIndex)
	if err != nil {
		return err
	}
	defer values.Close()
	pages, err := rows.GetColumnPageReader(leaf.ColIndex)
	if err != nil {
		return err
	}
	defer pages.Close()
	l := &lists{matrix: m, length: -1, element: leaf.LevelInfo.RepeatedAncestorDefLevel, number: leaf.LevelInfo.DefLevel}
	size := min(chunk.NumValues(), 1<<40) * int64(values.Type().ByteSize())
	if err := budget.Check(2 * size * int64(groups)); err != nil { // the index has a copy
		return err
	}
	switch values := values.(type) {
	case *file.Float32ColumnChunkReader:
		err = (&floats[float32]{lists: l, read: values.ReadBatch}).decode(pages, chunk.NumValues())
	case *file.Float64ColumnChunkReader:
		err = (&floats[float64]{lists: l, read: values.ReadBatch}).decode(pages, chunk.NumValues())
	}
	if err == nil && (m.Values == nil || m.Len+len(m.Missing) != g.rows() || m.Values.Bytes() != int64(m.Len)*int64(m.Dim)*int64(values.Type().ByteSize())) {
		return errShortColumn
	}
	return err
}

// floats decodes a column's pages. Nearly all hold plain numbers with no gaps,
// which are copied. Package file reads the rest, such as those with a dictionary,
// but takes three times as long, since it spells out two levels for each number.
type floats[F float32 | float64] struct {
	*lists
	numbers []F
	done    progress

	read                     func(levels int64, numbers []F, definitions, repetitions []int16) (int64, int, error)
	readTo                   progress
	definitions, repetitions []int16
}

// A progress is a place in a column.
type progress struct{ levels, numbers int }

// levelBatch is how many levels are decoded at a time, so that they stay in the cache.
const levelBatch = 1 << 14

func (f *floats[F]) decode(pages file.PageReader, levels int64) error {
	var await func(end int)
	f.numbers, await = huge.MakeAhead[F](int(levels))
	f.definitions = make([]int16, levelBatch)
	f.repetitions = make([]int16, levelBatch)
	for pages.Next() {
		page, isData := pages.Page().(file.DataPage)
		if !isData {
			continue
		}
		await(f.done.numbers + int(page.NumValues()))
		if err := f.decodePage(page); err != nil {
			return err
		}
	}
	if pages.Err() != nil {
		return errShortColumn
	}
	f.matrix.Values = array.Slice[F](f.numbers[:f.done.numbers])
	return f.start()
}

func (f *floats[F]) decodePage(page file.DataPage) error {
	count := int(page.NumValues())
	repetitions, numbers := splitPlain(page)
	if len(numbers) == count*int(unsafe.Sizeof(F(0))) && count > 0 && !cpu.IsBigEndian {
		room := f.numbers[f.done.numbers:][:count]
		copy(unsafe.Slice((*byte)(unsafe.Pointer(&room[0])), len(numbers)), numbers)
		f.done.levels += count
		f.done.numbers += count
		return f.addRuns(repetitions, count)
	}
	for f.readTo.levels < f.done.levels { // the reader catches up with the pages that were copied
		if _, _, err := f.readLevels(f.done.levels); err != nil {
			return err
		}
	}
	for end := f.done.levels + count; f.readTo.levels < end; {
		levels, numbers, err := f.readLevels(end)
		if err == nil {
			err = f.addLevels(f.definitions[:levels], f.repetitions[:levels], numbers < levels)
		}
		if err != nil {
			return err
		}
	}
	f.done = f.readTo
	return nil
}

// readLevels reads a batch, but not past the end.
func (f *floats[F]) readLevels(end int) (levels, numbers int, _ error) {
	n, numbers, err := f.read(int64(min(end-f.readTo.levels, levelBatch)), f.numbers[f.readTo.numbers:], f.definitions, f.repetitions)
	if n == 0 || errors.Is(err, io.EOF) {
		return 0, 0, errShortColumn
	}
	f.readTo.levels += int(n)
	f.readTo.numbers += numbers
	return int(n), numbers, err
}

// splitPlain returns the runs of a page's repetition levels, and its numbers. It returns nil for a page of another encoding.
func splitPlain(page file.DataPage) (repetitions, numbers []byte) {
	if parquet.Encoding(page.Encoding()) != parquet.Encodings.Plain {
		return nil, nil
	}
	data := page.Data()
	switch page := page.(type) {
	case *file.DataPageV2:
		return data[:page.RepetitionLevelByteLen()], data[page.RepetitionLevelByteLen()+page.DefinitionLevelByteLen():]
	case *file.DataPageV1:
		if page.RepetitionLevelEncoding() == parquet.Encodings.RLE && page.DefinitionLevelEncoding() == parquet.Encodings.RLE {
			repetitions, data = cutSized(data)
			_, numbers = cutSized(data)
		}
	}
	return repetitions, numbers
}

// cutSized returns the bytes that follow their own length, and the rest.
func cutSized(data []byte) (sized, rest []byte) {
	size := binary.LittleEndian.Uint32(data)
	return data[4:][:size], data[4:][size:]
}
