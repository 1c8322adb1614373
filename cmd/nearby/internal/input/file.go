package input

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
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

// Regular returns the facts of a path, which may be "-", or nil if it is no regular file.
func Regular(path string) os.FileInfo {
	info, err := os.Stat(path)
	if path == "-" {
		info, err = os.Stdin.Stat()
	}
	if err != nil || !info.Mode().IsRegular() {
		return nil
	}
	return info
}

// IsPipe reports a path whose bytes may be long in coming.
func IsPipe(path string) bool {
	info, err := os.Stat(path)
	return (path == "-" || err == nil && !info.IsDir()) && Regular(path) == nil
}

// isTyped reports whether a path is a terminal.
func isTyped(path string) bool { return path == "-" && console.IsTerminal(os.Stdin) }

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

const readSize = 64 << 10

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

func kindNames() []string {
	names := []string{"photos", "documents"}
	for _, f := range formats {
		names = append(names, f.names[:min(len(f.names), 1)]...)
	}
	return names
}

func (f *File) openBytes(path string) (source table.Source, err error) {
	f.bytes.file = os.Stdin
	if path != "-" {
		f.bytes.file, err = os.Open(path)
		if err != nil {
			return source, err
		}
	}
	source = table.Source{Reader: bufio.NewReaderSize(f.bytes, readSize), Name: f.Name}
	if info := Regular(path); info != nil {
		f.bytes.size = info.Size()
	}
	plain, err := decompress(source.Reader)
	switch {
	case err != nil:
		return source, err
	case plain != nil:
		source.Reader = bufio.NewReaderSize(plain, readSize)
	case f.bytes.size > 0:
		source.Size = f.bytes.size
		if path != "-" {
			source.File = f.bytes.file
		}
	}
	return source, nil
}

// A meter reads a file's bytes, and counts them.
type meter struct {
	file       *os.File
	size, done int64        // the size of a pipe is 0
	err        error        // stays, since a terminal would wait again after its Ctrl-D
	beforeRead func() error // if set, runs before each read, which may wait
}

func (m *meter) Read(p []byte) (n int, _ error) {
	if m.err == nil && m.beforeRead != nil {
		m.err = m.beforeRead()
	}
	if m.err == nil {
		n, m.err = m.file.Read(p)
	}
	m.done += int64(n)
	return n, m.err
}

// Done returns the share of the file that has been read, or 0 for a pipe.
func (f *File) Done() float64 {
	if f.Rows > 0 {
		return float64(f.rows) / float64(f.Rows)
	}
	return float64(min(f.bytes.done, f.bytes.size)) / float64(max(f.bytes.size, 1))
}

// IsMissing reports a cell that has no value, or a table's mark for that.
func (f *File) IsMissing(c table.Cell) bool {
	return c.Text == "" || slices.Contains(f.missing, c.Text)
}

// ReadSheet reads all rows, with their cells untouched.
func (f *File) ReadSheet() (*Sheet, error) {
	s := &Sheet{file: f}
	for {
		cells, err := f.reader.Read()
		if errors.Is(err, io.EOF) {
			s.nameColumns()
			return s, nil
		}
		if err == nil {
			err = budget.Spend(rowCost + textCost*int64(s.add(cells)))
		}
		if err != nil {
			return nil, f.Blame(err)
		}
		s.places = append(s.places, uint32(f.Place))
	}
}

// Blame names the file in an error, if there is one.
func (f *File) Blame(err error) error {
	if err == nil {
		return nil
	} else if errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("the file is cut short")
	} else if e, ok := errors.AsType[*os.PathError](err); ok && e.Path == f.Name {
		err = e.Err
	}
	return fmt.Errorf("%s: %w", f.Name, err)
}

// A cellError blames one of the compared cells.
type cellError struct {
	cell int
	error
}

// blameRow names the row that was read last, and the column.
func (f *File) blameRow(err error) error {
	e, ok := errors.AsType[cellError](err)
	switch where := fmt.Sprintf("%s: %s %d", f.Name, f.Unit, f.Place); {
	case ok && !f.Fixed:
		return fmt.Errorf("%s, column %q: %w", where, f.compared[e.cell].name, err)
	case ok && f.Unit == "line" && f.Place == 1:
		return fmt.Errorf("%s: %w; for a header give --input csv, and for a title --skip", where, err)
	default:
		return fmt.Errorf("%s: %w", where, err)
	}
}
