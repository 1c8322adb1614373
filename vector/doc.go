// Package vector has metrics for vectors of numbers, places on Earth and bit hashes.
//
// The vectors of one index have the same length, from 1 to [MaxDim], and finite
// coordinates. The index copies them. Distances are computed in float64 and are
// the same on every path through the library. A direct call of Distance panics
// on vectors of unequal lengths.
//
// Under nearby.New, vectors get a k-d tree or a DDS scan, whichever suits the data.
package vector

import "github.com/x448/float16"

// MaxDim is the most coordinates that an indexed vector may have.
const MaxDim = 1 << 20

// An Element is the type of a vector's coordinates. An index keeps them in that type.
type Element interface {
	~float32 | ~float64 | ~uint8 | ~int8 | Float16
}

// A Float16 is an IEEE 754 number of half precision, as its bits. Make one with
// float16.Fromfloat32 or float16.Frombits, and read it with its method Float32.
type Float16 = float16.Float16
