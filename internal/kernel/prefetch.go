package kernel

import (
	"runtime"
	"unsafe"
)

// Prefetch asks for a slice to be cached, and does not wait.
func Prefetch[E any](s []E) { PrefetchRows(s, len(s), []int32{0}) }

// PrefetchRows is Prefetch for each s[row*width:][:width]. It is only a hint, so a row may lie outside s.
func PrefetchRows[E any](s []E, width int, rows []int32) {
	if active == portable {
		return
	}
	first := unsafe.SliceData(s)
	if runtime.GOARCH == "arm64" { // a constant, so that the function can be inlined
		prefetchRowsNEON((*byte)(unsafe.Pointer(first)), width*int(unsafe.Sizeof(*first)), rows)
	} else {
		prefetchRows((*byte)(unsafe.Pointer(first)), width*int(unsafe.Sizeof(*first)), rows)
	}
}
