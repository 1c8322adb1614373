package kernel

import "unsafe"

// Prefetch asks for a slice to be cached, and does not wait.
func Prefetch[E any](s []E) { PrefetchRows(s, len(s), []int32{0}) }

// PrefetchRows is Prefetch for each s[row*width:][:width]. It is only a hint, so a row may lie outside s.
func PrefetchRows[E any](s []E, width int, rows []int32) {
	if first := unsafe.SliceData(s); active != portable {
		prefetchRows((*byte)(unsafe.Pointer(first)), width*int(unsafe.Sizeof(*first)), rows)
	}
}
