package codec

import (
	"bytes"
	"cmp"
	"encoding"
	"encoding/binary"
	"fmt"
	"reflect"
	"slices"
	"strings"
	"time"
)

const advice = "implement encoding.BinaryMarshaler and encoding.BinaryUnmarshaler"

// A form is how the values of one type are written. They must be addressable.
type form struct {
	typ         reflect.Type
	name        string
	size        int  // the fewest bytes that a value takes; never 0
	raw         bool // a value is written as it lies in memory
	numberSize  int  // of F, if the type is a slice of numbers F of fixed size
	fidelity    Fidelity
	write, read func(*stream, reflect.Value)
}

// compile returns the form of a type that lies within the outer ones. With an error it is unfinished.
func compile(t reflect.Type, outer []*form) (f *form, err error) {
	for i, f := range outer {
		if f.typ == t { // a recursive type, whose form is not finished yet
			return &form{
				name: fmt.Sprintf("^%d", len(outer)-i), size: 1,
				write: func(s *stream, v reflect.Value) { s.nest(f.write, v) },
				read:  func(s *stream, v reflect.Value) { s.nest(f.read, v) },
			}, nil
		}
	}
	f = &form{typ: t, name: t.Kind().String(), size: 1}
	if f.marshaled() || f.scalar() {
		return f, nil
	}
	inner := func(t reflect.Type) *form {
		part, failure := compile(t, append(outer, f))
		err, f.fidelity = cmp.Or(err, failure), max(f.fidelity, part.fidelity)
		return part
	}
	switch t.Kind() {
	case reflect.Pointer:
		f.pointer(inner(t.Elem()))
	case reflect.Array:
		f.array(inner(t.Elem()))
	case reflect.Slice:
		f.slice(inner(t.Elem()))
	case reflect.Map:
		f.mapping(inner(t.Key()), inner(t.Elem()))
	case reflect.Struct:
		var fields []*form
		for field := range t.Fields() {
			if !field.IsExported() && (!field.Anonymous || field.Type.Kind() != reflect.Struct) {
				return f, unexported(t, field.Name)
			}
			fields = append(fields, inner(field.Type))
		}
		f.structure(fields)
	default:
		err = fmt.Errorf("a value of type %v cannot be saved; %s on a type that holds it", t, advice)
	}
	return f, err
}

func unexported(t reflect.Type, field string) error {
	err := fmt.Errorf("%v has the unexported field %s; export it, or %s", t, field, advice)
	if embedded := embeds[binaryMarshaler](t); embedded != "" {
		return fmt.Errorf("%w, and give a name to the embedded %s, whose methods would save only itself", err, embedded)
	}
	return err
}

type binaryMarshaler interface {
	encoding.BinaryMarshaler
	encoding.BinaryUnmarshaler
}

// The numbers of math/big have only these methods.
type gobMarshaler interface {
	GobEncode() ([]byte, error)
	GobDecode([]byte) error
}

func (f *form) marshaled() bool {
	return marshaledBy(f, "binary", binaryMarshaler.MarshalBinary, binaryMarshaler.UnmarshalBinary) ||
		marshaledBy(f, "gob", gobMarshaler.GobEncode, gobMarshaler.GobDecode)
}

func marshaledBy[M any](f *form, name string, marshal func(M) ([]byte, error), unmarshal func(M, []byte) error) bool {
	if !reflect.PointerTo(f.typ).Implements(reflect.TypeFor[M]()) || embeds[M](f.typ) != "" {
		return false
	}
	f.name, f.fidelity = name, Copied
	if f.typ == reflect.TypeFor[time.Time]() {
		f.fidelity = Clock
	}
	f.write = func(s *stream, v reflect.Value) {
		data, err := marshal(v.Addr().Interface().(M))
		s.putBytes(string(data))
		s.fail(err)
		if err == nil { // one such value would make the whole file useless
			if err := unmarshal(reflect.New(f.typ).Interface().(M), slices.Clone(data)); err != nil {
				s.fail(fmt.Errorf("%v cannot read what it has written: %w", f.typ, err))
			}
		}
	}
	f.read = func(s *stream, v reflect.Value) {
		if data := s.bytes(); s.err == nil {
			s.fail(unmarshal(v.Addr().Interface().(M), slices.Clone(data)))
		}
	}
	return true
}

// embeds names a field from which t may have inherited a method of M.
// Reflection cannot tell whether it did, and that method would lose the other fields.
func embeds[M any](t reflect.Type) string {
	if t.Kind() != reflect.Struct {
		return ""
	}
	for field := range t.Fields() {
		for method := range reflect.TypeFor[M]().Methods() {
			_, direct := field.Type.MethodByName(method.Name)
			_, indirect := reflect.PointerTo(field.Type).MethodByName(method.Name)
			if field.Anonymous && (direct || indirect) {
				return field.Name
			}
		}
	}
	return ""
}

