package sets

import (
	"errors"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/ceil"
)

func (builder) Blanks(sp *bnb.Space) []bnb.Flat {
	if f, ok := sp.Data.(*family); ok {
		return []bnb.Flat{newInverted(sp, f)}
	}
	return nil
}

// Layout covers the numbering of the tokens too.
func (x *inverted) Layout() (string, []any) {
	return "inverted/1", []any{&x.items, &x.sizes, &x.starts, &x.ranks, &x.rows, &x.bitmaps}
}

// Validate checks the ranks, and that no list or bitmap leads outside them.
// Within a list they must ascend, or a counter could overflow.
func (x *inverted) Validate() error {
	distinct := x.family.distinct
	if !x.validRanks() || !validStarts(x.starts, distinct, len(x.ranks)) || len(x.rows) != distinct {
		return errLists
	}
	rows := len(x.bitmaps) / max(x.words(), 1)
	for token, row := range x.rows {
		list := x.list(int32(token))
		if !validList(list, len(x.items)) || len(list) == 0 && (row < 0 || int(row) >= rows) {
			return errLists
		}
	}
	return nil
}

// validRanks reports whether the ranks have each item once, with its size and in order.
func (x *inverted) validRanks() bool {
	if len(x.items) != x.space.Len || len(x.sizes) != x.space.Len {
		return false
	}
	for _, c := range x.classes {
		items := x.items[c.from:c.to]
		if !validList(items, x.space.Len) {
			return false
		}
		for i, item := range items {
			if len(x.family.set(int(item))) != c.size || int(x.sizes[c.from+i]) != c.size {
				return false
			}
		}
	}
	return true
}

func (postingsBuilder) Blanks(sp *bnb.Space) []bnb.Flat {
	if m, ok := sp.Data.(*matrix); ok {
		return []bnb.Flat{&postings{space: sp, matrix: m}}
	}
	return nil
}

// Layout covers the numbering of the tokens too.
func (x *postings) Layout() (string, []any) {
	return "postings/2", []any{&x.starts, &x.lists, &x.tails, &x.zeros}
}

// Validate checks the headers. A search copes with any postings.
func (x *postings) Validate() error {
	n := x.space.Len
	if !validStarts(x.starts, x.matrix.distinct, len(x.lists)) || !validList(x.zeros, n) || len(x.tails) != tiers*x.padded() {
		return errLists
	}
	blocks := ceil.Div(n, blockItems)
	for token := range x.matrix.distinct {
		last := -1
		for l := x.list(int32(token)); len(l) > 0; _, l = l.cut() {
			if l.block() <= last || l.block() >= blocks || l.count() >= len(l) {
				return errLists
			}
			last = l.block()
		}
	}
	return nil
}

var errLists = errors.New("the lists of the inverted index do not fit its items")

// validStarts reports whether starts divides so many entries into so many lists.
func validStarts(starts []int32, lists, entries int) bool {
	return len(starts) == lists+1 && starts[0] == 0 && int(starts[lists]) == entries && slices.IsSorted(starts)
}

// validList reports whether a list ascends from 0 or more to less than n.
func validList(list []int32, n int) bool {
	return len(list) == 0 || list[0] >= 0 && int(list[len(list)-1]) < n && ascends(list)
}
