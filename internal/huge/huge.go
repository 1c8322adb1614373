// Package huge allocates the large arrays that searches read at random.
package huge

import "unsafe"

// Make is make([]E, n), on huge pages where the system offers them. With small
// pages, most of the time of a random read goes to translating its address.
func Make[E any](n int) []E {
	s := make([]E, n)
	const pageSize = 2 << 20
	var e E
	if size := n * int(unsafe.Sizeof(e)); size >= 2*pageSize {
		bytes := unsafe.Slice((*byte)(unsafe.Pointer(&s[0])), size)
		bytes = bytes[-uintptr(unsafe.Pointer(&s[0]))%pageSize:]
		advise(bytes[:len(bytes)/pageSize*pageSize])
	}
	return s
}

// minSpill is the size in bytes below which an array is not worth a file.
const minSpill = 1 << 20

// MakeIn is [Make] for a builder, whose elements hold no pointers.
// It takes the memory from spill, a bnb.Space's, unless that is nil.
func MakeIn[E any](spill func(bytes int) []byte, n int) []E {
	var e E
	if size := n * int(unsafe.Sizeof(e)); spill != nil && size >= minSpill {
		return unsafe.Slice((*E)(unsafe.Pointer(&spill(size)[0])), n)
	}
	return Make[E](n)
}
