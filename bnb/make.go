package bnb

import (
	"unsafe"

	"github.com/nearby-go/nearby/internal/huge"
)

// Make is make([]E, n) for a builder's large arrays, whose elements hold no
// pointers. Those of an index that is built straight into a file lie on disk.
func Make[E any](sp *Space, n int) []E {
	var e E
	if size := n * int(unsafe.Sizeof(e)); sp.Spill != nil && size >= 1<<20 {
		return unsafe.Slice((*E)(unsafe.Pointer(&sp.Spill(size)[0])), n)
	}
	return huge.Make[E](n)
}
