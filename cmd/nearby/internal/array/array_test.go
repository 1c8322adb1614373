package array_test

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/nearby-go/nearby/cmd/nearby/internal/array"
)

func pack(order binary.ByteOrder, values ...any) (packed []byte) {
	for _, v := range values {
		packed, _ = binary.Append(packed, order, v)
	}
	return packed
}

func npy(descr, fortran, shape string, values any) []byte {
	header := fmt.Sprintf("{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n", descr, fortran, shape)
	file := pack(binary.LittleEndian, []byte(array.Magic+"\x01\x00"), uint16(len(header)), []byte(header))
	if strings.Contains(descr, ">") {
		return append(file, pack(binary.BigEndian, values)...)
	}
	return append(file, pack(binary.LittleEndian, values)...)
}

func fvecs(values ...any) []byte { return pack(binary.LittleEndian, values...) }

func read(file []byte, size int) (*array.Matrix, error) {
	if bytes.HasPrefix(file, []byte(array.Magic)) {
		return array.ReadNPY(bytes.NewReader(file), int64(size))
	}
	return array.ReadFvecs(bytes.NewReader(file), int64(size))
}

func rows[F float32 | float64](t *testing.T, m *array.Matrix) [][]F {
	rows, err := array.Rows[F](m)
	if err != nil {
		t.Fatal(err)
	}
	return rows
}

const terse = `{"shape":(1L,2L),"fortran_order":False,"descr":"|u1"}`

var good = map[string]struct {
	file []byte
	want [][]float64
}{
	"float32":    {npy("'<f4'", "False", "(2, 2)", []float32{1, -2, 3, .5}), [][]float64{{1, -2}, {3, .5}}},
	"big-endian": {npy("'>f8'", "False", "(1, 2)", []float64{.1, 1e300}), [][]float64{{.1, 1e300}}},
	"columns":    {npy("'>i2'", "True", "(2, 3)", []int16{1, 2, 3, 4, 5, -6}), [][]float64{{1, 3, 5}, {2, 4, -6}}},
	"one axis":   {npy("'<i4'", "False", "(2,)", []int32{1<<24 + 1, -1}), [][]float64{{1<<24 + 1}, {-1}}},
	"booleans":   {npy("'|b1'", "False", "(1, 2)", []bool{true, false}), [][]float64{{1, 0}}},
	"no rows":    {npy("'<f4'", "True", "(0, 3)", []float32{}), [][]float64{}},
	"float16": {
		npy("'<f2'", "False", "(1, 5)", []uint16{0x3c00, 0xc100, 0x0001, 0x7bff, 0xfc00}),
		[][]float64{{1, -2.5, 0x1p-24, 65504, math.Inf(-1)}},
	},
	"version 3": {
		pack(binary.LittleEndian, []byte(array.Magic+"\x03\x00"), uint32(len(terse)), []byte(terse), []byte{7, 255}),
		[][]float64{{7, 255}},
	},
	"fvecs": {fvecs(int32(2), []float32{1, 2}, int32(2), []float32{3, 4}), [][]float64{{1, 2}, {3, 4}}},
}

func TestRead(t *testing.T) {
	for name, c := range good {
		for _, size := range []int{0, len(c.file)} {
			m, err := read(c.file, size)
			if err != nil {
				t.Fatalf("%s: %v", name, err)
			}
			if diff := cmp.Diff(c.want, rows[float64](t, m)); diff != "" {
				t.Errorf("%s: %s", name, diff)
			}
		}
	}
}

func TestLongStreamOfUnknownSize(t *testing.T) {
	values := make([]float32, 100_000)
	for i := range values {
		values[i] = float32(i)
	}
	m, err := read(npy("'>f4'", "False", "(25000, 4)", values), 0)
	if err != nil || !slices.Equal(m.Values.(array.Slice[float32]), values) {
		t.Errorf("the values differ, or %v", err)
	}
}

func TestRefuseWithoutAllocating(t *testing.T) {
	one := []float32{1}
	for want, file := range map[string][]byte{
		"cut short":               npy("'<f4'", "False", "(200000, 1000)", one),
		"limit is 2147483647":     npy("'<f4'", "False", "(9000000000, 1)", one),
		"vectors of 0 numbers":    npy("'<f4'", "False", "(1000000000, 0)", one),
		"3 axes, (1, 1, 1)":       npy("'<f4'", "False", "(1, 1, 1)", one),
		"0 axes":                  npy("'<f4'", "False", "()", one),
		"more data follows":       npy("'<f4'", "False", "(1, 1)", []float32{1, 2}),
		"Python objects":          npy("'|O'", "False", "(1,)", one),
		"named fields":            npy("[('x', '<f4')]", "False", "(1,)", one),
		`type "c8"`:               npy("'<c8'", "False", "(1,)", one),
		"vector 0: an integer":    npy("'<i8'", "False", "(1,)", []int64{1<<53 + 1}),
		"header is damaged":       []byte(array.Magic + "\x02\x00\xff\xff\xff\x7f"),
		"vector 1: it has 3":      fvecs(int32(1), one, int32(3), one),
		"vector 1: the file is":   fvecs(int32(1), one, int32(1)),
		"vectors of 2147483647 n": fvecs(int32(math.MaxInt32)),
	} {
		var before, after runtime.MemStats
		runtime.ReadMemStats(&before)
		m, err := read(file, len(file))
		if err == nil {
			_, err = array.Flat[float64](m)
		}
		runtime.ReadMemStats(&after)
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
		if n := after.TotalAlloc - before.TotalAlloc; n > 1<<20 {
			t.Errorf("%s: allocated %d bytes", want, n)
		}
	}
}

func TestFilesThatNumPyWrote(t *testing.T) {
	paths, _ := filepath.Glob("../../../../../shared/data/npy/data_*_2x3_*.npy")
	if len(paths) == 0 {
		t.Skip("the files are absent")
	}
	for _, path := range paths {
		file, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		want := [][]float32{{0, 1, 2}, {3, 4, 5}}
		if strings.HasSuffix(path, "forder.npy") {
			want = [][]float32{{0, 2, 4}, {1, 3, 5}}
		}
		if m, err := read(file, len(file)); err != nil || !cmp.Equal(rows[float32](t, m), want) {
			t.Errorf("%s: got %v, %v", path, m, err)
		}
	}
}

func FuzzRead(f *testing.F) {
	for _, c := range good {
		f.Add(c.file)
	}
	f.Fuzz(func(t *testing.T, file []byte) {
		m, err := read(file, len(file))
		if err != nil {
			return
		}
		numbers, _ := array.Flat[float32](m)
		if n := len(numbers); n != m.Len*m.Dim || n > len(file) || len(rows[float32](t, m)) != m.Len {
			t.Errorf("%d bytes gave %d × %d vectors of %d values", len(file), m.Len, m.Dim, n)
		}
	})
}
