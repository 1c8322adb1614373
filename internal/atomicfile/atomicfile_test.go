package atomicfile

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"syscall"
	"testing"
)

func text(s string) func(*os.File) error {
	return func(f *os.File) error { _, err := f.WriteString(s); return err }
}

func oldFile(t *testing.T) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), "file")
	if err := Write(path, text("old")); err != nil {
		t.Fatal(err)
	}
	return path
}

func expect(t *testing.T, path, content string, files int) {
	t.Helper()
	got, err := os.ReadFile(path)
	all, _ := os.ReadDir(filepath.Dir(path))
	if string(got) != content || len(all) != files {
		t.Errorf("got %q, %v among %v; want %q among %d files", got, err, all, content, files)
	}
}

func TestFullDisk(t *testing.T) {
	path := oldFile(t)
	err := Write(path, func(f *os.File) error { return errors.Join(text("half")(f), syscall.ENOSPC) })
	if !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v", err)
	}
	expect(t, path, "old", 1)
}

func TestKill(t *testing.T) {
	const variable = "ATOMICFILE_VICTIM"
	if path := os.Getenv(variable); path != "" {
		_ = Write(path, func(f *os.File) error {
			_ = text("half")(f)
			os.Exit(3) // runs no deferred call
			return nil
		})
	}
	path := oldFile(t)
	child := exec.Command(os.Args[0], "-test.run=^TestKill$")
	child.Env = append(os.Environ(), variable+"="+path)
	if err := child.Run(); child.ProcessState.ExitCode() != 3 {
		t.Fatal(err)
	}
	expect(t, path, "old", 2)
}

func TestKeepsPermissionsAndLinks(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("Windows has no such permissions")
	}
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

func TestRefusesOtherFiles(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{dir, filepath.Join(dir, "no", "file")} {
		if err := Write(path, func(*os.File) error { t.Error("it began to write", path); return nil }); err == nil {
			t.Errorf("%s gave no error", path)
		}
	}
}
