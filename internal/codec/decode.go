package codec

import (
	"reflect"
	"unsafe"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/metric"
)

// Decode returns the n items of a list with some width. They may share the
// memory of the data, which is aligned and must not change afterwards.
func (c Codec[T]) Decode(n, width int, data []byte) (items []T, err error) {
	switch {
	case c.Joins(width):
		joined, err := c.Join(n, width, data)
		if err != nil {
			return nil, err
		}
		return c.split(n, joined), nil
	case c.form.raw:
		if !Fill(&items, data) || len(items) != n {
			return nil, errMalformed
		}
		return items, nil
	}
	s := reading(data)
	items = make([]T, s.claim(uint64(n), c.form.size))
	if c.Name() == "[]string" {
		s.lists(*as[[][]string](&items))
		return items, s.end()
	}
	for i := range items {
		c.form.read(s, reflect.ValueOf(&items[i]).Elem())
		if s.err != nil {
			return nil, &bnb.ItemError{Items: []int{i}, Err: s.err}
		}
	}
	return items, s.end()
}

// lists reads slices of strings, such as sets of n-grams, with few allocations and no copying.
func (s *stream) lists(lists [][]string) {
	free := []string{}
	for i := range lists {
		n, present := s.count(1)
		if n > len(free) {
			free = make([]string, max(n, min(n*(len(lists)-i), s.credit, 1<<16)))
		}
		for j := range n {
			free[j] = borrow(s.bytes())
		}
		if present {
			lists[i], free = free[:n:n], free[n:]
		}
	}
}

func borrow(data []byte) string { return unsafe.String(unsafe.SliceData(data), len(data)) }

// Joins reports whether the items of a list with some width lie end to end.
func (c Codec[T]) Joins(width int) bool { return width != 0 || c.Name() == "string" }

// Join is Decode for a list that [Codec.Joins], in one piece.
func (c Codec[T]) Join(n, width int, data []byte) (j metric.Joined[T], err error) {
	j.Width = width
	if width != 0 {
		size := c.form.numberSize
		if size == 0 || n == 0 || len(data)%n != 0 || len(data)/n%size != 0 || len(data)/n/size != width {
			return j, errMalformed
		}
		Fill(&j.All, data)
		return j, nil
	}
	s := reading(data)
	j.Starts = huge.Make[int](s.claim(uint64(n), 1) + 1)
	total := 0
	for i := 1; i < len(j.Starts); i++ {
		total += s.claim(s.uint(), 1)
		j.Starts[i] = total
	}
	*as[string](&j.All) = borrow(s.take(uint64(total)))
	return j, s.end()
}

// split returns the strings of a text, or the rows of a matrix.
func (c Codec[T]) split(n int, j metric.Joined[T]) []T {
	items := make([]T, n)
	for i := range items {
		if j.Width == 0 {
			*as[string](&items[i]) = (*as[string](&j.All))[j.Starts[i]:j.Starts[i+1]]
		} else {
			first := unsafe.Add(unsafe.Pointer(&(*as[[]byte](&j.All))[0]), i*j.Width*c.form.numberSize)
			*as[[]byte](&items[i]) = unsafe.Slice((*byte)(first), j.Width)
		}
	}
	return items
}
