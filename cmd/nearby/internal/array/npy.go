package array

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/nearby-go/nearby/internal/huge"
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
	switch raw, err := readAll(io.LimitReader(r, want+1), min(size, want)); {
	case err != nil:
		return nil, err
	case int64(len(raw)) < want:
		return nil, fmt.Errorf("the file is cut short: it declares %d × %d numbers", rows, dim)
	case int64(len(raw)) > want:
		return nil, errors.New("more data follows the array; save one array a file")
	default:
		return h.matrix(raw, int(rows), int(dim))
	}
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

func (h header) matrix(raw []byte, rows, dim int) (*Matrix, error) {
	m := dtypes[h.dtype](raw, h.order)
	if m.Len, m.Dim, m.OneAxis = rows, dim, len(h.shape) == 1; h.fortran {
		m.Float32, m.Float64 = transpose(m.Float32, rows), transpose(m.Float64, rows)
	}
	if h.dtype == "i8" || h.dtype == "u8" {
		if i := slices.IndexFunc(m.Float64, func(x float64) bool { return math.Abs(x) >= 1<<53 }); i >= 0 {
			return nil, fmt.Errorf("vector %d: an integer is too large to measure exactly; the limit is 2^53 - 1", i/dim)
		}
	}
	return m, nil
}

// dtypes decodes NumPy's types. A name is a kind of number and its size in bytes.
var dtypes = map[string]func([]byte, binary.ByteOrder) *Matrix{
	"f2": halves, "f4": narrow[float32], "f8": wide[float64], "b1": narrow[uint8],
	"u1": narrow[uint8], "u2": narrow[uint16], "u4": wide[uint32], "u8": wide[uint64],
	"i1": narrow[int8], "i2": narrow[int16], "i4": wide[int32], "i8": wide[int64],
}

func narrow[E number](raw []byte, order binary.ByteOrder) *Matrix {
	return &Matrix{Float32: convert[float32](decode[E](raw, order))}
}

func wide[E number](raw []byte, order binary.ByteOrder) *Matrix {
	return &Matrix{Float64: convert[float64](decode[E](raw, order))}
}

// halves decodes IEEE 754 binary16.
func halves(raw []byte, order binary.ByteOrder) *Matrix {
	values := huge.Make[float32](len(raw) / 2)
	for i, h := range decode[uint16](raw, order) {
		bits := uint32(h>>15)<<31 | uint32(h&0x7fff)<<13
		if h&0x7c00 == 0x7c00 { // infinite, or not a number
			bits |= 0x7f800000
		}
		values[i] = math.Float32frombits(bits) * 0x1p112 // the exponents' biases are 127 and 15
	}
	return &Matrix{Float32: values}
}

// transpose turns columns of a length into rows.
func transpose[F any](values []F, rows int) []F {
	turned, dim := slices.Clone(values), len(values)/max(rows, 1)
	for i, v := range values {
		turned[i%rows*dim+i/rows] = v
	}
	return turned
}
