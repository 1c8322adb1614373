package identity

import (
	"bytes"
	"hash/maphash"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
)

const (
	// MinItems is the size below which no crowd of copies is large enough to matter.
	MinItems = 256
	// minCopies is how many others the average item must equal. With fewer, a search
	// spends less on the copies than it would on looking up their slots.
	minCopies = 3
	// sampling times √n items are drawn. Among them, about 8 pairs are equal for
	// each copy that the average item has.
	sampling = 4
)

var seed = maphash.MakeSeed()

// Number gives each of n items, at least [MinItems], the number of its identity, counting in order of first
// appearance. It returns nil, having read only a sample, if the items repeat too little to matter.
func Number(n int, identity func(dst []byte, item int) []byte) []int32 {
	if !crowded(n, identity) {
		return nil
	}
	type entry struct {
		tag   uint32 // the upper half of the hash
		after int32  // the first item with this identity, plus 1
	}
	table := make([]entry, 1<<bits.Len(uint(n+n/2)))
	mask := uint64(len(table) - 1)
	numbers := make([]int32, n)
	var distinct int32
	var own, other []byte
	for item := range n {
		own = identity(own[:0], item)
		hash := maphash.Bytes(seed, own)
		for place := hash; ; place++ {
			e := &table[place&mask]
			if e.after == 0 {
				*e = entry{uint32(hash >> 32), int32(item) + 1}
				numbers[item] = distinct
				distinct++
				break
			}
			if e.tag != uint32(hash>>32) {
				continue
			}
			other = identity(other[:0], int(e.after-1))
			if bytes.Equal(own, other) {
				numbers[item] = numbers[e.after-1]
				break
			}
		}
	}
	return numbers
}

// crowded counts the equal pairs in a sample.
func crowded(n int, identity func(dst []byte, item int) []byte) bool {
	random := rand.New(rand.NewPCG(1, uint64(n)))
	sample := make([]uint64, int(sampling*math.Sqrt(float64(n))))
	for i := range sample {
		sample[i] = random.Uint64N(uint64(n))
	}
	slices.Sort(sample)
	sample = slices.Compact(sample)
	var buffer []byte
	for i, item := range sample {
		buffer = identity(buffer[:0], int(item))
		sample[i] = maphash.Bytes(seed, buffer)
	}
	slices.Sort(sample)
	equal, run := 0.0, 0.0
	for i := 1; i < len(sample); i++ {
		run++
		if sample[i] != sample[i-1] {
			run = 0
		}
		equal += run
	}
	pairs := float64(len(sample)) * float64(len(sample)-1) / 2
	return equal/pairs*float64(n) >= minCopies
}
