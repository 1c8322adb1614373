package budget

import (
	"fmt"
	"math"
	"os"
	"syscall"
)

// addressSpace returns what ulimit -v and ulimit -d leave beside the Go runtime's reservations.
func addressSpace() uint64 {
	var all, data, other uint64 // pages in use
	if statm, err := os.ReadFile("/proc/self/statm"); err == nil {
		_, _ = fmt.Sscan(string(statm), &all, &other, &other, &other, &other, &data) // without them, all of a limit is left
	}
	left := uint64(math.MaxUint64)
	for resource, pages := range map[int]uint64{syscall.RLIMIT_AS: all, syscall.RLIMIT_DATA: data} {
		var limit syscall.Rlimit
		if syscall.Getrlimit(resource, &limit) == nil {
			left = min(left, limit.Cur-min(limit.Cur, pages*uint64(os.Getpagesize())))
		}
	}
	return left
}
