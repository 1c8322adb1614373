package kernel

import "unsafe"

// PrefetchRows asks for s[row*width] to be cached, for each of the rows, and does not
// wait. It is only a hint, so a row may lie outside s.
func PrefetchRows[E any](s []E, width int, rows []int32) {
	first := unsafe.SliceData(s)
	prefetchRows((*byte)(unsafe.Pointer(first)), width*int(unsafe.Sizeof(*first)), rows)
}
