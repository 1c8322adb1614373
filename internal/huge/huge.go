// Package huge allocates the large arrays that searches read at random. With small
// pages, most of the time of such a read goes to translating its address.
//
// The arrays are ordinary Go memory, so a slice of one may outlive its index.
package huge

import (
	"slices"
	"unsafe"
)

const (
	pageSize = 2 << 20      // of a huge page on amd64, and on arm64 with 4 KiB base pages
	minHuge  = 2 * pageSize // the least size that holds a whole page wherever it begins
	minSpill = 1 << 20      // a smaller array is not worth a file
)

// Make is make([]E, n), on huge pages where the system and the program allow them.
func Make[E any](n int) []E {
	s := make([]E, n)
	if sizeOf[E](n) >= minHuge {
		_, pages := wholePages(s)
		collapse(pages)
	}
	return s
}

// wholePages returns the huge pages that lie within a large array, and the bytes before them.
func wholePages[E any](s []E) (before int, pages []byte) {
	first := unsafe.Pointer(&s[0])
	before = int(-uintptr(first) % pageSize)
	pages = unsafe.Slice((*byte)(first), sizeOf[E](len(s)))[before:]
	return before, pages[:len(pages)/pageSize*pageSize]
}

// MakeAhead is [Make] for an array that is filled from its start. Another core has the system
// clear the pages meanwhile, which takes as long as copying. An element may be used once await has returned for an end beyond it.
func MakeAhead[E any](n int) (s []E, await func(end int)) {
	s = make([]E, n)
	if sizeOf[E](n) < minHuge {
		return s, func(int) {}
	}
	const step = 4 * pageSize // of one system call
	ready, pages := wholePages(s)
	steps := make(chan struct{}, len(pages)/step+1)
	go func() {
		defer close(steps)
		for some := range slices.Chunk(pages, step) {
			collapse(some)
			steps <- struct{}{}
		}
	}()
	return s, func(end int) {
		for ; ready < sizeOf[E](end); ready += step {
			<-steps
		}
	}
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
