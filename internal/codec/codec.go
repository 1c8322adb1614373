// Package codec turns Go values into bytes that are the same on every machine.
//
// A value comes back whole or is refused. That is what sets it apart from
// encoding/gob and encoding/json, which drop unexported fields in silence.
//
// A list of items is a matrix if they are slices of numbers of one length, all
// the lengths and then all the bytes if they are strings, and else each in turn.
package codec

import (
	"hash/crc32"
	"iter"
	"reflect"
	"slices"
	"unsafe"

	"github.com/nearby-go/nearby/bnb"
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

// Copy returns an item as it would be decoded.
func (c Codec[T]) Copy(item T) (copied T, err error) {
	var s stream
	c.form.write(&s, reflect.ValueOf(&item).Elem())
	if s.err == nil {
		s.credit = len(s.data)
		c.form.read(&s, reflect.ValueOf(&copied).Elem())
	}
	return copied, s.err
}

// A List is encoded items.
type List struct {
	Width  int              // of the rows, if the items form a matrix
	Size   int64            // in bytes
	Pieces iter.Seq[[]byte] // each is valid until the next
}

// Encode encodes n items, and blames a bad one with a [bnb.ItemError].
// Numbers and strings are not copied, but yielded from where they lie.
func (c Codec[T]) Encode(n int, item func(i int) T) (list List, err error) {
	var (
		current T
		stored  [][]byte
	)
	size, inPlace := c.form.size, c.form.raw
	list.Width = c.width(n, item)
	if list.Width > 0 {
		size, inPlace = list.Width*c.form.numberSize, true
	}
	switch {
	case inPlace:
		list.Size = int64(n) * int64(size)
	case c.Name() == "string":
		var lengths stream
		for i := range n {
			current = item(i)
			lengths.putUint(uint64(len(*as[string](&current))))
			list.Size += int64(len(*as[string](&current)))
		}
		stored, inPlace = append(stored, lengths.data), true
	default:
		v := reflect.ValueOf(&current).Elem()
		err = c.form.encode(n, func(i int) reflect.Value { current = item(i); return v },
			func(piece []byte) { stored = append(stored, slices.Clone(piece)) })
	}
	for _, piece := range stored {
		list.Size += int64(len(piece))
	}
	list.Pieces = func(yield func([]byte) bool) {
		for _, piece := range stored {
			if !yield(piece) {
				return
			}
		}
		for i := 0; inPlace && i < n; i++ {
			current = item(i)
			if !yield(c.bytes(&current)) {
				return
			}
		}
	}
	return list, err
}

// width returns the length of the items if they are slices of numbers that all have one.
func (c Codec[T]) width(n int, item func(i int) T) (width int) {
	for i := 0; i < n && c.form.numberSize > 0; i++ {
		row := item(i)
		length := len(*as[[]byte](&row))
		if i > 0 && length != width {
			return 0
		}
		width = length
	}
	return width
}

// bytes returns those of a raw value, a row or a string. Reflection would take thrice as long.
func (c Codec[T]) bytes(item *T) []byte {
	switch f := c.form; {
	case !f.raw && f.numberSize == 0:
		return unsafe.Slice(unsafe.StringData(*as[string](item)), len(*as[string](item)))
	case !InPlace:
		return Bytes(item)
	case f.raw:
		return unsafe.Slice(as[byte](item), f.size)
	default:
		row := *as[[]byte](item)
		return unsafe.Slice(unsafe.SliceData(row), len(row)*f.numberSize)
	}
}

// as takes a value for one of the same layout. A slice of numbers, taken for a
// []byte, has the address of its first number and the count of its numbers.
func as[U, T any](p *T) *U { return (*U)(unsafe.Pointer(p)) }

// encode writes n values in turn, and lends the bytes to emit a piece at a time.
func (f *form) encode(n int, value func(i int) reflect.Value, emit func([]byte)) error {
	var s stream
	for i := range n {
		f.write(&s, value(i))
		if s.err != nil {
			return &bnb.ItemError{Items: []int{i}, Err: s.err}
		}
		if len(s.data) >= 64<<10 || i == n-1 {
			emit(s.data)
			s.data = s.data[:0]
		}
	}
	return nil
}

// Checksum returns the CRC-32 of a slice's elements, encoded in turn.
func Checksum(slice any) (uint32, error) {
	list, sum := reflect.ValueOf(slice), crc32.NewIEEE()
	f, err := compile(list.Type().Elem(), nil)
	if err == nil {
		err = f.encode(list.Len(), list.Index, func(piece []byte) { sum.Write(piece) })
	}
	return sum.Sum32(), err
}
