package kernel

import (
	"unsafe"

	"github.com/x448/float16"
)

// An Element is a coordinate of a stored vector.
type Element interface {
	~float32 | ~float64 | ~uint8 | ~int8 | float16.Float16
}

// The kinds of element that are not just their size in bytes. The generator knows them.
const halfKind, int8Kind = 2, 3

func kindOf[F Element]() int {
	var zero F
	if unsafe.Sizeof(zero) == 1 && zero-1 < 0 {
		return int8Kind
	}
	return int(unsafe.Sizeof(zero))
}

// Value returns an element's number. A conversion would give a half's bits.
func Value[F Element](x F) float64 {
	if unsafe.Sizeof(x) == halfKind {
		return halfValue(float16.Float16(x))
	}
	return float64(x)
}

// halfValue is a call of its own, so that [Value] is small enough to inline.
//
//go:noinline
func halfValue(x float16.Float16) float64 { return float64(x.Float32()) }

// Widen writes the values of some elements to dst. It panics if that is shorter.
func Widen[F Element](dst []float64, v []F) {
	dst = dst[:len(v):len(dst)]
	whole := len(v) &^ (foldLanes - 1)
	switch {
	case whole == 0 || active == portable:
		whole = 0
	case active == neon:
		widenNEON(&dst[0], (*byte)(unsafe.Pointer(&v[0])), whole, kindOf[F]())
	default:
		widenAVX2(&dst[0], (*byte)(unsafe.Pointer(&v[0])), whole, kindOf[F]())
	}
	for i := whole; i < len(v); i++ {
		dst[i] = Value(v[i])
	}
}
