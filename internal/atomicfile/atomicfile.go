// Package atomicfile replaces a file in one step.
package atomicfile

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

// Write makes the file at path from what fill writes to a temporary file beside
// it. Whatever stops it, path holds all of the old content or all of the new,
// and the new is on disk once Write returns. A file that exists keeps its
// permissions, and a link to it stays a link.
func Write(path string, fill func(*os.File) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	old, err := os.Stat(path)
	exists, mode := err == nil, os.FileMode(0o666)
	if exists {
		if mode = old.Mode(); !mode.IsRegular() {
			return fmt.Errorf("%s is not a regular file", path)
		}
	}
	dir := filepath.Dir(path)
	// Unlike os.CreateTemp, this leaves a new file's permissions to the umask.
	f, err := os.OpenFile(filepath.Join(dir, ".nearby-"+rand.Text()[:12]+".tmp"), os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	defer os.Remove(f.Name())
	defer f.Close()
	if exists {
		_ = f.Chmod(mode) // undoes the umask, on the file systems that have permissions
	}
	if err := fill(f); err != nil {
		return err
	}
	if err := syncAndClose(f); err != nil {
		return err
	}
	if err := os.Rename(f.Name(), path); err != nil || runtime.GOOS == "windows" { // which cannot sync a directory
		return err
	}
	d, err := os.Open(dir)
	if err != nil {
		return err
	}
	return syncAndClose(d)
}

func syncAndClose(f *os.File) error {
	if err := f.Sync(); err != nil {
		f.Close()
		return err
	}
	return f.Close()
}
