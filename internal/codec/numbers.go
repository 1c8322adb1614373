package codec

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"unsafe"

	"golang.org/x/sys/cpu"
)

// InPlace reports whether this machine's numbers lie in memory as they do in a file.
const InPlace = !cpu.IsBigEndian

// number reports whether t is a number whose size is the same on all machines.
func number(t reflect.Type) bool {
	k := t.Kind()
	return reflect.Int8 <= k && k <= reflect.Complex128 && k != reflect.Uint && k != reflect.Uintptr
}

// Shapes names the types that the fields point to. Each must be a number of
// fixed size, an array or unpadded struct of such, or a slice of any of these.
func Shapes(fields []any) ([]string, error) {
	names := make([]string, len(fields))
	for i, field := range fields {
		t := reflect.TypeOf(field)
		if t == nil || t.Kind() != reflect.Pointer {
			return nil, fmt.Errorf("field %d: %v is not a pointer", i, t)
		}
		t = t.Elem()
		if t.Kind() == reflect.Slice {
			t, names[i] = t.Elem(), "[]"
		}
		name, size := shape(t)
		if size == 0 || size != t.Size() {
			return nil, fmt.Errorf("field %d: %v is not made of numbers of fixed size, without padding", i, t)
		}
		names[i] += name
	}
	return names, nil
}

// shape also returns the bytes that the numbers in t take.
func shape(t reflect.Type) (name string, size uintptr) {
	switch {
	case number(t), t.Kind() == reflect.Bool:
		return t.Kind().String(), t.Size()
	case t.Kind() == reflect.Array:
		name, size = shape(t.Elem())
		return fmt.Sprintf("[%d]%s", t.Len(), name), size * uintptr(t.Len())
	case t.Kind() == reflect.Struct:
		var names []string
		for field := range t.Fields() {
			name, n := shape(field.Type)
			names, size = append(names, name), size+n
		}
		return "{" + strings.Join(names, ",") + "}", size
	}
	return "", 0
}

// Bytes returns the little-endian bytes of a field that [Shapes] accepts.
// They may share its memory.
func Bytes(field any) []byte { return littleEndian(reflect.ValueOf(field).Elem()) }

func littleEndian(v reflect.Value) []byte {
	data, unit := memory(v)
	if !InPlace {
		data = slices.Clone(data)
		swap(data, unit)
	}
	return data
}

// Fill undoes [Bytes], and reports whether the data had a fitting length.
// A slice shares the data's memory, which is aligned, if [InPlace].
func Fill(field any, data []byte) bool {
	v := reflect.ValueOf(field).Elem()
	if v.Kind() == reflect.Slice {
		unit := v.Type().Elem()
		n := len(data) / int(unit.Size())
		if InPlace && n > 0 {
			v.Set(reflect.SliceAt(unit, unsafe.Pointer(unsafe.SliceData(data)), n))
			return len(data)%int(unit.Size()) == 0
		}
		v.SetZero()
		if n > 0 {
			v.Set(reflect.MakeSlice(v.Type(), n, n))
		}
	}
	return overwrite(v, data)
}

func overwrite(v reflect.Value, data []byte) bool {
	dst, unit := memory(v)
	copy(dst, data)
	if !InPlace {
		swap(dst, unit)
	}
	return len(dst) == len(data)
}

// memory returns the bytes of an addressable value or of a slice's elements,
// and the type that repeats in them.
func memory(v reflect.Value) ([]byte, reflect.Type) {
	t := v.Type()
	if t.Kind() == reflect.Slice {
		return unsafe.Slice((*byte)(v.UnsafePointer()), v.Len()*int(t.Elem().Size())), t.Elem()
	}
	return unsafe.Slice((*byte)(unsafe.Pointer(v.UnsafeAddr())), t.Size()), t
}

// swap reverses the bytes of each number in some values of type t.
func swap(data []byte, t reflect.Type) {
	for value := range slices.Chunk(data, max(int(t.Size()), 1)) {
		switch t.Kind() {
		case reflect.Array:
			swap(value, t.Elem())
		case reflect.Struct:
			for field := range t.Fields() {
				swap(value[field.Offset:][:field.Type.Size()], field.Type)
			}
		case reflect.Complex64, reflect.Complex128:
			slices.Reverse(value[:len(value)/2])
			slices.Reverse(value[len(value)/2:])
		default:
			slices.Reverse(value)
		}
	}
}
