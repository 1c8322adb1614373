// Package atomicfile replaces a file in one step.
package atomicfile

import (
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
)

const (
	tempPrefix = ".nearby-"
	tempSuffix = ".tmp"
)

// Write makes the file at path from what fill writes to a temporary file beside
// it. Whatever stops it, path holds all of the old content or all of the new,
// and the new is on disk once Write returns. A file that exists keeps its
// permissions, and its owner and group where the system allows that.
// A symbolic link stays one, and leads to the new file.
func Write(path string, fill func(*os.File) error) error {
	mode := fs.FileMode(0o666)
	old, err := os.Stat(path)
	if err == nil {
		mode = old.Mode()
	} else if !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	if !mode.IsRegular() {
		return fmt.Errorf("%s is not a regular file", path)
	}
	path = follow(path)
	dir, _ := filepath.Split(path)
	// Unlike os.CreateTemp, this leaves a new file's permissions to the umask.
	f, err := os.OpenFile(dir+tempPrefix+rand.Text()[:12]+tempSuffix, os.O_RDWR|os.O_CREATE|os.O_EXCL, mode)
	if err != nil {
		return fmt.Errorf("write %s: %w", path, err)
	}
	defer os.Remove(f.Name())
	defer f.Close()
	if old != nil {
		keepOwner(f, old)
		_ = f.Chmod(mode) // undoes the umask, on the file systems that have permissions
	}
	if err := fill(f); err != nil {
		return err
	}
	if err := errors.Join(f.Sync(), f.Close()); err != nil {
		return err
	}
	if err := os.Rename(f.Name(), path); err != nil {
		return err
	}
	return syncDir(dir + ".")
}

// Clean removes the temporary files that killed calls of Write have left in a folder. None may be running there.
func Clean(dir string) error {
	entries, err := os.ReadDir(dir)
	for _, e := range entries {
		if strings.HasPrefix(e.Name(), tempPrefix) && strings.HasSuffix(e.Name(), tempSuffix) {
			err = errors.Join(err, os.Remove(filepath.Join(dir, e.Name())))
		}
	}
	return err
}

// MkdirAll is [os.MkdirAll] for a clean path, whose new folders are on disk once it returns.
func MkdirAll(dir string) error {
	var parents []string // of the folders that are missing
	for d := dir; d != filepath.Dir(d); d = filepath.Dir(d) {
		if _, err := os.Stat(d); !errors.Is(err, fs.ErrNotExist) {
			break
		}
		parents = append(parents, filepath.Dir(d))
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for _, parent := range parents {
		if err := syncDir(parent); err != nil {
			return err
		}
	}
	return nil
}

// follow is [filepath.EvalSymlinks] for a file that need not exist yet. It never
// cleans a path, because link/.. is not the folder that holds the link.
func follow(path string) string {
	for range 255 { // more than any system allows
		target, err := os.Readlink(path)
		if err != nil {
			break
		}
		if dir, _ := filepath.Split(path); !filepath.IsAbs(target) {
			target = dir + target
		}
		path = target
	}
	return path
}

// syncDir makes a rename last. Windows, some network file systems and a folder
// that may not be listed offer no way to, which does not undo the rename.
func syncDir(dir string) error {
	d, err := os.Open(dir)
	if err == nil {
		err = errors.Join(d.Sync(), d.Close())
	}
	if runtime.GOOS == "windows" || errors.Is(err, fs.ErrPermission) || errors.Is(err, syscall.EINVAL) || errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	return err
}
