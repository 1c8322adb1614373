package section

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math"
	"sync/atomic"
	"unsafe"

	"github.com/nearby-go/nearby/internal/huge"
)

// Package index documents these.
var (
	ErrNotSaved = errors.New("not a saved index")
	ErrDamaged  = errors.New("the file is damaged")
)

// Damaged returns an error that wraps [ErrDamaged].
func Damaged(how string, args ...any) error {
	return fmt.Errorf("%w: %s", ErrDamaged, fmt.Sprintf(how, args...))
}

var errShort = Damaged("it ends too soon")

// trust is how many times more memory a Reader allocates than it has seen
// bytes, when a length says that more are to come.
const trust = 16

// A Reader reads sections, and not a byte beyond them.
type Reader struct {
	stream io.Reader
	memory []byte // if not nil, all of the file, which the sections then share
	offset int64
	seal   uint32
}

// NewReader reads the preamble of a stream.
func NewReader(stream io.Reader) (*Reader, error) {
	got := make([]byte, len(preamble))
	n, err := io.ReadFull(stream, got)
	switch {
	case err != nil && !ended(err):
		return nil, err
	case string(got[:len(Magic)]) != Magic:
		return nil, ErrNotSaved
	case n < len(got):
		return nil, errShort
	case string(got) != preamble:
		return nil, fmt.Errorf("the file has format version %d, but this program reads only version 1; use a newer one",
			binary.LittleEndian.Uint32(got[len(Magic):]))
	}
	return &Reader{stream: stream, offset: int64(n), seal: firstSeal}, nil
}

func ended(err error) bool { return errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) }

// Next returns the next section, whose data is not yet checked.
func (r *Reader) Next() (*Section, error) {
	head, err := r.take(headSize(r.offset))
	if err != nil {
		return nil, err
	}
	length := int64(min(binary.LittleEndian.Uint64(head), 1<<60))
	blocks := (length + blockSize - 1) / blockSize
	s := &Section{offset: r.offset}
	body, err := r.take(length + (blocks+1)*sumSize)
	if err != nil {
		return nil, err
	}
	end := len(body) - sumSize
	s.Data, s.sums = body[:length:length], body[length:end]
	s.checked = make([]atomic.Uint32, (blocks+31)/32)
	r.seal = nextSeal(r.seal, head, s.sums)
	if r.seal != binary.LittleEndian.Uint32(body[end:]) {
		return nil, Damaged("the section at byte %d fails its checksum", s.offset)
	}
	return s, nil
}

// Bytes returns the checked data of the next section.
func (r *Reader) Bytes() ([]byte, error) {
	s, err := r.Next()
	if err != nil {
		return nil, err
	}
	return s.Data, s.Check()
}

// take returns the next n bytes.
func (r *Reader) take(n int64) (data []byte, err error) {
	if r.memory != nil {
		if n > int64(len(r.memory))-r.offset {
			return nil, errShort
		}
		r.offset += n
		return r.memory[r.offset-n : r.offset], nil
	}
	// The file may be shorter than it says, so allocate in steps of n/trustᵏ.
	for int64(len(data)) < n {
		step := n
		for step > trust*(r.offset+blockSize) {
			step = (step + trust - 1) / trust
		}
		if step > math.MaxInt-8 {
			return nil, fmt.Errorf("a section of %d bytes is too large for this machine", n)
		}
		grown := aligned(int(step))
		got, err := io.ReadFull(r.stream, grown[copy(grown, data):])
		if ended(err) {
			return nil, errShort
		} else if err != nil {
			return nil, err
		}
		data, r.offset = grown, r.offset+int64(got)
	}
	return data, nil
}

// aligned returns n bytes that can hold numbers of any size.
func aligned(n int) []byte {
	words := huge.Make[uint64]((n + 7) / 8)
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(words))), n)
}

// A Section is data that is checked a block at a time, and only once.
// It is safe for concurrent use.
type Section struct {
	Data    []byte
	offset  int64
	sums    []byte
	checked []atomic.Uint32 // a bit for each block
}

// Check reports damage anywhere in the data.
func (s *Section) Check() error { return s.check(0, len(s.Data)) }

// check reports damage in the blocks that hold Data[from:to].
func (s *Section) check(from, to int) error {
	for block := from / blockSize; block*blockSize < to; block++ {
		word, bit := &s.checked[block/32], uint32(1)<<(block%32)
		if word.Load()&bit != 0 {
			continue
		}
		data := s.Data[block*blockSize:]
		data = data[:min(len(data), blockSize)]
		if crc32.ChecksumIEEE(data) != binary.LittleEndian.Uint32(s.sums[block*sumSize:]) {
			return Damaged("the %d bytes from byte %d fail their checksum", len(data), s.offset+int64(block)*blockSize)
		}
		word.Or(bit)
	}
	return nil
}
