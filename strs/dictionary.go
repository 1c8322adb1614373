package strs

import (
	"fmt"

	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A dictionary is the index of all the package's metrics. It groups the items by
// length, and has what the metric's [filter] needs to find those of a group within a radius.
type dictionary struct {
	*store
	alphabet alphabet
	groups   []group // by length
	order    []int32 // the items by group and then by number; a place here is a rank

	// For the bit-sliced scan: the items' symbols by rank, as [kernel.Texts].
	// A column starts at the first block that reaches it.
	planes  []uint64
	columns []int64

	// For the segments: the hash tables, end to end, as [kernel.LookUp] reads them.
	buckets []int32 // where each starts among the entries
	entries []uint64

	// For a score: the rows of the items' letters, end to end.
	letters []uint64
}

func (d *dictionary) blocks() int { return ceil.Div(d.len(), kernel.TextBlock) }

// ranked returns the item of a rank.
func (d *dictionary) ranked(rank int32) string { return d.item(int(d.order[rank])) }

// Layout implements [bnb.Flat].
func (d *dictionary) Layout() (string, []any) {
	return "dictionary/5", []any{&d.alphabet, &d.groups, &d.order, &d.planes, &d.columns, &d.buckets, &d.entries, &d.letters}
}

func (d *dictionary) String() string {
	lengths := 0
	for i, g := range d.groups {
		if i == 0 || g.length != d.groups[i-1].length {
			lengths++
		}
	}
	text := fmt.Sprintf("dictionary of %d lengths", lengths)
	switch segments := len(d.entries) - kernel.BitsPadding; {
	case segments > 0:
		text += fmt.Sprintf(", with %d hashed segments", segments)
	case len(d.letters) > 0:
		text += ", with counted letters"
	}
	return text
}
