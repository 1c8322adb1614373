package kernel

import (
	"math"
	"slices"
)

// Select puts the n-th of some distinct keys in its place, with all lesser keys before it.
func Select(keys []uint64, n int) {
	const (
		fewKeys   = 4  // are sorted faster
		maxRounds = 64 // then the pivots are bad, and a sort bounds the time
	)
	for round := 0; len(keys) > fewKeys && round < maxRounds; round++ {
		a, b, c := keys[len(keys)/4], keys[len(keys)/2], keys[len(keys)/4*3+1]
		median := max(min(a, b), min(max(a, b), c))
		less := 0
		for i, key := range keys { // without a branch to mispredict
			keys[i], keys[less] = keys[less], key
			step := 0
			if key < median {
				step = 1
			}
			less += step
		}
		if n < less {
			keys = keys[:less]
		} else {
			keys = keys[less:]
			n -= less
		}
	}
	slices.Sort(keys)
}

// Rekey replaces the high half of a key, so that it orders as the float32 with these bits does.
func Rekey(key uint64, bits uint32) uint64 {
	return uint64(bits^(uint32(int32(bits)>>31)|1<<31))<<32 | key&math.MaxUint32
}
