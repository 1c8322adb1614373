package input

import (
	"bufio"
	"compress/gzip"
	"io"
	"os"

	"github.com/klauspost/compress/zstd"

	"github.com/nearby-go/nearby/cmd/nearby/internal/console"
	"github.com/nearby-go/nearby/cmd/nearby/internal/table"
)

const readSize = 64 << 10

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

// maxWindow is the most memory that a zstd file may ask for, as in the zstd command.
const maxWindow = 128 << 20

// decompress returns nil if the bytes are not compressed.
func decompress(bytes *bufio.Reader) (io.Reader, error) {
	switch {
	case starts(bytes, "\x1f\x8b\x08"):
		return gzip.NewReader(bytes)
	case starts(bytes, "\x28\xb5\x2f\xfd"), starts(bytes, "\x50\x2a\x4d\x18"): // the second starts what pzstd writes
		// With no goroutine of its own, it reads only when it is asked to.
		return zstd.NewReader(bytes, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxWindow))
	}
	return nil, nil
}
