// Package huge allocates the large arrays that searches read at random. With small
// pages, most of the time of such a read goes to translating its address.
//
// The arrays are ordinary Go memory, so a slice of one may outlive its index.
package huge

import "unsafe"

const (
	pageSize = 2 << 20      // of a huge page on amd64, and on arm64 with 4 KiB base pages
	minHuge  = 2 * pageSize // the least size that holds a whole page wherever it begins
	minSpill = 1 << 20      // a smaller array is not worth a file
)

// Make is make([]E, n), on huge pages where the system and the program allow them.
func Make[E any](n int) []E {
	s := make([]E, n)
	if size := sizeOf[E](n); size >= minHuge {
		first := unsafe.Pointer(&s[0])
		aligned := unsafe.Slice((*byte)(first), size)[-uintptr(first)%pageSize:]
		collapse(aligned[:len(aligned)/pageSize*pageSize])
	}
	return s
}

// MakeIn is [Make] for a builder, whose elements hold no pointers.
// It takes the memory from spill, a bnb.Space's, unless that is nil.
func MakeIn[E any](spill func(bytes int) []byte, n int) []E {
	if size := sizeOf[E](n); spill != nil && size >= minSpill {
		return unsafe.Slice((*E)(unsafe.Pointer(&spill(size)[0])), n)
	}
	return Make[E](n)
}

func sizeOf[E any](n int) int {
	var e E
	return n * int(unsafe.Sizeof(e))
}
