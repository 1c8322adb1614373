package array

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"strconv"
	"strings"

	"github.com/nearby-go/nearby/cmd/nearby/internal/budget"
)

// Magic starts every .npy file.
const Magic = "\x93NUMPY"

// maxHeader is the longest header of version 1, which suffices for any array of numbers.
const maxHeader = math.MaxUint16

// ReadNPY reads an array of real numbers with one or two axes, of any type,
// byte order and layout. Size is the file's length in bytes, or 0 if that is unknown.
func ReadNPY(r io.Reader, size int64) (*Matrix, error) {
	h, err := readHeader(r)
	if err != nil {
		return nil, err
	}
	rows, dim := h.shape[0], int64(1)
	if len(h.shape) == 2 {
		dim = h.shape[1]
	}
	if err := checkShape(rows, dim); err != nil {
		return nil, err
	}
	// Reading to the end also makes a decompressor verify its checksum.
	want := rows * dim * int64(h.dtype[1]-'0')
	raw, err := budget.ReadAll(io.LimitReader(r, want+1), min(size, want))
	switch {
	case err != nil:
		return nil, err
	case int64(len(raw)) < want:
		return nil, fmt.Errorf("the file is cut short: it declares %d × %d numbers", rows, dim)
	case int64(len(raw)) > want:
		return nil, errors.New("more data follows the array; save one array a file")
	}
	return h.matrix(raw, int(rows), int(dim)), nil
}

type header struct {
	dtype   string // such as "f4"
	order   binary.ByteOrder
	fortran bool
	shape   []int64
}

// The header is a Python dictionary literal with these keys, in any order. Package
// npyio panics on another order or spacing and on a short header, and lacks version 3.
var (
	descrKey = regexp.MustCompile(`['"]descr['"]\s*:\s*(?:['"]([<>|=]?)([^'"]*)['"]|\[)`)
	orderKey = regexp.MustCompile(`['"]fortran_order['"]\s*:\s*(True|False)`)
	shapeKey = regexp.MustCompile(`['"]shape['"]\s*:\s*\(([\d\s,L]*)\)`)
)

func readHeader(r io.Reader) (h header, err error) {
	start := make([]byte, len(Magic)+2)
	if _, err := io.ReadFull(r, start); err != nil || string(start[:len(Magic)]) != Magic {
		return h, errors.New("it does not start as a .npy file does")
	}
	length := make([]byte, 4)
	switch version := start[len(Magic)]; version {
	case 1:
		_, err = io.ReadFull(r, length[:2])
	case 2, 3:
		_, err = io.ReadFull(r, length)
	default:
		return h, fmt.Errorf("version %d of the .npy format is unknown", version)
	}
	damaged := errors.New("the .npy header is damaged")
	n := binary.LittleEndian.Uint32(length)
	if err != nil || n > maxHeader {
		return h, damaged
	}
	text := make([]byte, n)
	_, err = io.ReadFull(r, text)
	descr, order, shape := descrKey.FindSubmatch(text), orderKey.FindSubmatch(text), shapeKey.FindSubmatch(text)
	if err != nil || descr == nil || order == nil || shape == nil {
		return h, damaged
	}
	h = header{dtype: string(descr[2]), order: binary.LittleEndian, fortran: string(order[1]) == "True"}
	switch {
	case h.dtype == "O":
		return h, errors.New("the array holds Python objects, as rows of unequal length do; save an array of numbers")
	case h.dtype == "":
		return h, errors.New("the array holds records with named fields; save an array of numbers")
	case dtypes[h.dtype] == nil:
		return h, fmt.Errorf("the array's type %q is not one of the integers or floats of up to 64 bits", h.dtype)
	}
	if string(descr[1]) == ">" {
		h.order = binary.BigEndian
	}
	for axis := range strings.FieldsSeq(strings.ReplaceAll(string(shape[1]), ",", " ")) {
		n, err := strconv.ParseInt(strings.TrimSuffix(axis, "L"), 10, 64) // Python 2 wrote 3L
		if err != nil {
			return h, damaged
		}
		h.shape = append(h.shape, n)
	}
	if len(h.shape) < 1 || len(h.shape) > 2 {
		return h, fmt.Errorf("the array has %d axes, (%s), but needs two, with a vector in each row; reshape it",
			len(h.shape), strings.Join(strings.Fields(string(shape[1])), " "))
	}
	return h, nil
}

func (h header) matrix(raw []byte, rows, dim int) *Matrix {
	m := &Matrix{Len: rows, Dim: dim, Values: dtypes[h.dtype](raw, h.order), OneAxis: len(h.shape) == 1}
	if h.fortran {
		m.Values = m.Values.transposed(rows)
	}
	return m
}

// dtypes decodes NumPy's types. A name is a kind of number and its size in bytes.
var dtypes = map[string]func([]byte, binary.ByteOrder) Values{
	"f2": halves, "f4": values[float32], "f8": values[float64], "b1": values[uint8],
	"u1": values[uint8], "u2": values[uint16], "u4": values[uint32], "u8": values[uint64],
	"i1": values[int8], "i2": values[int16], "i4": values[int32], "i8": values[int64],
}

func values[E Number](raw []byte, order binary.ByteOrder) Values { return decode[E](raw, order) }

func halves(raw []byte, order binary.ByteOrder) Values { return Halves{decode[uint16](raw, order)} }
