package partition

import (
	"reflect"
	"unsafe"
)

// How a call divides the job's memory. The rest is for the hits of its searches, and for garbage.
const (
	residentShare = 0.7
	visitorShare  = 0.1
	outboxShare   = 0.05 // slices that grow take up to twice this
)

// More room than this makes nothing faster.
const (
	maxVisitorRoom = 64 << 20
	maxOutboxRoom  = 64 << 20
)

func visitorRoom(memory int64) int64 { return min(int64(visitorShare*float64(memory)), maxVisitorRoom) }
func outboxRoom(memory int64) int64  { return min(int64(outboxShare*float64(memory)), maxOutboxRoom) }

// An index that is being built takes up to so many times the bytes of a record, and so
// many more. TestCellsFitTheirMemory holds the built-in metrics to that.
const (
	footprintFactor   = 4
	footprintOverhead = 160
)

// footprint returns the memory that a record of some size needs in a cell.
func footprint(size int64) int64 { return footprintFactor*size + footprintOverhead }

// footprint returns the memory that the records need in a cell.
func (rs *records[K, T]) footprint() (total int64) {
	sizer := newSizer[K, T]()
	for i, id := range rs.ids {
		total += footprint(sizer.sizeOf(record[K, T]{id: id, item: rs.items[i]}))
	}
	return total
}

// registeredID is the memory to allow for an id that a cell checks, with the growth of their list.
const registeredID = 128

// A sizer tells the bytes that records take in memory.
type sizer[K ID, T any] struct{ flat bool }

func newSizer[K ID, T any]() sizer[K, T] { return sizer[K, T]{isFlat(reflect.TypeFor[T]())} }

func (s sizer[K, T]) sizeOf(rec record[K, T]) int64 { return sizeOfID(rec.id) + s.sizeOfItem(rec.item) }

func (s sizer[K, T]) sizeOfItem(item T) int64 {
	size := int64(unsafe.Sizeof(item))
	if s.flat {
		return size
	}
	return size + referenced(reflect.ValueOf(item))
}

func sizeOfID[K ID](id K) int64 {
	text, _ := any(id).(string)
	return int64(unsafe.Sizeof(id)) + int64(len(text))
}

// isFlat reports whether the values of a type refer to no other memory.
func isFlat(t reflect.Type) bool {
	switch t.Kind() {
	case reflect.Array:
		return isFlat(t.Elem())
	case reflect.Struct:
		for field := range t.Fields() {
			if !isFlat(field.Type) {
				return false
			}
		}
		return true
	}
	return t.Kind() <= reflect.Complex128
}

// referenced returns the bytes that a value refers to. It does not follow a pointer
// further than its target, since pointers may form a cycle.
func referenced(v reflect.Value) (size int64) {
	switch v.Kind() {
	case reflect.String:
		return int64(v.Len())
	case reflect.Pointer:
		return int64(v.Type().Elem().Size())
	case reflect.Slice, reflect.Array:
		if v.Kind() == reflect.Slice {
			size = int64(v.Len()) * int64(v.Type().Elem().Size())
		}
		if isFlat(v.Type().Elem()) {
			return size
		}
		for i := range v.Len() {
			size += referenced(v.Index(i))
		}
	case reflect.Struct:
		for _, field := range v.Fields() {
			size += referenced(field)
		}
	case reflect.Map:
		for key, value := range v.Seq2() {
			size += int64(key.Type().Size()+value.Type().Size()) + referenced(key) + referenced(value)
		}
	}
	return size
}
