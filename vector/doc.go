// Package vector has metrics for vectors of numbers, places on Earth and bit hashes.
//
// The vectors of one index have the same length, from 1 to [MaxDim], and finite
// coordinates. The index copies them. Distances are computed in float64 and are
// the same on every path through the library. A direct call of Distance panics
// on vectors of unequal lengths.
//
// Under nearby.New, vectors get a k-d tree or a DDS scan, whichever suits the data.
package vector

// MaxDim is the most coordinates that an indexed vector may have.
const MaxDim = 1 << 20

// An Element is the type of a vector's coordinates.
type Element interface {
	~float32 | ~float64 | ~uint8
}
