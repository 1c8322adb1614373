package hashes

import (
	"cmp"
	"math"
	"math/bits"
	"slices"
)

const (
	fewHashes  = 8192 // fewer are scanned in about the time of a table lookup
	maxGroups  = 4    // each group costs about four words an item
	bucketBits = 4    // keys are this much shorter than log₂ n: a bucket's items cost far less than finding it
	sampleSize = 4096
)

// A shape says how the tables divide a hash. Some of its bits are rearranged
// into groups of 64, and each group begins with the keys of its tables.
type shape struct {
	Groups, Tables, KeyBits int32 // tables in a group, bits in a key
}

// chooseKeys returns a shape for the store, and the bit of a hash that goes to
// each place in the groups.
//
// Read bits as ±1. Two hashes share a key of b bits with the chance 2⁻ᵇ·Σ E[ΠS]²,
// summed over the subsets S of the key. So take the bits with the least bias,
// and keep the strongly correlated pairs apart.
func chooseKeys(st *store) (shape, []int32) {
	sample := sampleBits(st)
	ranked, bias, useful := make([]int32, len(sample)), make([]float64, len(sample)), 0
	for bit := range sample {
		ranked[bit], bias[bit] = int32(bit), sample[bit].correlation(new(column))
		if bias[bit] < 0.8 {
			useful++
		}
	}
	slices.SortStableFunc(ranked, func(a, b int32) int { return cmp.Compare(bias[a], bias[b]) })

	ideal := math.Log2(float64(st.n)) - bucketBits
	if float64(useful) < ideal/2 {
		return shape{}, nil
	}
	groups := min((useful+63)/64, maxGroups)
	width := min(useful/groups, 64)
	tables := max(int(math.Round(float64(width)/ideal)), 1)
	keyBits := min((width+tables-1)/tables, 64/tables, int(ideal)+bucketBits)

	keys, rest := ranked[:groups*tables*keyBits], ranked[groups*tables*keyBits:]
	separate(keys, keyBits, sample)
	var places []int32
	for keys := range slices.Chunk(keys, tables*keyBits) {
		spare := 64 - len(keys)
		places, rest = slices.Concat(places, keys, rest[:spare]), rest[spare:]
	}
	return shape{int32(groups), int32(tables), int32(keyBits)}, places
}

// A column is one bit of each hash in a sample.
type column [sampleSize / 64]uint64

// sampleBits counts equal hashes once. No key can part them, and a crowd of them
// would hide what suits the rest.
func sampleBits(st *store) []column {
	var distinct []int
	met := make(map[uint64]bool, sampleSize)
	for i := range int64(sampleSize) {
		item, digest := int(i*int64(st.n)/sampleSize), uint64(0)
		for w := range st.words {
			digest = digest*0x9e3779b97f4a7c15 + st.column(w)[item]
		}
		if !met[digest] {
			met[digest], distinct = true, append(distinct, item)
		}
	}
	sample := make([]column, 64*st.words)
	for i := range sampleSize {
		item := distinct[i%len(distinct)]
		for w := range st.words {
			for word := st.column(w)[item]; word != 0; word &= word - 1 {
				sample[64*w+bits.TrailingZeros64(word)][i/64] |= 1 << (i % 64)
			}
		}
	}
	return sample
}

// correlation returns E[ab]².
func (a *column) correlation(b *column) float64 {
	differ := 0
	for i := range a {
		differ += bits.OnesCount64(a[i] ^ b[i])
	}
	mean := 1 - float64(2*differ)/sampleSize
	return float64(mean * mean)
}

// separate swaps bits between the keys, which lie one after another, while that
// lowers the sum of the correlations within keys. The sums are exact, so it ends.
func separate(keys []int32, keyBits int, sample []column) {
	n := len(keys)
	pair, withKey, order := make([][]float64, n), make([][]float64, n), make([]int, n)
	for i := range n {
		pair[i], withKey[i], order[i] = make([]float64, n), make([]float64, n/keyBits), i
		for j := range n {
			if j != i {
				pair[i][j] = sample[keys[i]].correlation(&sample[keys[j]])
				withKey[i][j/keyBits] += pair[i][j]
			}
		}
	}
	for swapped := true; swapped; {
		swapped = false
		for p := range n {
			for q := range p - p%keyBits {
				i, j, a, b := order[p], order[q], p/keyBits, q/keyBits
				if withKey[i][b]+withKey[j][a]-2*pair[i][j] >= withKey[i][a]+withKey[j][b] {
					continue
				}
				for k := range n {
					withKey[k][a] += pair[j][k] - pair[i][k]
					withKey[k][b] += pair[i][k] - pair[j][k]
				}
				order[p], order[q], keys[p], keys[q], swapped = j, i, keys[q], keys[p], true
			}
		}
	}
}
