package huge

import "golang.org/x/sys/unix"

// advise is only a hint, so its errors do not matter.
func advise(pages []byte) {
	_ = unix.Madvise(pages, unix.MADV_HUGEPAGE) // for the pages that are yet to be touched
	_ = unix.Madvise(pages, unix.MADV_COLLAPSE) // for those that the runtime has used before
}
