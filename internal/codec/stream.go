package codec

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"reflect"
)

const (
	maxDepth = 10_000 // limits the nesting in a value of a recursive type, and so the stack
	shallow  = 16     // is the nesting from which on cycles are looked for
)

var (
	errDeep      = fmt.Errorf("it has a cycle of pointers, or is nested more than %d deep; %s", maxDepth, advice)
	errMalformed = errors.New("the items are malformed")
)

// A stream is bytes that are being written or read.
type stream struct {
	data   []byte
	at     int // of the next byte to read
	credit int // the bytes that no allocation has been justified by yet
	depth  int
	open   map[any]bool // the addresses that have been entered
	err    error        // the first
}

func reading(data []byte) *stream { return &stream{data: data, credit: len(data)} }

// end returns the error of a stream that should have been read to its end.
func (s *stream) end() error {
	if s.at != len(s.data) {
		s.fail(errMalformed)
	}
	return s.err
}

func (s *stream) fail(err error) { s.err = cmp.Or(s.err, err) }

// nest runs visit one level down.
func (s *stream) nest(visit func(*stream, reflect.Value), v reflect.Value) {
	s.depth++
	if s.depth > maxDepth {
		s.fail(errDeep)
	}
	if s.depth > shallow {
		defer s.enter(v.Addr().Interface())()
	}
	if s.err == nil {
		visit(s, v)
	}
	s.depth--
}

// enter ends a cycle long before it has filled the memory.
func (s *stream) enter(address any) (leave func()) {
	if s.open[address] {
		s.fail(errDeep)
	}
	if s.open == nil {
		s.open = map[any]bool{}
	}
	s.open[address] = true
	return func() { delete(s.open, address) }
}

// claim returns n if the data can hold so many more values of at least this
// size, and else 0. It keeps memory in proportion to the data.
func (s *stream) claim(n uint64, size int) int {
	if n > uint64(s.credit/size) {
		s.fail(errMalformed)
		return 0
	}
	s.credit -= int(n) * size
	return int(n)
}

func (s *stream) take(n uint64) []byte {
	if n > uint64(len(s.data)-s.at) {
		s.fail(errMalformed)
		return nil
	}
	s.at += int(n)
	return s.data[s.at-int(n) : s.at]
}

func (s *stream) putUint(n uint64) { s.data = binary.AppendUvarint(s.data, n) }

func (s *stream) uint() uint64 {
	n, size := binary.Uvarint(s.data[s.at:])
	if size <= 0 {
		s.fail(errMalformed)
		return 0
	}
	s.at += size
	return n
}

// putCount writes 0 for nil, and else one more than the n values that follow.
func (s *stream) putCount(v reflect.Value, n int) {
	if v.IsNil() {
		n = -1
	}
	s.putUint(uint64(n + 1))
}

func (s *stream) count(size int) (n int, present bool) {
	if code := s.uint(); code > 0 {
		return s.claim(code-1, size), true
	}
	return 0, false
}

func (s *stream) putRaw(v reflect.Value) { s.data = append(s.data, littleEndian(v)...) }

// putBytes writes the length first.
func (s *stream) putBytes(text string) {
	s.data = append(binary.AppendUvarint(s.data, uint64(len(text))), text...)
}

func (s *stream) bytes() []byte { return s.take(s.uint()) }
