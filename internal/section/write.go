// Package section frames a saved index as a preamble and a list of checksummed
// byte strings, which can be read from a stream or used in place from a memory map.
//
// A section is its length, zeros up to an aligned offset, its data, a checksum
// for each block of the data, and a seal. The seal is the checksum of all the
// file so far, less the data and the earlier seals. It ties each section to
// those before it, so that pieces of two files do not pass for one.
package section

import (
	"encoding/binary"
	"hash/crc32"
	"io"
	"iter"
	"slices"
)

// Magic is how a file begins.
const Magic = "\x89nearby\n"

const (
	preamble = Magic + "\x01\x00\x00\x00" // the format's version

	alignment  = 64
	blockSize  = 16 << 10
	sumSize    = 4
	bufferSize = 16 * blockSize // stays in the cache between the checksum and the write
)

var firstSeal = crc32.ChecksumIEEE([]byte(preamble))

// headSize returns the size of the length and the zeros of a section at an offset.
func headSize(offset int64) int64 { return 8 + -(offset+8)&(alignment-1) }

func nextSeal(seal uint32, head, sums []byte) uint32 {
	return crc32.Update(crc32.Update(seal, crc32.IEEETable, head), crc32.IEEETable, sums)
}

// A Writer writes sections. After an error it writes no more, and Flush reports it.
type Writer struct {
	out     io.Writer
	buffer  []byte
	flushed int64
	seal    uint32
	err     error
}

// NewWriter starts a file.
func NewWriter(out io.Writer) *Writer {
	return &Writer{out: out, buffer: append(make([]byte, 0, 4096), preamble...), seal: firstSeal}
}

// Bytes writes a section.
func (w *Writer) Bytes(data []byte) {
	w.Pieces(int64(len(data)), func(yield func([]byte) bool) { yield(data) })
}

// Pieces writes a section of some length, and returns the offset of its data. It keeps no piece.
// The length may be a guess if the file is an [io.WriterAt], through which it is then corrected.
func (w *Writer) Pieces(length int64, pieces iter.Seq[[]byte]) (offset int64) {
	start := w.offset()
	head := make([]byte, headSize(start))
	binary.LittleEndian.PutUint64(head, uint64(length))
	w.buffer = append(w.buffer, head...)
	if length > int64(cap(w.buffer)) { // in one step, which saves a medium file a fifth of its time
		w.buffer = slices.Grow(w.buffer, int(min(4*length, bufferSize+blockSize)))
	}
	offset = w.offset()
	sums := w.blocks(pieces)
	if actual := w.offset() - offset; actual != length && w.Flush() == nil {
		binary.LittleEndian.PutUint64(head, uint64(actual))
		_, w.err = w.out.(io.WriterAt).WriteAt(head, start)
	}
	w.seal = nextSeal(w.seal, head, sums)
	w.buffer = binary.LittleEndian.AppendUint32(append(w.buffer, sums...), w.seal)
	return offset
}

// blocks writes a section's data, and returns the checksums.
func (w *Writer) blocks(pieces iter.Seq[[]byte]) (sums []byte) {
	block := len(w.buffer) // where the unfinished one begins
	finish := func() {
		sums = binary.LittleEndian.AppendUint32(sums, crc32.ChecksumIEEE(w.buffer[block:]))
		// Writes that end at round offsets fill the page cache a fifth faster.
		if n := len(w.buffer) - int(w.offset()%bufferSize); n > 0 {
			w.flush(n)
		}
		block = len(w.buffer)
	}
	for piece := range pieces {
		for room := block + blockSize - len(w.buffer); len(piece) >= room; room = blockSize {
			w.buffer, piece = append(w.buffer, piece[:room]...), piece[room:]
			finish()
			if w.err != nil {
				return nil
			}
		}
		w.buffer = append(w.buffer, piece...)
	}
	if len(w.buffer) > block {
		finish()
	}
	return sums
}

func (w *Writer) offset() int64 { return w.flushed + int64(len(w.buffer)) }

// Flush writes what is buffered, and returns the first error of all the writing.
func (w *Writer) Flush() error {
	w.flush(len(w.buffer))
	return w.err
}

func (w *Writer) flush(n int) {
	if w.err == nil {
		_, w.err = w.out.Write(w.buffer[:n])
	}
	w.flushed, w.buffer = w.flushed+int64(n), append(w.buffer[:0], w.buffer[n:]...)
}
