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
