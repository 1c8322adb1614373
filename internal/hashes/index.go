package hashes

import (
	"errors"
	"fmt"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/trees"
)

// Builder builds multi-index hashing (Norouzi, Punjani and Fleet) over the
// hashes of [Pack] or [Pack64].
type Builder struct{}

// An index applies the pigeonhole principle twice. If hashes differ in d bits,
// then of G groups some group g differs in d_g bits with d_g·G + g ≤ d, and of
// its T keys some key t differs in e bits with e·T + t ≤ d_g.
type index struct {
	*store
	shape
	policy
	places  []int32  // the bit of a hash that goes to each place in the groups
	starts  []int32  // of one table after another
	entries []uint64 // likewise, and padded for the kernel
}

// Build implements [bnb.Builder].
func (Builder) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	st, ok := sp.Data.(*store)
	if !ok {
		return nil, errors.New("multi-index hashing needs the metric vector.Hamming or vector.Hamming64")
	}
	if st.words > maxWords {
		return trees.Linear{}.Build(sp)
	}
	x := &index{store: st}
	if st.n >= fewHashes {
		x.buildTables()
	}
	return x, nil
}

const (
	fewHashes = 8192 // fewer are scanned in about the time of a table lookup
	maxWords  = 1024 // keeps a sweep's tally, which has a counter for each distance, small
)

func (x *index) String() string {
	if x.Groups == 0 {
		return "popcount scan"
	}
	return fmt.Sprintf("multi-index hashing, %d tables of %d bits", x.tables(), x.KeyBits)
}

// Layout implements [bnb.Flat].
func (x *index) Layout() (string, []any) {
	return "hashes/3", []any{&x.shape, &x.policy, &x.places, &x.starts, &x.entries}
}

// Blanks implements [bnb.Restorer].
func (Builder) Blanks(sp *bnb.Space) []bnb.Flat {
	if st, ok := sp.Data.(*store); ok && st.words <= maxWords {
		return []bnb.Flat{&index{store: st}}
	}
	return nil
}
