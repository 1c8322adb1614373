package input

import (
	"bufio"
	"bytes"
	"context"
	"encoding/binary"
	"encoding/json"
	"errors"
	"io"
	"os"
	"slices"

	"github.com/nearby-go/nearby"
	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/cmd/nearby/internal/columnar"
	"github.com/nearby-go/nearby/cmd/nearby/internal/records"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
	"github.com/nearby-go/nearby/index"
)

// A note is what the command keeps with a saved index: this struct as a line of
// JSON, then the length of each row as a varint, and then the rows' packed cells.
type note struct {
	Version int
	Recipe  Recipe
	Sheet   struct {
		Names  []string
		Schema []byte // if a column has a type; from version 2
		Rows   int
		Blanks []int
	}
}

const noteVersion = 2

// A saved is the reader of a saved index, whose items and rows only a [Loader] can take.
type saved struct {
	table.Stream
	note
	rows     []byte
	file     io.Reader
	mappable bool // it lies in a file of its own, uncompressed
}

// saved returns nil unless the file is a saved index.
func (f *File) saved() *saved {
	s, _ := f.reader.(*saved)
	return s
}

func openSaved(source table.Source, _ table.Options) (table.Reader, error) {
	header, file, err := index.Peek(source.Reader)
	if err != nil {
		return nil, err
	}
	head, rows, _ := bytes.Cut(header.Note, []byte("\n"))
	s := &saved{rows: rows, file: file, mappable: source.File != nil}
	s.Unit = "item"
	s.Next = func() ([]table.Cell, error) {
		return nil, errors.New("it is a saved index; give the file that it was built from")
	}
	if json.Unmarshal(head, &s.note) != nil || s.Version < 1 || s.Version > noteVersion || s.Recipe.Edition > edition {
		return nil, errors.New("this index was saved by another program, or by a later nearby")
	}
	if s.Recipe.Size < 0 || s.Recipe.Size > 2*records.MaxLine {
		return nil, errDamagedRows
	}
	return s, nil
}

// IsIndex reports whether a file starts as a saved index does.
func IsIndex(path string) bool {
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	return starts(bufio.NewReader(file), index.Magic)
}

// Save writes an index with its recipe and its rows.
func (l *Loader[T]) Save(w io.Writer, x *index.Index[T], rows *Sheet) (err error) {
	if l.keep != nil {
		if err := l.keep(); err != nil {
			return err
		}
	}
	n := note{Version: noteVersion, Recipe: l.Recipe}
	n.Sheet.Names = table.Names(rows.Columns)
	n.Sheet.Rows = rows.Rows
	n.Sheet.Blanks = rows.Blanks
	if slices.ContainsFunc(rows.Columns, func(c table.Column) bool { return c.Type != nil }) {
		n.Sheet.Schema, err = columnar.MarshalColumns(rows.Columns)
		if err != nil {
			return err
		}
	}
	head, err := json.Marshal(n)
	if err != nil {
		return err
	}
	return x.WithNote(rows.appendTo(append(head, '\n'))).Save(w)
}

func (s *Sheet) appendTo(note []byte) []byte {
	if len(s.Columns) == 0 {
		return note
	}
	start := 0
	for _, end := range s.ends {
		note = binary.AppendUvarint(note, uint64(end-start))
		start = end
	}
	return append(note, s.text...)
}

var errDamagedRows = errors.New("its rows do not match its items; build it again")

// sheet returns the rows of a saved file, which must suit its number of items.
func (s *saved) sheet(f *File, items int) (_ *Sheet, err error) {
	sheet := &Sheet{Columns: table.Columns(s.Sheet.Names...), Rows: s.Sheet.Rows, Blanks: s.Sheet.Blanks, file: f}
	if s.Sheet.Schema != nil {
		sheet.Columns, err = columnar.UnmarshalColumns(s.Sheet.Schema)
	}
	if err != nil || sheet.Rows != items+len(sheet.Blanks) || !slices.IsSorted(sheet.Blanks) {
		return nil, errDamagedRows
	}
	rest, end := s.rows, 0
	if len(sheet.Columns) > 0 {
		sheet.ends = make([]int, sheet.Rows)
	}
	for row := range sheet.ends {
		length, n := binary.Uvarint(rest)
		if n <= 0 || length > uint64(len(rest)) || end > len(rest) {
			return nil, errDamagedRows
		}
		rest = rest[n:]
		end += int(length)
		sheet.ends[row] = end
	}
	if end != len(rest) {
		return nil, errDamagedRows
	}
	sheet.text = rest
	return sheet, nil
}

func (l *Loader[T]) load(f *File) (x *index.Index[T], rows *Sheet, err error) {
	if l.Builder == nil {
		x, err = nearby.Load(f.saved().file, l.Measure)
	} else {
		x, err = index.Load(f.saved().file, l.Measure, l.Builder)
	}
	if err == nil {
		rows, err = f.saved().sheet(f, x.Len())
	}
	return x, rows, f.Blame(err)
}

func (l *Loader[T]) readSaved(f *File, b *Batch[T]) error {
	x, rows, err := l.load(f)
	if err != nil {
		return err
	}
	for _, item := range x.All() {
		b.Items = append(b.Items, item)
	}
	b.Sheet = *rows
	return nil
}

// A Searcher is an index in memory or in a file.
type Searcher[T any] interface {
	Each(context.Context, []T, index.Query, func(int, []bnb.Hit)) error
}

// Searcher is like Index, but searches a saved file where it lies if it can.
func (l *Loader[T]) Searcher(f *File) (_ Searcher[T], rows *Sheet, err error) {
	if s := f.saved(); s == nil || !s.mappable || l.Builder != nil {
		return l.Index(f)
	}
	x, err := nearby.Open(f.Name, l.Measure)
	if err == nil {
		rows, err = f.saved().sheet(f, x.Len())
	}
	return x, rows, f.Blame(err)
}