func (f *form) scalar() bool {
	switch t := f.typ; t.Kind() {
	case reflect.String:
		f.write = func(s *stream, v reflect.Value) { s.putBytes(v.String()) }
		f.read = func(s *stream, v reflect.Value) { v.SetString(string(s.bytes())) }
	case reflect.Bool:
		f.write = (*stream).putRaw
		f.read = func(s *stream, v reflect.Value) { v.SetBool(s.uint() != 0) }
	case reflect.Int:
		f.write = func(s *stream, v reflect.Value) { s.data = binary.AppendVarint(s.data, v.Int()) }
		f.read = func(s *stream, v reflect.Value) {
			code := s.uint()
			n := int64(code>>1) ^ -int64(code&1)
			v.SetInt(n)
			if v.Int() != n {
				s.fail(fmt.Errorf("%d does not fit this machine's int", n))
			}
		}
	case reflect.Uint, reflect.Uintptr:
		f.write = func(s *stream, v reflect.Value) { s.putUint(v.Uint()) }
		f.read = func(s *stream, v reflect.Value) {
			n := s.uint()
			v.SetUint(n)
			if v.Uint() != n {
				s.fail(fmt.Errorf("%d does not fit this machine's uint", n))
			}
		}
	default:
		if !number(t) {
			return false
		}
		f.size = int(t.Size())
		f.raw = true
		f.write = (*stream).putRaw
		f.read = func(s *stream, v reflect.Value) { overwrite(v, s.take(uint64(f.size))) }
	}
	return true
}

func (f *form) pointer(elem *form) {
	f.name, f.fidelity = "*"+elem.name, max(f.fidelity, Copied)
	f.write = func(s *stream, v reflect.Value) {
		s.putCount(v, 0)
		if !v.IsNil() {
			elem.write(s, v.Elem())
		}
	}
	f.read = func(s *stream, v reflect.Value) {
		if s.uint() != 0 && s.claim(1, elem.size) == 1 {
			v.Set(reflect.New(f.typ.Elem()))
			elem.read(s, v.Elem())
		}
	}
}

func (f *form) array(elem *form) {
	f.name, f.size = fmt.Sprintf("[%d]%s", f.typ.Len(), elem.name), f.typ.Len()*elem.size
	f.write, f.read = elem.writeAll, elem.readAll
	f.raw = elem.raw
	f.padEmpty()
}

func (f *form) slice(elem *form) {
	f.name = "[]" + elem.name
	if elem.raw && number(elem.typ) {
		f.numberSize = elem.size
	}
	f.write = func(s *stream, v reflect.Value) {
		s.putCount(v, v.Len())
		elem.writeAll(s, v)
	}
	f.read = func(s *stream, v reflect.Value) {
		if n, present := s.count(elem.size); present {
			v.Set(reflect.MakeSlice(f.typ, n, n))
			elem.readAll(s, v)
		}
	}
}

func (f *form) writeAll(s *stream, list reflect.Value) {
	if f.raw {
		s.putRaw(list)
		return
	}
	for i := range list.Len() {
		f.write(s, list.Index(i))
	}
}

func (f *form) readAll(s *stream, list reflect.Value) {
	if f.raw {
		overwrite(list, s.take(uint64(list.Len()*f.size)))
		return
	}
	for i := range list.Len() {
		f.read(s, list.Index(i))
	}
}

func (f *form) mapping(key, elem *form) {
	f.name = fmt.Sprintf("map[%s]%s", key.name, elem.name)
	f.write = func(s *stream, v reflect.Value) {
		if s.depth > shallow { // the entries are copied, so nest sees no address twice
			defer s.enter(v.UnsafePointer())()
		}
		s.putCount(v, v.Len())
		start, entries := len(s.data), make([][]byte, 0, v.Len())
		k, e := reflect.New(f.typ.Key()).Elem(), reflect.New(f.typ.Elem()).Elem()
		for entry := v.MapRange(); s.err == nil && entry.Next(); {
			k.SetIterKey(entry)
			e.SetIterValue(entry)
			from := len(s.data)
			key.write(s, k)
			elem.write(s, e)
			entries = append(entries, s.data[from:])
		}
		slices.SortFunc(entries, bytes.Compare) // so that saving is repeatable
		s.data = append(s.data[:start], slices.Concat(entries...)...)
	}
	f.read = func(s *stream, v reflect.Value) {
		n, present := s.count(key.size + elem.size)
		if present {
			v.Set(reflect.MakeMapWithSize(f.typ, n))
		}
		for range n {
			k, e := reflect.New(f.typ.Key()).Elem(), reflect.New(f.typ.Elem()).Elem()
			key.read(s, k)
			elem.read(s, e)
			v.SetMapIndex(k, e)
		}
	}
}

func (f *form) structure(fields []*form) {
	names := make([]string, len(fields))
	f.size = 0
	for i, field := range fields {
		names[i], f.size = f.typ.Field(i).Name+" "+field.name, f.size+field.size
	}
	f.raw = f.size == int(f.typ.Size()) && !slices.ContainsFunc(fields, func(field *form) bool { return !field.raw })
	f.name = "struct{" + strings.Join(names, "; ") + "}"
	f.write = func(s *stream, v reflect.Value) {
		for i, field := range fields {
			field.write(s, fieldOf(v, i))
		}
	}
	f.read = func(s *stream, v reflect.Value) {
		for i, field := range fields {
			field.read(s, fieldOf(v, i))
		}
	}
	f.padEmpty()
}

// fieldOf also opens up an embedded struct whose type is not exported.
func fieldOf(v reflect.Value, i int) reflect.Value {
	field := v.Field(i)
	if !field.CanSet() {
		return reflect.NewAt(field.Type(), field.Addr().UnsafePointer()).Elem()
	}
	return field
}

// padEmpty gives an empty value a byte, so that the data's length limits every count.
func (f *form) padEmpty() {
	if f.size == 0 {
		f.size, f.raw = 1, false
		f.write = func(s *stream, _ reflect.Value) { s.putUint(0) }
		f.read = func(s *stream, _ reflect.Value) { s.uint() }
	}
}
