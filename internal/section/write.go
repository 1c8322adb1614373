// Package section frames a file as a preamble and a list of checksummed byte
// strings, which can be read from a stream or used in place from a memory map.
//
// A section is its length, zeros up to an aligned offset, its data, a checksum
// for each block of the data, and a seal. The seal is the checksum of all the
// file so far, less the data and the earlier seals. It ties each section to
// those before it, so that pieces of two files do not pass for one.
package section

import (
	"bufio"
	"encoding/binary"
	"hash/crc32"
	"io"
)

const (
	alignment = 64
	blockSize = 16 << 10
	sumSize   = 4
)

func padding(offset int64) int64 { return -offset & (alignment - 1) }

// A Writer writes sections. After an error it writes no more, and Flush reports it.
type Writer struct {
	out    io.Writer
	buffer *bufio.Writer
	offset int64
	seal   uint32
	err    error

	// The open section.
	start, length int64
	head, sums    []byte
	sum           uint32 // of the unfinished block
}

// NewWriter starts a file with a preamble.
func NewWriter(out io.Writer, preamble []byte) *Writer {
	w := &Writer{out: out, buffer: bufio.NewWriterSize(out, 16*blockSize), seal: crc32.ChecksumIEEE(preamble)}
	w.emit(preamble)
	return w
}

func (w *Writer) emit(p []byte) {
	if w.err == nil {
		_, w.err = w.buffer.Write(p)
	}
	w.offset += int64(len(p))
}

// Section writes a whole section.
func (w *Writer) Section(data []byte) {
	w.Begin(int64(len(data)))
	_ = w.Append(data) // left to Flush
	w.End()
}

// Begin opens a section, and returns the offset of its data. The length may be
// a guess if the file is an [io.WriterAt], through which End corrects it.
func (w *Writer) Begin(length int64) (offset int64) {
	w.start, w.length, w.sums = w.offset, 0, nil
	w.head = make([]byte, 8+padding(w.offset+8))
	binary.LittleEndian.PutUint64(w.head, uint64(length))
	w.emit(w.head)
	return w.offset
}

// Append adds data to the open section.
func (w *Writer) Append(data []byte) error {
	w.emit(data)
	for len(data) > 0 && w.err == nil {
		n := min(len(data), int(blockSize-w.length%blockSize))
		w.sum, data = crc32.Update(w.sum, crc32.IEEETable, data[:n]), data[n:]
		if w.length += int64(n); w.length%blockSize == 0 {
			w.endBlock()
		}
	}
	return w.err
}

func (w *Writer) endBlock() { w.sums, w.sum = binary.LittleEndian.AppendUint32(w.sums, w.sum), 0 }

// End closes the open section.
func (w *Writer) End() {
	if w.length%blockSize != 0 {
		w.endBlock()
	}
	if binary.LittleEndian.Uint64(w.head) != uint64(w.length) && w.Flush() == nil {
		binary.LittleEndian.PutUint64(w.head, uint64(w.length))
		_, w.err = w.out.(io.WriterAt).WriteAt(w.head, w.start)
	}
	w.seal = crc32.Update(crc32.Update(w.seal, crc32.IEEETable, w.head), crc32.IEEETable, w.sums)
	w.emit(binary.LittleEndian.AppendUint32(w.sums, w.seal))
}

// Flush writes what is buffered, and returns the first error of all the writing.
func (w *Writer) Flush() error {
	if w.err == nil {
		w.err = w.buffer.Flush()
	}
	return w.err
}
