package huge

import (
	"io/fs"
	"os"
	"slices"
	"strings"
	"sync"

	"golang.org/x/sys/unix"
)

// collapse moves zeroed memory onto huge pages, if it can.
//
// MADV_COLLAPSE (Linux 6.1) acts once. MADV_HUGEPAGE would mark that stretch of the
// host's heap for good, as no call undoes it. The kernel refuses to collapse after
// prctl(PR_SET_THP_DISABLE) or MADV_NOHUGEPAGE, which is how the runtime
// implements GODEBUG=disablethp=1.
func collapse(zeroed []byte) {
	if !systemAllows() {
		return
	}
	for page := range slices.Chunk(zeroed, pageSize) {
		page[0] = 0 // some part of each must be backed by memory
	}
	_ = unix.Madvise(zeroed, unix.MADV_COLLAPSE) // after a refusal, the small pages serve
}

var systemAllows = sync.OnceValue(func() bool { return allows(os.DirFS("/sys/kernel/mm/transparent_hugepage")) })

// allows reads the system's setting, which MADV_COLLAPSE itself ignores.
// The setting for one page size comes first, unless it inherits the general one.
func allows(settings fs.FS) bool {
	for _, name := range []string{"hugepages-2048kB/enabled", "enabled"} {
		choices, err := fs.ReadFile(settings, name)
		if err == nil && !strings.Contains(string(choices), "[inherit]") {
			return !strings.Contains(string(choices), "[never]")
		}
	}
	return false
}
