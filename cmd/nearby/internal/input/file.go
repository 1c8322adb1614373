package input

import (
	"bufio"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/nearby-go/nearby/cmd/nearby/internal/array"
	"github.com/nearby-go/nearby/cmd/nearby/internal/records"
	"github.com/nearby-go/nearby/index"
)

// A File is an open file of items. It has one of text, matrix and saved.
type File struct {
	Name string

	bytes      *os.File
	size, done int64        // the size of a pipe is 0
	ended      bool         // a terminal would wait again after its Ctrl-D
	beforeRead func() error // if set, runs before each read of its bytes, which may wait
	text       *records.Reader
	matrix     *array.Matrix
	saved      *saved
	mappable   bool // whether the saved index lies in a file of its own, uncompressed

	compared []int // columns
	hidden   int   // the column that the output leaves out, or -1
	numbers  records.Numbers
	unit     string // what an error calls a place in it
	hasBlank bool   // whether a row had nothing to compare
}

func (j *Job) newFile(name, unit string) *File {
	return &File{Name: name, unit: unit, hidden: -1, numbers: records.Numbers{Comma: j.flags.DecimalComma}}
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

// open opens one of the job's files, which stays open until the command ends.
func (j *Job) open(which int, o records.Options) (f *File, err error) {
	path := j.paths[which]
	if f = j.newFile(path, "line"); path == "-" {
		f.Name, f.bytes = "standard input", os.Stdin
	} else if f.bytes, err = os.Open(path); err != nil {
		return nil, f.Blame(err)
	}
	if info := Regular(path); info != nil {
		f.size, o.Prompt = info.Size(), false
	}
	if err = j.flags.options(j.paths, which, &o); err == nil {
		err = f.start(o)
	}
	if err != nil {
		return nil, f.Blame(err)
	}
	if f.text != nil && f.text.Title > 0 && f.text.Header > 0 {
		j.Note("%s: line %d is the header, and the text above it is skipped", f.Name, f.text.Header)
	}
	return f, nil
}

const readSize = 64 << 10

// start tells the file's kind by its first bytes, and reads up to its first item.
func (f *File) start(o records.Options) (err error) {
	bytes, size := bufio.NewReaderSize(meter{f}, readSize), f.size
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
		bytes, size = bufio.NewReaderSize(unzipped, readSize), 0
	}
	switch {
	case starts(index.Magic):
		f.unit, f.mappable = "item", size > 0 && f.bytes != os.Stdin
		f.saved, err = peekSaved(bytes)
	case starts(array.Magic), o.Format == npy:
		f.unit = "vector"
		f.matrix, err = array.ReadNPY(bytes, size)
	case o.Format == fvecs:
		f.unit = "vector"
		f.matrix, err = array.ReadFvecs(bytes, size)
	default:
		f.text, err = records.NewReader(bytes, o)
	}
	return err
}

// A meter reads a file's bytes, and counts them.
type meter struct{ *File }

func (m meter) Read(p []byte) (int, error) {
	if m.ended {
		return 0, io.EOF
	} else if m.beforeRead != nil {
		if err := m.beforeRead(); err != nil {
			return 0, err
		}
	}
	n, err := m.bytes.Read(p)
	m.done, m.ended = m.done+int64(n), errors.Is(err, io.EOF)
	return n, err
}

// Done returns the share of the file that has been read, or 0 for a pipe.
func (f *File) Done() float64 { return float64(min(f.done, f.size)) / float64(max(f.size, 1)) }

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

// blameRow names the line that was read last, and the column.
func (f *File) blameRow(err error) error {
	e, ok := errors.AsType[cellError](err)
	switch where := fmt.Sprintf("%s: %s %d", f.Name, f.unit, f.text.Line); {
	case ok && f.named():
		return fmt.Errorf("%s, column %q: %w", where, f.text.Columns[f.compared[e.cell]], err)
	case ok && f.unit == "line" && f.text.Line == 1:
		return fmt.Errorf("%s: %w; for a header give --input csv, and for a title --skip", where, err)
	default:
		return fmt.Errorf("%s: %w", where, err)
	}
}
