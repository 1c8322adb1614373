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

// ErrDamaged is wrapped by the error for a file that is not as it was written.
var ErrDamaged = errors.New("the file is damaged")

var errShort = fmt.Errorf("%w: it ends too soon", ErrDamaged)

// trust is how many times more memory a Reader allocates than it has seen
// bytes, when a length says that more are to come.
const trust = 16

// A Reader reads sections, and not a byte beyond them.
type Reader struct {
	stream io.Reader // or nil
	memory []byte
	offset int64
	seal   uint32
}

// NewReader reads what follows the preamble in a stream.
func NewReader(preamble []byte, rest io.Reader) *Reader {
	return &Reader{stream: rest, offset: int64(len(preamble)), seal: crc32.ChecksumIEEE(preamble)}
}

// InPlace reads what follows the preamble in memory, which the sections share.
func InPlace(preamble, rest []byte) *Reader {
	r := NewReader(preamble, nil)
	r.memory = rest
	return r
}

// Next returns the next section, whose data is not yet checked.
func (r *Reader) Next() (*Section, error) {
	head, err := r.take(8 + padding(r.offset+8))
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
	s.Data, s.sums, s.checked = body[:length:length], body[length:end], make([]atomic.Uint32, (blocks+31)/32)
	r.seal = crc32.Update(crc32.Update(r.seal, crc32.IEEETable, head), crc32.IEEETable, s.sums)
	if r.seal != binary.LittleEndian.Uint32(body[end:]) {
		return nil, fmt.Errorf("%w: the section at byte %d fails its checksum", ErrDamaged, s.offset)
	}
	return s, nil
}

// Bytes returns the checked data of the next section.
func (r *Reader) Bytes() ([]byte, error) {
	s, err := r.Next()
	if err != nil {
		return nil, err
	}
	return s.Data, s.Check(0, len(s.Data))
}

// take returns the next n bytes.
func (r *Reader) take(n int64) (data []byte, err error) {
	if r.stream == nil {
		if n > int64(len(r.memory)) {
			return nil, errShort
		}
		data, r.memory, r.offset = r.memory[:n], r.memory[n:], r.offset+n
		return data, nil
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
		if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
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

// Check reports damage in the blocks that hold Data[from:to].
func (s *Section) Check(from, to int) error {
	for block := from / blockSize; block*blockSize < to; block++ {
		word, bit := &s.checked[block/32], uint32(1)<<(block%32)
		if word.Load()&bit != 0 {
			continue
		}
		data := s.Data[block*blockSize:]
		data = data[:min(len(data), blockSize)]
		if crc32.ChecksumIEEE(data) != binary.LittleEndian.Uint32(s.sums[block*sumSize:]) {
			return fmt.Errorf("%w: the %d bytes from byte %d fail their checksum", ErrDamaged, len(data), s.offset+int64(block)*blockSize)
		}
		word.Or(bit)
	}
	return nil
}
