package hashes

import (
	"errors"
	"fmt"
	"math/bits"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/trees"
)

// Builder builds multi-index hashing (Norouzi, Punjani and Fleet) over a [Store].
type Builder struct{}

// An index applies the pigeonhole principle twice. If hashes differ in d bits,
// then of G groups some group g differs in d_g bits with d_g·G + g ≤ d, and of
// its T keys some key t differs in e bits with e·T + t ≤ d_g.
//
// A table lists the items by one key. Beside each lies its whole group, so that
// the first inequality rejects most of a bucket with no further access to memory.
type index struct {
	store *Store
	shape
	policy
	places  []int32  // the bit of a hash that goes to each place in the groups
	all     entries  // of one table after another
	columns []uint64 // every item's first word, then every second word, and so on
}

type entries struct {
	starts []int32  // where each bucket begins, and the last one ends
	groups []uint64 // padded for the kernel
	items  []int32  // they ascend within a bucket
}

// A table has the entries for key t of group g.
type table struct {
	g, t int
	entries
}

// tableOf returns the table that a stage of a search visits.
func (x *index) tableOf(stage int) table {
	i, n, size := stage%int(x.Groups*x.Tables), x.store.n, 1<<x.KeyBits+1
	all := &x.all
	return table{i % int(x.Groups), i / int(x.Groups), entries{all.starts[i*size:][:size], all.groups[i*n:], all.items[i*n:][:n]}}
}

func (tb *table) bucket(key int) kernel.Span {
	return kernel.Span{From: tb.starts[key], To: tb.starts[key+1]}
}

func (x *index) key(group uint64, t int) int {
	return int(group>>(uint(t)*uint(x.KeyBits)&63)) & (1<<(x.KeyBits&31) - 1)
}

// group gathers group g from the words of a hash.
func (x *index) group(hash []uint64, g int) (group uint64) {
	for _, bit := range x.places[64*g:][:64] {
		group = group>>1 | hash[bit>>6]>>(bit&63)<<63
	}
	return group
}

// owner returns the key that has the least e·T + t, given the bits in which two
// groups differ. Several tables may pair the groups, and this one answers for it.
func (x *index) owner(differ uint64) int {
	const low = 64 // above any t
	least, mask := 64*low, uint64(1)<<(x.KeyBits&63)-1
	for t := range int(x.Tables) {
		least = min(least, bits.OnesCount64(differ&mask)*low+t)
		differ >>= x.KeyBits & 63
	}
	return least & (low - 1)
}

// maxWords keeps a sweep's tally, which has a counter for each distance, small.
const maxWords = 1024

// Build implements [bnb.Builder].
func (Builder) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	st, ok := sp.Data.(*Store)
	if !ok {
		return nil, errors.New("multi-index hashing needs the metric vector.Hamming or vector.Hamming64")
	}
	if st.words > maxWords {
		return trees.Linear{}.Build(sp)
	}
	x := &index{store: st, columns: huge.Make[uint64](st.n*st.words + kernel.BitsPadding)}
	for item := range st.n {
		for w := range st.words {
			x.columns[w*st.n+item] = st.word(item, w)
		}
	}
	if st.n >= fewHashes {
		x.buildTables()
	}
	return x, nil
}

func (x *index) buildTables() {
	const chunk = 1 << 14
	if x.shape, x.places = chooseKeys(x.store); x.Groups == 0 {
		return
	}
	st, tables := x.store, int(x.Groups*x.Tables)
	x.policy = choosePolicy(x.shape, st.n, st.words)
	x.all.starts = huge.Make[int32](tables * (1<<x.KeyBits + 1))
	x.all.groups, x.all.items = huge.Make[uint64](tables*st.n+kernel.BitsPadding), huge.Make[int32](tables*st.n)
	groups := make([]uint64, st.n)
	for g := range int(x.Groups) {
		parallel.Each((st.n-1)/chunk+1, func(c int) {
			p := st.Probe()
			for i := range min(chunk, st.n-c*chunk) {
				p.aimAt(c*chunk + i)
				groups[c*chunk+i] = x.group(p.query, g)
			}
		})
		parallel.Each(int(x.Tables), func(t int) { x.fill(x.tableOf(t*int(x.Groups)+g), groups) })
	}
}

// fill is a counting sort by the table's key.
func (x *index) fill(tb table, groups []uint64) {
	for _, group := range groups {
		tb.starts[x.key(group, tb.t)]++
	}
	for key := 1; key < len(tb.starts); key++ {
		tb.starts[key] += tb.starts[key-1]
	}
	for item, group := range slices.Backward(groups) {
		start := &tb.starts[x.key(group, tb.t)]
		*start--
		tb.groups[*start], tb.items[*start] = group, int32(item)
	}
}

func (x *index) String() string {
	if x.Groups == 0 {
		return "popcount scan"
	}
	return fmt.Sprintf("multi-index hashing, %d tables of %d bits", x.Groups*x.Tables, x.KeyBits)
}

// Layout implements [bnb.Flat].
func (x *index) Layout() (string, []any) {
	return "hashes/2", []any{&x.shape, &x.policy, &x.places, &x.all.starts, &x.all.groups, &x.all.items, &x.columns}
}

// Blanks implements [bnb.Restorer].
func (Builder) Blanks(sp *bnb.Space) []bnb.Flat {
	if st, ok := sp.Data.(*Store); ok {
		return []bnb.Flat{&index{store: st}}
	}
	return nil
}
