package codec

import (
	"reflect"
	"slices"
	"unsafe"

	"github.com/nearby-go/nearby/internal/huge"
)

// IsText reports whether T is a string. A list of them is all the lengths and
// then all the bytes, so that it can be used in one piece.
func (c Codec[T]) IsText() bool { return c.form.name == "string" }

func encodeText[T any](n int, item func(i int) T) []byte {
	var (
		s       stream
		current T
	)
	v, total := reflect.ValueOf(&current).Elem(), 0
	for i := range n {
		current = item(i)
		s.putUint(uint64(v.Len()))
		total += v.Len()
	}
	s.data = slices.Grow(s.data, total)
	for i := range n {
		current = item(i)
		s.data = append(s.data, v.String()...)
	}
	return s.data
}

// DecodeText is Decode if [Codec.IsText]. Item i is all[starts[i]:starts[i+1]].
// It keeps the data, which must not change afterwards.
func (c Codec[T]) DecodeText(n int, data []byte) (all T, starts []int, err error) {
	if n > len(data) {
		return all, nil, ErrMalformed
	}
	s := stream{data: data}
	starts = huge.Make[int](n + 1)
	for i := range n {
		length := s.uint()
		if length > uint64(len(data)-starts[i]) {
			return all, nil, ErrMalformed
		}
		starts[i+1] = starts[i] + int(length)
	}
	if s.err != nil || starts[n] != len(s.data) {
		return all, nil, ErrMalformed
	}
	reflect.ValueOf(&all).Elem().SetString(unsafe.String(unsafe.SliceData(s.data), len(s.data)))
	return all, starts, nil
}

func (c Codec[T]) decodeTexts(n int, data []byte) ([]T, error) {
	all, starts, err := c.DecodeText(n, slices.Clone(data))
	if err != nil {
		return nil, err
	}
	items := make([]T, n)
	text, list := reflect.ValueOf(all).String(), reflect.ValueOf(items)
	for i := range items {
		list.Index(i).SetString(text[starts[i]:starts[i+1]])
	}
	return items, nil
}
