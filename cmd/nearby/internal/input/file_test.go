package input

import (
	"io"
	"os"
	"path/filepath"
	"testing"
)

// A file that grows stands in for a terminal, which also has more to read after its end.
func TestOneEndOfInputIsEnough(t *testing.T) {
	file, err := os.Create(filepath.Join(t.TempDir(), "typed"))
	if err != nil {
		t.Fatal(err)
	}
	defer file.Close()
	m := &meter{file: file}
	for range 2 {
		if got, err := io.ReadAll(m); len(got) > 0 || err != nil {
			t.Errorf("got %q, %v", got, err)
		}
		if _, err := file.WriteAt([]byte("more"), 0); err != nil {
			t.Fatal(err)
		}
	}
}
