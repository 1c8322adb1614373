//go:build darwin || dragonfly || freebsd || linux || netbsd || openbsd

package collection

import (
	"os"
	"syscall"
)

// abandon closes a file that bbolt had mapped when it panicked. The map would keep the file locked.
func abandon(f *os.File) {
	_ = syscall.Flock(int(f.Fd()), syscall.LOCK_UN)
	_ = f.Close()
}
