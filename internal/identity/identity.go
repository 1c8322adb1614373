// Package identity finds the items that repeat, whatever their type.
//
// An item's identity is some bytes that settle all of its distances: items with
// the same identity are copies, and any query is equally far from them.
package identity

import (
	"encoding/binary"
	"reflect"
	"unsafe"
)

// A Func appends an item's identity. None is the start of another, so they can be joined.
type Func[T any] = func(dst []byte, item T) []byte

// A Partial metric sees only a part of each item, such as a record's field.
type Partial[T any] interface {
	Identity() Func[T]
}

// Under returns the identity of items under a metric, for one goroutine. Unless the
// metric is [Partial], that is all of an item: its numbers, strings and slices by
// content, and its pointers, maps and interfaces by address, as a metric may compare those.
func Under[T any](metric any) Func[T] {
	if partial, ok := metric.(Partial[T]); ok {
		return partial.Identity()
	}
	write, current := compile(reflect.TypeFor[T](), 0), new(T)
	return func(dst []byte, item T) []byte {
		*current = item
		return write(dst, unsafe.Pointer(current))
	}
}

// A writer appends the identity of the value at an address.
type writer func(dst []byte, value unsafe.Pointer) []byte

// A slice that lies deeper than this counts by its address, since it may hold itself.
const maxDepth = 3

func compile(t reflect.Type, depth int) writer {
	switch kind := t.Kind(); {
	case kind == reflect.String:
		return func(dst []byte, value unsafe.Pointer) []byte {
			s := *(*string)(value)
			return append(binary.AppendUvarint(dst, uint64(len(s))), s...)
		}
	case kind == reflect.Slice && depth < maxDepth:
		elements := compileRun(t.Elem(), depth+1)
		return func(dst []byte, value unsafe.Pointer) []byte {
			header := *(*[]byte)(value) // its length counts the elements
			if header == nil {
				return append(dst, 0)
			}
			dst = binary.AppendUvarint(dst, uint64(len(header))+1)
			return elements(dst, unsafe.Pointer(unsafe.SliceData(header)), len(header))
		}
	case kind == reflect.Array:
		elements, n := compileRun(t.Elem(), depth), t.Len()
		return func(dst []byte, value unsafe.Pointer) []byte { return elements(dst, value, n) }
	case kind == reflect.Struct:
		return compileStruct(t, depth)
	default:
		size := t.Size()
		return func(dst []byte, value unsafe.Pointer) []byte {
			return append(dst, unsafe.Slice((*byte)(value), size)...)
		}
	}
}

// compileRun is compile for n values in a row.
func compileRun(t reflect.Type, depth int) func(dst []byte, first unsafe.Pointer, n int) []byte {
	size := int(t.Size())
	if t.Kind() <= reflect.Complex128 || size == 0 {
		return func(dst []byte, first unsafe.Pointer, n int) []byte {
			return append(dst, unsafe.Slice((*byte)(first), n*size)...)
		}
	}
	write := compile(t, depth)
	return func(dst []byte, first unsafe.Pointer, n int) []byte {
		for i := range n {
			dst = write(dst, unsafe.Add(first, i*size))
		}
		return dst
	}
}

// compileStruct goes field by field, as padding may hold anything.
func compileStruct(t reflect.Type, depth int) writer {
	var writers []writer
	var offsets []uintptr
	for field := range t.Fields() {
		if field.Type.Size() > 0 {
			writers = append(writers, compile(field.Type, depth))
			offsets = append(offsets, field.Offset)
		}
	}
	return func(dst []byte, value unsafe.Pointer) []byte {
		for i, write := range writers {
			dst = write(dst, unsafe.Add(value, offsets[i]))
		}
		return dst
	}
}
