package vector

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/nearby-go/nearby/internal/hashes"
	"github.com/nearby-go/nearby/metric"
)

// Hamming64 counts the bits in which two 64-bit hashes differ.
type Hamming64 struct{}

// Distance returns the number of differing bits.
func (Hamming64) Distance(a, b uint64) float64 { return float64(bits.OnesCount64(a ^ b)) }

// Traits states the metric's promises; see [metric.Traits].
func (m Hamming64) Traits() metric.Traits[uint64] {
	return metric.Traits[uint64]{Owner: m, Name: "bits64", Integer: true, Proven: true, Pack: hashes.Pack64, Builder: hashes.Builder{}}
}

// Hamming counts the bits in which two hashes of the same length differ.
// An index copies the hashes.
type Hamming struct{}

// Distance returns the number of differing bits. It panics if the lengths differ.
func (Hamming) Distance(a, b []byte) float64 {
	if len(a) != len(b) {
		panic(fmt.Sprintf("vector: Hamming distance between hashes of %d and %d bytes", len(a), len(b)))
	}
	d := 0
	for ; len(a) >= 8; a, b = a[8:], b[8:] {
		d += bits.OnesCount64(binary.LittleEndian.Uint64(a) ^ binary.LittleEndian.Uint64(b))
	}
	for i := range a {
		d += bits.OnesCount8(a[i] ^ b[i])
	}
	return float64(d)
}

// Traits states the metric's promises; see [metric.Traits].
func (m Hamming) Traits() metric.Traits[[]byte] {
	return metric.Traits[[]byte]{Owner: m, Name: "bits", Integer: true, Proven: true, Pack: hashes.Pack, Builder: hashes.Builder{}}
}
