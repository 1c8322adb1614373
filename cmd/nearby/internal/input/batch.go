package input

import (
	"reflect"

	"github.com/nearby-go/nearby/cmd/nearby/internal/budget"
)

// A Batch is some rows of a file, and their items.
type Batch[T any] struct {
	Sheet
	Items []T
	cost  int64 // the memory that they will take
}

// reserve makes room for the rest of the file, unless there is room for another
// step. Growing as append does would take longer than all the rest.
func (b *Batch[T]) reserve() {
	if b.Rows+stepRows <= cap(b.ends) {
		return
	}
	const spare = 1.3 // as later rows may be longer
	times := 2.0
	if rows := b.file.likelyRows(); rows > 0 {
		times = max(times, spare*rows/float64(b.Rows))
	}
	if budget.Check(int64(min(times*float64(b.cost), 1<<60))) != nil {
		return
	}
	b.Items = grow(b.Items, times)
	b.places = grow(b.places, times)
	b.ends = grow(b.ends, times)
	b.text = grow(b.text, times)
}

func grow[E any](s []E, times float64) []E {
	const most = 1 << 29 // bytes that a guess may claim
	n := min(times*float64(len(s)), most/float64(reflect.TypeFor[E]().Size()))
	if int(n) <= cap(s) {
		return s
	}
	return append(make([]E, 0, int(n)), s...)
}

// clear makes the batch ready for the rows that follow.
func (b *Batch[T]) clear() {
	b.Sheet = Sheet{First: b.First + b.Rows, file: b.file, ends: b.ends[:0], text: b.text[:0], places: b.places[:0]}
	b.Items = b.Items[:0]
	b.cost = 0
}
