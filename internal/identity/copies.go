package identity

import (
	"bytes"
	"hash/maphash"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"

	"github.com/nearby-go/nearby/internal/parallel"
)

const (
	// minItems is the size below which no crowd of copies is large enough to matter.
	minItems = 256
	// minCopies is how many others the average item must equal. With fewer, a search
	// spends less on the copies than it would on looking up their slots.
	minCopies = 3
	// sampling times √n items are drawn. Among them, about 8 pairs are equal for
	// each copy that the average item has.
	sampling = 4
)

var seed = maphash.MakeSeed()

// chunkSize is how many items one task reads.
const chunkSize = 1 << 14

// Number gives each of n items the number of its identity, counting in order of first appearance.
// It returns nil, having read only a sample, if the items repeat too little to matter.
// Each goroutine gets its own function from identities.
func Number(n int, identities func() Func[int]) []int32 {
	if n < minItems || !crowded(n, identities()) {
		return nil
	}
	hashes := make([]uint64, n)
	parallel.Chunks(n, chunkSize, func(from, to int) {
		identity := identities()
		var buffer []byte
		for item := from; item < to; item++ {
			buffer = identity(buffer[:0], item)
			hashes[item] = maphash.Bytes(seed, buffer)
		}
	})
	firsts := firstsByHash(hashes)
	// Two identities with one hash are all but impossible. The later would only stay uncollapsed.
	parallel.Chunks(n, chunkSize, func(from, to int) {
		identity := identities()
		var own, other []byte
		for item := from; item < to; item++ {
			if first := int(firsts[item]); first != item {
				own, other = identity(own[:0], item), identity(other[:0], first)
				if !bytes.Equal(own, other) {
					firsts[item] = int32(item)
				}
			}
		}
	})
	numbers := firsts // each is read before it is replaced
	var distinct int32
	for item, first := range firsts {
		if int(first) == item {
			numbers[item] = distinct
			distinct++
		} else {
			numbers[item] = numbers[first]
		}
	}
	return numbers
}

// firstsByHash returns, for each item, the first with the same hash.
func firstsByHash(hashes []uint64) []int32 {
	// An entry is 0, or the upper half of a hash and then its first item plus 1.
	const lower = math.MaxUint32
	table := make([]uint64, 1<<bits.Len(uint(len(hashes)+len(hashes)/2)))
	mask := uint64(len(table) - 1)
	firsts := make([]int32, len(hashes))
	for item, hash := range hashes {
		place := hash & mask
		for table[place] != 0 && (table[place]^hash > lower || hashes[table[place]&lower-1] != hash) {
			place = (place + 1) & mask
		}
		if table[place] == 0 {
			table[place] = hash&^lower | uint64(item+1)
		}
		firsts[item] = int32(table[place]&lower - 1)
	}
	return firsts
}

// crowded counts the equal pairs in a sample.
func crowded(n int, identity Func[int]) bool {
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
