//go:build unix

package atomicfile

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"syscall"
	"testing"
)

// The system itself refuses the bytes, as it does when a disk is full.
func TestNoRoom(t *testing.T) {
	if path := os.Getenv(victim); path != "" {
		if err := syscall.Setrlimit(syscall.RLIMIT_FSIZE, &syscall.Rlimit{Cur: 4096, Max: 4096}); err != nil {
			t.Fatal(err)
		}
		if errors.Is(Write(path, text(strings.Repeat("new", 4096))), syscall.EFBIG) {
			os.Exit(3)
		}
		return
	}
	path := oldFile(t)
	if state := inChild(t, path); state.ExitCode() != 3 {
		t.Errorf("the write was not refused: %v", state)
	}
	expect(t, path, "old", 1)
}

func TestKeepsPermissionsAndLinks(t *testing.T) {
	path := oldFile(t)
	link := path + ".link"
	if err := errors.Join(os.Chmod(path, 0o660), os.Symlink(path, link), Write(link, text("new"))); err != nil {
		t.Fatal(err)
	}
	expect(t, path, "new", 2)
	if info, _ := os.Stat(path); info.Mode() != 0o660 {
		t.Errorf("the mode is %v", info.Mode())
	}
}

func TestKeepsTheOwner(t *testing.T) {
	path := oldFile(t)
	if err := os.Chown(path, 123, 456); err != nil {
		t.Skip(err)
	}
	var stat syscall.Stat_t
	if err := errors.Join(Write(path, text("new")), syscall.Stat(path, &stat)); err != nil || stat.Uid != 123 || stat.Gid != 456 {
		t.Errorf("the file belongs to %d:%d, %v", stat.Uid, stat.Gid, err)
	}
}

func TestFollowsLinksToANewFile(t *testing.T) {
	volume := t.TempDir()
	t.Chdir(t.TempDir())
	err := errors.Join(
		os.Mkdir(filepath.Join(volume, "sub"), 0o700), os.Symlink(filepath.Join(volume, "sub"), "sub"),
		os.Symlink("../file", "sub/link"), os.Symlink("sub/link", "link"), os.Symlink("loop", "loop"),
		Write("link", text("new")),
	)
	if err != nil {
		t.Fatal(err)
	}
	expect(t, filepath.Join(volume, "file"), "new", 2)
	if err := Write("loop", text("new")); !errors.Is(err, syscall.ELOOP) {
		t.Errorf("a link to itself gave %v", err)
	}
}
