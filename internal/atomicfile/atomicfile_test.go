package atomicfile

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
	"time"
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

const victim = "ATOMICFILE_VICTIM"

// inChild runs the test again in a process that finds the path in the variable victim.
func inChild(t *testing.T, path string) *os.ProcessState {
	t.Helper()
	child := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
	child.Env = append(os.Environ(), victim+"="+path)
	if err := child.Run(); child.ProcessState == nil {
		t.Skip(err) // under an emulator
	}
	return child.ProcessState
}

func TestKill(t *testing.T) {
	if path := os.Getenv(victim); path != "" {
		_ = Write(path, func(f *os.File) error {
			self, _ := os.FindProcess(os.Getpid())
			err := errors.Join(text("half")(f), self.Kill())
			time.Sleep(time.Minute)
			return err
		})
		return
	}
	path := oldFile(t)
	if inChild(t, path).Success() {
		t.Error("the writer lived")
	}
	expect(t, path, "old", 2)
}

func TestRefusesOtherFiles(t *testing.T) {
	dir := t.TempDir()
	for _, path := range []string{dir, filepath.Join(dir, "no", "file")} {
		if err := Write(path, func(*os.File) error { t.Error("it began to write", path); return nil }); err == nil {
			t.Errorf("%s gave no error", path)
		}
	}
}
