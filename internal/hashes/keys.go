package hashes

import (
	"cmp"
	"math"
	"math/bits"
	"slices"

	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/perm"
)

const (
	groupBits  = 64   // a group is one word
	maxGroups  = 4    // each group costs about four words an item
	bucketBits = 4    // keys are this much shorter than log₂ n: a bucket's items cost far less than finding it
	sampleSize = 4096 // hashes; they give a correlation to within about 1/64
	maxBias    = 0.8  // a bit with more has one value in 19 hashes of 20, and parts too few
)

// A shape says how the tables divide a hash. Some of its bits are rearranged
// into groups, and each group begins with the keys of its tables.
type shape struct {
	Groups  int32
	Tables  int32 // in a group
	KeyBits int32
}

func (sh shape) tables() int { return int(sh.Groups * sh.Tables) }

func (sh shape) startsPerTable() int { return 1<<sh.KeyBits + 1 }

// chooseShape returns the zero shape if too few bits are useful.
func chooseShape(n, usefulBits int) shape {
	ideal := math.Log2(float64(n)) - bucketBits // bits in a key
	if ideal < 1 || float64(usefulBits) < ideal/2 {
		return shape{}
	}
	groups := min(ceil.Div(usefulBits, groupBits), maxGroups)
	width := min(usefulBits/groups, groupBits)
	tables := max(int(math.Round(float64(width)/ideal)), 1)
	keyBits := min(ceil.Div(width, tables), groupBits/tables, int(ideal)+bucketBits)
	return shape{int32(groups), int32(tables), int32(keyBits)}
}

// chooseKeys returns a shape for the store, and the bit of a hash that goes to
// each place in the groups.
//
// Read bits as ±1. Two hashes share a key of b bits with the chance 2⁻ᵇ·Σ E[ΠS]²,
// summed over the subsets S of the key. So take the bits with the least bias,
// and keep the strongly correlated pairs apart.
func chooseKeys(st *store) (shape, []int32) {
	sample := sampleBits(st)
	ranked, useful := rankBits(sample)
	sh := chooseShape(st.n, useful)
	if sh.Groups == 0 {
		return sh, nil
	}
	inKeys := sh.tables() * int(sh.KeyBits)
	keys, rest := ranked[:inKeys], ranked[inKeys:]
	separate(keys, int(sh.KeyBits), sample)
	var places []int32
	for keys := range slices.Chunk(keys, int(sh.Tables*sh.KeyBits)) {
		spare := groupBits - len(keys)
		places = slices.Concat(places, keys, rest[:spare])
		rest = rest[spare:]
	}
	return sh, places
}

// A column is one bit of each hash in a sample.
type column [sampleSize / 64]uint64

func sampleBits(st *store) []column {
	sample := make([]column, st.bits())
	for i := range sampleSize {
		item := int64(i) * int64(st.n) / sampleSize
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
	return float64(mean * mean) // the conversion forbids a fused multiply-add
}

// rankBits orders the bits by their bias, and counts the useful ones.
func rankBits(sample []column) (ranked []int32, useful int) {
	var constant column
	bias := make([]float64, len(sample))
	for bit := range sample {
		bias[bit] = sample[bit].correlation(&constant)
		if bias[bit] < maxBias {
			useful++
		}
	}
	ranked = perm.Identity[int32](len(sample))
	slices.SortStableFunc(ranked, func(a, b int32) int { return cmp.Compare(bias[a], bias[b]) })
	return ranked, useful
}

// separate swaps bits between the keys, which lie one after another, while that lowers the
// sum of the correlations within keys, as Kernighan and Lin cut a graph. The sums are exact, so it ends.
func separate(keys []int32, keyBits int, sample []column) {
	n := len(keys)
	between := make([][]float64, n) // two bits
	withKey := make([][]float64, n) // the sum of those, from a bit to all of a key
	for i := range n {
		between[i] = make([]float64, n)
		withKey[i] = make([]float64, n/keyBits)
		for j := range n {
			if j != i {
				between[i][j] = sample[keys[i]].correlation(&sample[keys[j]])
				withKey[i][j/keyBits] += between[i][j]
			}
		}
	}
	bitAt := perm.Identity[int](n)
	for swapped := true; swapped; {
		swapped = false
		for p := range n {
			for q := range p - p%keyBits { // in an earlier key
				i, j := bitAt[p], bitAt[q]
				a, b := p/keyBits, q/keyBits
				if withKey[i][b]+withKey[j][a]-2*between[i][j] >= withKey[i][a]+withKey[j][b] {
					continue
				}
				for k := range n {
					withKey[k][a] += between[j][k] - between[i][k]
					withKey[k][b] += between[i][k] - between[j][k]
				}
				bitAt[p], bitAt[q] = j, i
				swapped = true
			}
		}
	}
	copy(keys, perm.Gather(keys, bitAt))
}
