package main

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"unicode/utf8"

	"github.com/nearby-go/nearby/index"
	"github.com/nearby-go/nearby/internal/array"
	"github.com/nearby-go/nearby/internal/records"
)

// readFlags say how files are read. A list has one value for all files, or one for each.
type readFlags struct {
	Input        []string `placeholder:"KIND" help:"lines, csv, jsonl, fasta, npy or fvecs, if the file's name does not tell."`
	Encoding     []string `placeholder:"NAME" help:"Of text that is not UTF-8, such as windows-1252. Two files may have one each: utf-8,macintosh."`
	Skip         []int    `placeholder:"N" help:"Ignore the first N lines. Two files may have one each: 0,2."`
	Separator    string   `placeholder:"CHAR" help:"Of a table, if it is not a comma, semicolon, tab or bar."`
	NoHeader     bool     `help:"A table has no header. Its columns are 1, 2, 3 and so on."`
	DecimalComma bool     `help:"Read 1,5 as a number. Among semicolons it always is one."`
}

// Formats that are not text.
const (
	npy   records.Format = "npy"
	fvecs records.Format = "fvecs"
)

// inputs are the formats by their names and extensions.
var inputs = map[string]records.Format{
	"lines": records.Lines, "csv": records.Table, "tsv": records.Table, "npy": npy, "fvecs": fvecs,
	"jsonl": records.JSONL, "ndjson": records.JSONL, "json": records.JSONL,
	"fasta": records.FASTA, "fa": records.FASTA, "fna": records.FASTA, "faa": records.FASTA,
}

// foreign says what to do with files that would be misread as text.
var foreign = map[string]string{
	"xlsx": "CSV", "xls": "CSV", "ods": "CSV", "parquet": "CSV", "npz": ".npy", "ivecs": ".npy", "bvecs": ".npy",
	"fastq": "FASTA", "fq": "FASTA", "zip": "a plain file or gzip", "bz2": "a plain file or gzip", "xz": "a plain file or gzip",
}

// A source is an open file of items, or the queries among the arguments.
// It has one of text, matrix and saved.
type source struct {
	name     string
	file     *meter
	text     *records.Reader
	matrix   *array.Matrix
	saved    *saved
	mappable bool // whether the saved index lies in a file of its own, uncompressed

	selection
	numbers  records.Numbers
	unit     string // what an error calls a place in it
	room     []byte // for long hashes, which share allocations
	hasBlank bool   // whether a row had nothing to compare
}

// A meter counts the bytes that are read from a file.
type meter struct {
	*os.File
	size, done int64        // the size of a pipe is 0
	before     func() error // if set, runs before each read
}

func (m *meter) Read(p []byte) (int, error) {
	if m.before != nil {
		if err := m.before(); err != nil {
			return 0, err
		}
	}
	n, err := m.File.Read(p)
	m.done += int64(n)
	return n, err
}

func displayName(path string) string {
	if path == "-" {
		return "standard input"
	}
	return path
}

// stat returns nil for a file that cannot be opened.
func stat(path string) os.FileInfo {
	info, _ := os.Stat(path)
	if path == "-" {
		info, _ = os.Stdin.Stat()
	}
	return info
}

func extension(path string) string {
	return strings.ToLower(strings.TrimPrefix(filepath.Ext(path), "."))
}

func isRegular(info os.FileInfo) bool { return info != nil && info.Mode().IsRegular() }

// A place is one of a command's files: the first of one, or either of two.
type place struct {
	paths []string
	which int
}

func pick[V any](values []V, p place) (value V) {
	if len(values) == 0 {
		return value
	}
	return values[min(p.which, len(values)-1)]
}

