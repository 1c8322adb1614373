package columnar

import (
	"errors"
	"io"
	"slices"
	"unsafe"

	"github.com/apache/arrow-go/v18/arrow"
	"github.com/apache/arrow-go/v18/parquet/file"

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
	l := lists{matrix: m, count: chunk.NumValues(), element: leaf.LevelInfo.RepeatedAncestorDefLevel, number: leaf.LevelInfo.DefLevel, groups: groups}
	switch values := values.(type) {
	case *file.Float32ColumnChunkReader:
		err = decodeLists(l, values.ReadBatch)
	case *file.Float64ColumnChunkReader:
		err = decodeLists(l, values.ReadBatch)
	}
	if err == nil && (m.Values == nil || m.Len+len(m.Missing) != g.rows()) {
		return errShortColumn
	}
	return err
}

// lists describes a column of lists. Parquet gives each element, and each list
// that has none, two levels: of definition, and of repetition, which is 0 where a list starts.
type lists struct {
	matrix  *array.Matrix
	count   int64 // of the pairs of levels
	element int16 // the least definition level of an element, which may be null
	number  int16 // the definition level of one that is not
	groups  int
}

// levelBatch is how many levels are decoded at a time, so that they stay in the cache.
const levelBatch = 1 << 14

func decodeLists[F float32 | float64](l lists, read func(int64, []F, []int16, []int16) (int64, int, error)) error {
	if err := budget.Check(min(l.count, 1<<40) * int64(unsafe.Sizeof(F(0))) * int64(l.groups)); err != nil {
		return err
	}
	numbers := huge.Make[F](int(l.count))
	definitions, repetitions := make([]int16, levelBatch), make([]int16, levelBatch)
	var filled int
	length := -1 // of the list so far, once one has started
	for left := l.count; left > 0; {
		levels, values, err := read(min(left, levelBatch), numbers[filled:], definitions, repetitions)
		if levels == 0 || errors.Is(err, io.EOF) {
			return errShortColumn
		} else if err != nil {
			return err
		}
		left -= levels
		filled += values
		for at := 0; at < int(levels); {
			if repetitions[at] == 0 {
				if err := l.end(length); err != nil {
					return err
				}
				length = 0
			}
			run := 1 + slices.Index(repetitions[at+1:levels], 0)
			if run == 0 {
				run = int(levels) - at
			}
			if definitions[at] >= l.element {
				length += run
				if int64(values) < levels && slices.Min(definitions[at:at+run]) < l.number {
					return array.ErrNull
				}
			}
			at += run
		}
	}
	l.matrix.Values = array.Slice[F](numbers[:filled])
	return l.end(length)
}

func (l lists) end(length int) error {
	if length < 0 {
		return nil
	}
	return l.matrix.Count(length)
}
