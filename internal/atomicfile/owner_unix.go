//go:build unix

package atomicfile

import (
	"io/fs"
	"os"
	"syscall"
)

// keepOwner gives f the old file's group, as a member may, and its owner, as only root may.
func keepOwner(f *os.File, old fs.FileInfo) {
	stat := old.Sys().(*syscall.Stat_t)
	_ = f.Chown(-1, int(stat.Gid))
	_ = f.Chown(int(stat.Uid), -1)
}
