package section

import (
	"bytes"
	"errors"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"testing/iotest"
)

func noise(n int) []byte {
	data := make([]byte, n)
	_, _ = rand.NewChaCha8([32]byte{byte(n)}).Read(data)
	return data
}

func write(sections ...[]byte) []byte {
	var file bytes.Buffer
	w := NewWriter(&file)
	for _, s := range sections {
		w.Bytes(s)
	}
	_ = w.Flush()
	return file.Bytes()
}

func readers(file []byte) []*Reader {
	inPlace, _ := NewReader(bytes.NewReader(file))
	inPlace.memory = file
	streaming, _ := NewReader(iotest.HalfReader(bytes.NewReader(file)))
	return []*Reader{inPlace, streaming}
}

func read(r *Reader, n int) (sections [][]byte, err error) {
	for range n {
		data, err := r.Bytes()
		if err != nil {
			return nil, err
		}
		sections = append(sections, data)
	}
	return sections, nil
}

func TestRoundTrip(t *testing.T) {
	want := [][]byte{{}, noise(1), noise(blockSize - 1), noise(blockSize), noise(blockSize + 1), {}, noise(300 * blockSize)}
	for _, r := range readers(write(want...)) {
		if got, err := read(r, len(want)); !slices.EqualFunc(got, want, bytes.Equal) {
			t.Errorf("the sections differ; %v", err)
		}
	}
}

func TestGuessedLength(t *testing.T) {
	f, err := os.Create(filepath.Join(t.TempDir(), "file"))
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	data := noise(3 * bufferSize)
	w := NewWriter(f)
	offset := w.Pieces(0, slices.Chunk(data, 1000))
	w.Bytes(nil)
	err = w.Flush()
	got, _ := os.ReadFile(f.Name())
	if err != nil || !bytes.Equal(got, write(data, nil)) || offset%alignment != 0 || !bytes.HasPrefix(got[offset:], data) {
		t.Errorf("the file differs from one whose length was known; %v", err)
	}
}

func TestOnlyTouchedBlocksAreChecked(t *testing.T) {
	file := write(noise(40 * blockSize))
	file[alignment+33*blockSize] ^= 1
	s, err := readers(file)[0].Next()
	if err != nil {
		t.Fatal(err)
	}
	if err := errors.Join(s.check(0, 33*blockSize), s.check(34*blockSize, 40*blockSize)); err != nil {
		t.Error(err)
	}
	for range 2 {
		if err := s.check(33*blockSize-1, 33*blockSize+1); !errors.Is(err, ErrDamaged) {
			t.Errorf("the damaged block gave %v", err)
		}
	}
}

// A file that is overwritten in place, and only in part, has sections of two.
func TestSplicedFiles(t *testing.T) {
	a, b := write([]byte("a1"), []byte("a2")), write([]byte("b1"), []byte("b2"))
	cut := len(write([]byte("a1")))
	for _, r := range readers(slices.Concat(a[:cut], b[cut:])) {
		if got, err := read(r, 2); !errors.Is(err, ErrDamaged) {
			t.Errorf("got %q, %v", got, err)
		}
	}
}

func TestLengthIsNotTrusted(t *testing.T) {
	for bit := 21; bit < 64; bit++ {
		file := write(noise(1 << 20))
		file[len(preamble)+bit/8] ^= 1 << (bit % 8)
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		_, err := readers(file)[1].Next()
		runtime.ReadMemStats(&after)
		if spent := after.TotalAlloc - before.TotalAlloc; !errors.Is(err, ErrDamaged) || spent > 20<<20 {
			t.Errorf("with bit %d of the length set, got %v after allocating %d bytes", bit, err, spent)
		}
	}
}

func TestReadErrorIsNotDamage(t *testing.T) {
	file := write(noise(100))
	for n := range file {
		r, err := NewReader(io.MultiReader(bytes.NewReader(file[:n]), iotest.ErrReader(io.ErrClosedPipe)))
		if err == nil {
			_, err = r.Next()
		}
		if !errors.Is(err, io.ErrClosedPipe) {
			t.Errorf("after %d bytes, got %v", n, err)
		}
	}
}
