package vector

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/hashes"
	"github.com/nearby-go/nearby/metric"
)

// Hamming64 counts the bits in which two 64-bit hashes differ.
type Hamming64 struct{}

// Distance returns the number of differing bits.
func (Hamming64) Distance(a, b uint64) float64 { return float64(bits.OnesCount64(a ^ b)) }

// Traits states the metric's promises; see [metric.Traits].
func (m Hamming64) Traits() metric.Traits[uint64] {
	return metric.Traits[uint64]{Owner: m, Name: "bits64", Integer: true, Proven: true, Pack: packHashes64, Builder: hashes.Builder{}}
}

func packHashes64(items []uint64) (metric.Store[uint64], error) {
	store := hashes.NewStore(len(items), 8)
	for i, hash := range items {
		binary.LittleEndian.PutUint64(store.Hash(i), hash)
	}
	item := func(i int) uint64 { return binary.LittleEndian.Uint64(store.Hash(i)) }
	probe := func() (bnb.Probe, func(uint64) error) {
		p := store.Probe()
		return p, func(query uint64) error {
			p.Aim(binary.LittleEndian.AppendUint64(make([]byte, 0, 8), query))
			return nil
		}
	}
	return metric.Store[uint64]{Item: item, Probe: probe, Data: store}, nil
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
	return metric.Traits[[]byte]{Owner: m, Name: "bits", Integer: true, Proven: true, Pack: packHashes, Builder: hashes.Builder{}}
}

func packHashes(items [][]byte) (metric.Store[[]byte], error) {
	n, size := len(items), 0
	if n > 0 {
		size = len(items[0])
	}
	check := func(hash []byte) error {
		if n > 0 && len(hash) != size {
			return fmt.Errorf("the hash has %d bytes, but the others have %d", len(hash), size)
		}
		return nil
	}
	for i, hash := range items {
		if err := check(hash); err != nil {
			return metric.Store[[]byte]{}, &bnb.ItemError{Items: []int{i}, Err: err}
		}
	}
	store := hashes.NewStore(n, size)
	for i, hash := range items {
		copy(store.Hash(i), hash)
	}
	probe := func() (bnb.Probe, func([]byte) error) {
		p := store.Probe()
		return p, func(query []byte) error { p.Aim(query); return check(query) }
	}
	return metric.Store[[]byte]{Item: store.Hash, Probe: probe, Data: store}, nil
}
