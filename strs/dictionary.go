package strs

import (
	"fmt"
	"sort"

	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A dictionary is the index of all three metrics. It groups the items by length,
// and has two filters for finding those of a group within a radius: tables of
// segments for small radii, and a bit-sliced scan for any.
type dictionary struct {
	*store
	alphabet alphabet
	groups   []group // by length
	order    []int32 // the items by length and then by number; a place here is a rank

	// The items' first symbols, by rank, as a [kernel.Aligner] reads them.
	// A column starts at the first block that reaches it.
	planes  []uint64
	columns []int64

	// The hash tables, end to end, as [kernel.LookUp] reads them.
	buckets []int32 // where each starts among the entries
	entries []uint64
}

// A group is the items of one length.
type group struct {
	length int64
	ranks  kernel.Span
	// Its tables, and where they start.
	tables, bucket, entry int32
	_                     int32
}

func (g *group) size() int { return int(g.ranks.To - g.ranks.From) }

func (d *dictionary) blocks() int { return ceil.Div(d.len(), kernel.TextBlock) }

// from returns the groups of at least some length.
func (d *dictionary) from(length int) []group {
	return d.groups[sort.Search(len(d.groups), func(i int) bool { return d.groups[i].length >= int64(length) }):]
}

// Layout implements [bnb.Flat].
func (d *dictionary) Layout() (string, []any) {
	return "dictionary/3", []any{&d.alphabet, &d.groups, &d.order, &d.planes, &d.columns, &d.buckets, &d.entries}
}

func (d *dictionary) String() string {
	return fmt.Sprintf("dictionary of %d lengths, with %d hashed segments", len(d.groups), max(len(d.entries)-kernel.BitsPadding, 0))
}
