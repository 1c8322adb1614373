// Package table is what the command's readers and writers have in common: rows
// of cells under named columns.
//
// A cell is text, with the kind of value that it spells. Nothing is lost by
// that, so any format can be written as any other.
package table

import (
	"bufio"
	"bytes"
	"io"
	"os"

	"github.com/apache/arrow-go/v18/arrow"

	"github.com/nearby-go/nearby/cmd/nearby/internal/budget"
)

// A Kind says what a cell's text spells.
type Kind uint8

// The kinds. Saved indexes hold their numbers.
const (
	Text  Kind = iota
	Null       // no value, and no text
	Int        // -12
	Float      // 1.5, 1e-07, NaN or -Inf
	Bool       // true or false
	Date       // 2024-03-01
	Time       // 2024-03-01 12:30:00.25, perhaps with an offset such as Z or +01:00
	JSON       // a list, an object, or a whole number too large for an Int
)

// A Cell is one value of a row.
type Cell struct {
	Text string
	Kind Kind
}

// At returns a cell of a row, which is null if the column appeared after that row.
func At(row []Cell, column int) Cell {
	if column >= len(row) {
		return Cell{Kind: Null}
	}
	return row[column]
}

// A Column is named, and may have a declared type.
type Column struct {
	Name     string
	Type     arrow.DataType // nil if only the kinds of its cells tell
	Vector   bool           // each cell is a list of numbers
	Computed bool           // its numbers are results of the command

	// Extension says what another program makes of Type, as pandas makes periods of integers.
	Extension arrow.Metadata
}

// Retype gives the column another type, which may be nil.
func (c *Column) Retype(t arrow.DataType) {
	c.Type = t
	c.Extension = arrow.Metadata{}
}

// Columns returns columns with no declared type.
func Columns(names ...string) []Column {
	columns := make([]Column, len(names))
	for i, name := range names {
		columns[i].Name = name
	}
	return columns
}

// Names returns the names of columns.
func Names(columns []Column) (names []string) {
	for _, c := range columns {
		names = append(names, c.Name)
	}
	return names
}

// A Reader reads the rows of one file, in any format.
type Reader interface {
	// About describes the file. The result stays up to date as rows are read.
	About() *Head

	// Sample returns a column's first [SampleRows] cells, or those that come
	// before an error. It may only be called before Read.
	Sample(column int) []Cell

	// Read returns the next row, or [io.EOF]. The next call may reuse the slice.
	Read() ([]Cell, error)
}

// SampleRows is how many rows tell what a file holds, so that a title cannot.
const SampleRows = 100

// A Pruner is a [Reader] that can save the work of reading some columns.
type Pruner interface {
	// Prune makes null cells of the columns that are not needed. It comes before Read.
	Prune(needed func(column int) bool)
}

// A Head is what a reader knows of its file.
type Head struct {
	Columns []Column // nil if the file is empty; a later JSON object may add some
	Unit    string   // what an error calls a place in the file, such as "line"
	Place   int      // of the row that was read last
	Rows    int      // 0 unless they are known before they are read

	Item     string // the column that is compared unless others are named, if the format has one
	Metric   string // the metric that suits Item, if the format tells
	Fixed    bool   // the format names the columns, and not the file
	Lines    bool   // a row is a whole line
	Caseless bool   // letter case means nothing
	Hex      bool   // Item is surely in hexadecimal
	Document bool   // Item is a long text
	Typed    bool   // the kinds of its cells vary, and no column declares a type
	Plain    bool   // the file is text, which may have composed or decomposed accents

	Separator rune // between the cells of a line
	Header    int  // the place of a header, which might be an item
	Title     int  // the last line of a title: skipped above a header, but only suspected above a list
}

// About makes a type that embeds a Head a [Reader] in part.
func (h *Head) About() *Head { return h }

// A Source is the bytes of a file, from its start and uncompressed.
type Source struct {
	*bufio.Reader
	Name string
	File *os.File // has the same bytes, if they can be read in any order
	Size int64    // of File
}

// Whole returns the bytes for reading in any order. Those of a pipe are first read into memory.
func (s Source) Whole() (*io.SectionReader, error) {
	if s.File != nil {
		return io.NewSectionReader(s.File, 0, s.Size), nil
	}
	all, err := budget.ReadAll(s.Reader, 0)
	return io.NewSectionReader(bytes.NewReader(all), 0, int64(len(all))), err
}

// An Opener starts to read one format.
type Opener func(Source, Options) (Reader, error)

// Options say how to read a file. The zero value suits most.
type Options struct {
	// Wanted lists columns, each by the names that it may have. A table's header
	// is the first row that has them all, or else the row that is most like it.
	Wanted [][]string

	Insist    bool // text of no other format is a table, even without such a header
	Vectors   bool // the items may be vectors
	Prompt    bool // rows are not waited for, as more may be long in coming
	KeepEmpty bool // an empty line is a row
	KeepBlank bool // a line with separators and no text is a row
	Verbatim  bool // cells keep the spaces around them, and their guards

	Encoding  string // of text without a byte-order mark; UTF-8 if empty
	Skip      int    // lines to ignore at the top
	Separator rune   // of a table; found from the header if 0
	NoHeader  bool   // a table's columns are named 1, 2, 3 and so on
	Quotes    string // "double", "backslash" or "none"; if empty, double where that is safe
	ExtraRows string // whether to "skip" or "keep" units and totals; if empty, they are an error
	Sheet     string // of a workbook
}

// MissingMarks are what R, pandas, spreadsheets and databases write for a missing value.
var MissingMarks = []string{"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null", "None", `\N`}
