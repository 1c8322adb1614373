package table

import (
	"strconv"
	"unsafe"
)

// A packed cell is its text, and then a byte that UTF-8 never has: 0xff less its kind.
const firstEnd = 0xff - byte(JSON)

// Pack appends a cell, whose text must be UTF-8, to packed cells.
func Pack(packed []byte, c Cell) []byte {
	return append(append(packed, c.Text...), 0xff-byte(c.Kind))
}

// Unpack returns the first of some packed cells, and the rest. The cell shares
// their memory. If there is none, it is null.
func Unpack(packed []byte) (Cell, []byte) {
	for i, b := range packed {
		if b >= firstEnd {
			return Cell{unsafe.String(&packed[0], i), Kind(0xff - b)}, packed[i+1:]
		}
	}
	return Cell{Kind: Null}, nil
}

// AppendFloat appends a number with the digits that it takes to read it back as a float of so many bits.
func AppendFloat(dst []byte, x float64, bits int) []byte {
	switch size := max(x, -x); {
	case size < 1e15 && x == float64(int64(x)) && (bits == 64 || size < 1<<24):
		return strconv.AppendInt(dst, int64(x), 10)
	case size < 1e-4 || size >= 1e15:
		return strconv.AppendFloat(dst, x, 'e', -1, bits)
	}
	return strconv.AppendFloat(dst, x, 'f', -1, bits)
}
