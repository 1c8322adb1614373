// Package codec turns Go values into bytes that are the same on every machine.
//
// A value comes back whole or is refused. That is what sets it apart from
// encoding/gob and encoding/json, which drop unexported fields in silence.
package codec

import (
	"encoding/binary"
	"errors"
	"fmt"
	"hash/crc32"
	"reflect"
	"strings"

	"github.com/nearby-go/nearby/bnb"
)

const (
	maxDepth = 10_000 // limits the nesting in a value of a recursive type, and so the stack
	shallow  = 16     // is the nesting from which on cycles are looked for
)

var (
	errDeep = fmt.Errorf("it has a cycle of pointers, or is nested more than %d deep; %s", maxDepth, advice)

	// ErrMalformed is the error for bytes that Encode cannot have written.
	ErrMalformed = errors.New("the items are malformed")
)

// A Codec encodes lists of one type.
type Codec[T any] struct{ form *form }

// For returns the codec of a type, or says why its values would not come back whole.
func For[T any]() (Codec[T], error) {
	f, err := compile(reflect.TypeFor[T](), nil)
	return Codec[T]{f}, err
}

// Name spells out the type's structure. Renaming a Go type does not change it.
func (c Codec[T]) Name() string { return c.form.name }

// NumberSize returns the size of F if T is a slice of numbers F of fixed size, or else 0.
func (c Codec[T]) NumberSize() int { return c.form.numberSize }

// A Fidelity says how far a decoded value can differ from the one that was encoded.
type Fidelity int

// From best to worst; a type has the worst of its parts.
const (
	Exact  Fidelity = iota
	Copied          // pointers lose their identity, and a type's own methods may lose anything
	Clock           // a time.Time loses its monotonic reading and its zone's rules
)

// Fidelity returns that of T.
func (c Codec[T]) Fidelity() Fidelity { return c.form.fidelity }

// Encode encodes n items. It blames a bad one with a [bnb.ItemError].
func (c Codec[T]) Encode(n int, item func(i int) T) ([]byte, error) {
	if c.IsText() {
		return encodeText(n, item), nil
	}
	var current T
	s := stream{open: map[any]bool{}}
	v := reflect.ValueOf(&current).Elem()
	for i := range n {
		current = item(i)
		if c.form.write(&s, v); s.err != nil {
			return nil, &bnb.ItemError{Items: []int{i}, Err: s.err}
		}
	}
	return s.data, nil
}

// Decode returns n items that share no memory with the data.
func (c Codec[T]) Decode(n int, data []byte) ([]T, error) {
	if c.IsText() {
		return c.decodeTexts(n, data)
	}
	s := stream{data: data, credit: len(data), open: map[any]bool{}}
	items := make([]T, s.claim(uint64(n), c.form.size))
	all := reflect.ValueOf(items)
	if c.form.raw {
		c.form.readAll(&s, all)
	}
	for i := 0; i < n && s.err == nil && !c.form.raw; i++ {
		if c.form.read(&s, all.Index(i)); s.err != nil {
			return nil, &bnb.ItemError{Items: []int{i}, Err: s.err}
		}
	}
	if s.err != nil || len(s.data) > 0 {
		return nil, ErrMalformed
	}
	return items, nil
}

// Checksum returns the CRC-32 of a slice's elements as they are encoded.
func Checksum(slice any) (sum uint32, err error) {
	list := reflect.ValueOf(slice)
	f, err := compile(list.Type().Elem(), nil)
	if err != nil {
		return 0, err
	}
	s := stream{open: map[any]bool{}}
	for i, n := 0, list.Len(); i < n && s.err == nil; i++ {
		if f.write(&s, list.Index(i)); len(s.data) > 1<<14 || i == n-1 {
			sum, s.data = crc32.Update(sum, crc32.IEEETable, s.data), s.data[:0]
		}
	}
	return sum, s.err
}

// A stream is the bytes that are written so far, or are left to read.
type stream struct {
	data   []byte
	credit int // the bytes that no allocation has been justified by yet
	depth  int
	open   map[any]bool // the addresses that have been entered
	text   strings.Builder
	err    error // the first
}

func (s *stream) fail(err error) {
	if s.err == nil {
		s.err = err
	}
}

// nest runs visit one level down.
func (s *stream) nest(visit func(*stream, reflect.Value), v reflect.Value) {
	if s.depth++; s.depth > maxDepth {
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
	s.open[address] = true
	return func() { delete(s.open, address) }
}

// claim returns n if the data can hold so many more values of at least this
// size, and else 0. It keeps memory in proportion to the data.
func (s *stream) claim(n uint64, size int) int {
	if n > uint64(s.credit/size) {
		s.fail(ErrMalformed)
		return 0
	}
	s.credit -= int(n) * size
	return int(n)
}

func (s *stream) take(n uint64) (taken []byte) {
	if n > uint64(len(s.data)) {
		s.fail(ErrMalformed)
		return nil
	}
	taken, s.data = s.data[:n:n], s.data[n:]
	return taken
}

func (s *stream) putUint(n uint64) { s.data = binary.AppendUvarint(s.data, n) }

func (s *stream) uint() uint64 {
	n, size := binary.Uvarint(s.data)
	if size <= 0 {
		s.fail(ErrMalformed)
		return 0
	}
	s.data = s.data[size:]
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

// string copies the next string. Short ones share an allocation.
func (s *stream) string() string {
	data := s.take(s.uint())
	if len(data) > s.text.Cap()-s.text.Len() {
		s.text.Reset()
		s.text.Grow(max(len(data), min(len(s.data), 4096)))
	}
	s.text.Write(data)
	return s.text.String()[s.text.Len()-len(data):]
}
