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
	m := &Matrix{Len: int(rows), Dim: int(dim), OneAxis: len(h.shape) == 1}
	switch err := m.fill(stream{r, size, h.order}, h.dtype, rows*dim); {
	case errors.Is(err, io.ErrUnexpectedEOF):
		return nil, fmt.Errorf("the file is cut short: it declares %d × %d numbers", rows, dim)
	case err != nil:
		return nil, err
	}
	// Reading to the end also makes a decompressor verify its checksum.
	if _, err := io.ReadFull(r, make([]byte, 1)); err == nil {
		return nil, errors.New("more data follows the array; save one array a file")
	} else if !errors.Is(err, io.EOF) {
		return nil, err
	}
	if h.fortran {
		m.Float32, m.Float64 = transpose(m.Float32, m.Len), transpose(m.Float64, m.Len)
	}
	return m, nil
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

func (m *Matrix) fill(s stream, dtype string, n int64) (err error) {
	switch dtype {
	case "f2":
		var halves []uint16
		halves, err = read(halves, s, n)
		m.Float32 = make([]float32, len(halves))
		for i, h := range halves {
			m.Float32[i] = half(h)
		}
	case "f4":
		m.Float32, err = read[float32](nil, s, n)
	case "f8":
		m.Float64, err = read[float64](nil, s, n)
	case "u1", "b1":
		m.Float32, err = integers[float32, uint8](s, n)
	case "i1":
		m.Float32, err = integers[float32, int8](s, n)
	case "u2":
		m.Float32, err = integers[float32, uint16](s, n)
	case "i2":
		m.Float32, err = integers[float32, int16](s, n)
	case "u4":
		m.Float64, err = integers[float64, uint32](s, n)
	case "i4":
		m.Float64, err = integers[float64, int32](s, n)
	case "u8":
		m.Float64, err = integers[float64, uint64](s, n)
	case "i8":
		m.Float64, err = integers[float64, int64](s, n)
	case "O":
		err = errors.New("the array holds Python objects, as rows of unequal length do; save an array of numbers")
	case "":
		err = errors.New("the array holds records with named fields; save an array of numbers")
	default:
		err = fmt.Errorf("the array's type %q is not one of the integers or floats of up to 64 bits", dtype)
	}
	return err
}

func integers[F float32 | float64, E number](s stream, n int64) ([]F, error) {
	values, err := read[E](nil, s, n)
	for _, v := range values {
		if math.Abs(float64(v)) >= 1<<53 {
			return nil, fmt.Errorf("the integer %v is too large to measure exactly; the limit is 2^53 - 1", v)
		}
	}
	return convert[F](values), err
}

// half decodes an IEEE 754 binary16.
func half(h uint16) float32 {
	sign, rest := uint32(h>>15)<<31, uint32(h&0x7fff)<<13
	if h&0x7c00 == 0x7c00 {
		return math.Float32frombits(sign | 0x7f800000 | rest)
	}
	return math.Float32frombits(sign|rest) * 0x1p112 // the exponents' biases are 127 and 15
}

// transpose turns columns of a length into rows.
func transpose[F any](values []F, rows int) []F {
	if len(values) == 0 {
		return values
	}
	turned, dim := make([]F, len(values)), len(values)/rows
	for i, v := range values {
		turned[i%rows*dim+i/rows] = v
	}
	return turned
}
