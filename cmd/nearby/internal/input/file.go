package input

import (
	"cmp"
	"fmt"
	"os"
	"slices"

	"github.com/nearby-go/nearby/cmd/nearby/internal/array"
	"github.com/nearby-go/nearby/cmd/nearby/internal/budget"
	"github.com/nearby-go/nearby/cmd/nearby/internal/console"
	"github.com/nearby-go/nearby/cmd/nearby/internal/folder"
	"github.com/nearby-go/nearby/cmd/nearby/internal/records"
	"github.com/nearby-go/nearby/cmd/nearby/internal/suggest"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

// Files are a command's one or two inputs.
type Files struct {
	*console.Console
	flags *Flags
	paths []string
}

// Files checks the flags against the paths of a command line.
func (f *Flags) Files(c *console.Console, paths []string) (*Files, error) {
	budget.Set(f.MaxMemory * 1e6)
	return &Files{c, f, paths}, f.check(paths)
}

// A File is an open file or folder, of any format. It stays open until the command ends.
type File struct {
	*table.Head
	Name  string
	Which int // its place among the command's files

	reader  table.Reader
	bytes   *meter
	missing []string
	numbers records.Numbers
	rows    int // read so far

	// What a [Job] has settled.
	isData   bool
	compared []field
	hidden   int  // the column that the output leaves out, or -1
	vectors  bool // the compared column comes from an [array.Reader]
	pending  *array.Matrix
	lonFirst bool // the compared cell has a longitude, and then a latitude
	decimal  bool // the compared cell is a hash in decimal
	signBits int  // above the width of its type, into which its sign must not spread
	blanks   int  // rows so far with nothing to compare
}

func (fs *Files) newFile(which int, name string) *File {
	return &File{Name: name, Which: which, bytes: new(meter), hidden: -1, numbers: records.Numbers{Comma: fs.flags.DecimalComma}}
}

func (fs *Files) attach(f *File, r table.Reader) {
	f.reader = r
	f.Head = r.About()
	if !f.Fixed {
		f.missing = fs.flags.MissingMarks()
	}
}

// Open opens one of the files, and reads up to its first row.
func (fs *Files) Open(which int, o table.Options) (*File, error) {
	path := fs.paths[which]
	f := fs.newFile(which, path)
	if path == "-" {
		f.Name = "standard input"
	}
	o.Prompt = o.Prompt && IsPipe(path)
	if err := fs.flags.addOptions(&o, which); err != nil {
		return nil, err
	}
	r, err := fs.start(f, path, o)
	if err != nil {
		return nil, f.Blame(err)
	}
	fs.attach(f, r)
	if f.Title > 0 && f.Header > 0 {
		fs.Note("%s: %s %d is the header, and the text above it is skipped", f.Name, f.Unit, f.Header)
	}
	return f, nil
}

// kind returns what --input says of a file. A lone value is for any file whose name does not tell.
func (fs *Files) kind(which int) string {
	given := fs.flags.Input
	if len(given) == len(fs.paths) || len(given) > 0 && named(ending(fs.paths[which])) == nil {
		return given[min(which, len(given)-1)]
	}
	return ""
}

func (fs *Files) start(f *File, path string, o table.Options) (table.Reader, error) {
	kind := fs.kind(f.Which)
	if kind != "" && named(kind) == nil && !folder.IsKind(kind) {
		return nil, suggest.Unknown("kind of input", kind, kindNames())
	}
	if info, err := os.Stat(path); err == nil && info.IsDir() && path != "-" {
		return folder.Open(path, kind, o, fs)
	}
	if better := foreign[ending(path)]; better != "" && kind == "" {
		return nil, fmt.Errorf("nearby does not read .%s files; save the data as %s", ending(path), better)
	}
	source, err := f.openBytes(path)
	if err != nil {
		return nil, err
	}
	open := byMagic(source.Reader)
	if open == nil {
		open = named(cmp.Or(kind, ending(path)))
	}
	if open == nil {
		open = records.Text
	}
	return open(source, o)
}

// Done returns the share of the file that has been read, or 0 for a pipe.
func (f *File) Done() float64 {
	if f.Rows > 0 {
		return float64(f.rows) / float64(f.Rows)
	}
	return float64(min(f.bytes.done, f.bytes.size)) / float64(max(f.bytes.size, 1))
}

// likelyRows estimates the rows of the whole file, or returns 0 if too little of it tells.
func (f *File) likelyRows() float64 {
	if f.Done() == 0 || f.Rows == 0 && f.bytes.done < 4*readSize { // the buffer is ahead of the rows
		return 0
	}
	return float64(f.rows) / f.Done()
}

// IsMissing reports a cell that has no value, or a table's mark for that.
func (f *File) IsMissing(c table.Cell) bool {
	return c.Text == "" || slices.Contains(f.missing, c.Text)
}