// open opens a file, which stays open until the command ends. The options say
// which columns are wanted.
func (f *readFlags) open(c *console, p place, o records.Options) (*source, error) {
	path := p.paths[p.which]
	s := &source{name: displayName(path), file: &meter{File: os.Stdin}, numbers: records.Numbers{Comma: f.DecimalComma}, unit: "line"}
	if path != "-" {
		var err error
		if s.file.File, err = os.Open(path); err != nil {
			return nil, err
		}
	}
	if info := stat(path); isRegular(info) {
		s.file.size, o.Prompt = info.Size(), false
	}
	if err := f.options(p, &o); err != nil {
		return nil, s.blame(err)
	}
	if err := s.start(o); err != nil {
		return nil, s.blame(err)
	}
	if len(p.paths) > 1 && p.which == 0 && (len(f.Encoding) == 1 || len(f.Skip) == 1) {
		c.note("one --encoding or --skip applies to both files; give two if they differ, as in --encoding utf-8,windows-1252")
	}
	if s.text != nil && s.text.Title > 0 {
		c.note("%s: line %d is the header, and the text above it is skipped", s.name, s.text.Header)
	}
	return s, nil
}

func (f *readFlags) options(p place, o *records.Options) (err error) {
	ending := extension(strings.TrimSuffix(strings.ToLower(p.paths[p.which]), ".gz"))
	o.Format, o.Encoding, o.Skip, o.NoHeader = inputs[ending], pick(f.Encoding, p), pick(f.Skip, p), f.NoHeader
	o.Insist = o.Insist || !o.Prompt && (f.NoHeader || f.Separator != "")
	if max(len(f.Input), len(f.Encoding), len(f.Skip)) > len(p.paths) {
		return errors.New("--input, --encoding and --skip take at most one value for each file")
	}
	if len(f.Input) == len(p.paths) || len(f.Input) > 0 && o.Format == "" {
		if o.Format, err = choose("kind of input", pick(f.Input, p), inputs); err != nil {
			return err
		}
	} else if better := foreign[ending]; better != "" {
		return fmt.Errorf("nearby does not read .%s files; save the data as %s", ending, better)
	}
	if separator := []rune(cmp.Or(map[string]string{"tab": "\t", `\t`: "\t"}[f.Separator], f.Separator)); len(separator) > 0 {
		if o.Separator = separator[0]; len(separator) > 1 || strings.ContainsRune("\"\r\n"+string(utf8.RuneError), o.Separator) {
			return fmt.Errorf("--separator %q is not one character that can separate cells", f.Separator)
		}
	}
	return nil
}

// start tells the file's kind by its first bytes, and reads up to its first item.
func (s *source) start(o records.Options) (err error) {
	bytes, size := bufio.NewReaderSize(s.file, 64<<10), s.file.size
	starts := func(magic string) bool {
		// The first byte of a magic is rare in text, so typed text does not wait for more.
		if first, _ := bytes.Peek(1); string(first) != magic[:1] {
			return false
		}
		head, _ := bytes.Peek(len(magic))
		return string(head) == magic
	}
	if starts("\x1f\x8b\x08") {
		unzipped, err := gzip.NewReader(bytes)
		if err != nil {
			return err
		}
		bytes, size = bufio.NewReaderSize(unzipped, 64<<10), 0
	}
	switch {
	case starts(index.Magic):
		s.saved, err = peekSaved(bytes)
		s.mappable = size > 0 && s.file.File != os.Stdin
	case starts(array.Magic), o.Format == npy:
		s.matrix, err = array.ReadNPY(bytes, size)
	case o.Format == fvecs:
		s.matrix, err = array.ReadFvecs(bytes, size)
	default:
		s.text, err = records.NewReader(bytes, o)
	}
	if s.matrix != nil {
		s.unit = "vector"
	} else if s.saved != nil {
		s.unit, s.names = "item", s.saved.Sheet.Names
	}
	return err
}

// typedQueries returns the source of queries that were given as arguments.
func (j *job) typedQueries(f *readFlags, queries []string) (*source, error) {
	s := &source{name: "the arguments", file: new(meter), numbers: records.Numbers{Comma: f.DecimalComma}, unit: "query"}
	s.text = records.FromStrings(queries)
	for _, query := range queries {
		if !utf8.ValidString(query) {
			return nil, fmt.Errorf("the query %q is not UTF-8", query)
		}
	}
	s.compared = places{0}
	return s, j.arrange(s)
}

// blame names the file in an error from reading it.
func (s *source) blame(err error) error {
	if err == nil {
		return nil
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the file is cut short")
	}
	return fmt.Errorf("%s: %w", s.name, err)
}
