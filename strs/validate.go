package strs

import (
	"errors"
	"slices"

	"github.com/nearby-go/nearby/internal/kernel"
)

// Validate makes sure that a loaded dictionary is safe to search; see [bnb.Flat].
// The planes, entries and letters may hold any bits.
func (d *dictionary) Validate() error {
	switch {
	case slices.Max(d.alphabet[:]) >= classes:
		return errors.New("the dictionary's alphabet has too many classes")
	case !d.validOrder():
		return errors.New("the dictionary's order is not of its items")
	case !d.validGroups():
		return errors.New("the dictionary's groups do not fit its items")
	case !d.validColumns():
		return errors.New("the dictionary's columns lie outside its planes")
	case !d.validTables():
		return errors.New("the dictionary's hash tables lie outside its entries")
	case len(d.letters) != 0 && int64(len(d.letters)) != letterRows*int64(d.rowWords()):
		return errors.New("the dictionary's letters do not fit its items")
	}
	return nil
}

func (d *dictionary) validOrder() bool {
	var highest uint32
	for _, item := range d.order {
		highest = max(highest, uint32(item))
	}
	return len(d.order) == d.len() && (d.len() == 0 || highest < uint32(d.len()))
}

// validGroups reports whether the groups divide up the ranks, in order of lengths that items have.
func (d *dictionary) validGroups() bool {
	var before group
	for _, g := range d.groups {
		switch {
		case g.ranks.From != before.ranks.To || g.ranks.To <= g.ranks.From || int(g.ranks.To) > d.len():
			return false
		case g.length < before.length || g.length > int64(len(d.ranked(g.ranks.From))):
			return false
		case g.head < 0 || g.tail < 0 || int64(g.head)+int64(g.tail) > g.length:
			return false
		}
		before = g
	}
	return int(before.ranks.To) == d.len()
}

// validColumns reports whether each column has all the blocks from the first group that reaches it.
func (d *dictionary) validColumns() bool {
	last := int64(len(d.planes)) - int64(d.blocks())*kernel.BlockWords
	j := 0
	for _, g := range d.groups {
		first := -int64(g.ranks.From/kernel.TextBlock) * kernel.BlockWords
		for ; j < min(int(g.length), len(d.columns)); j++ {
			if d.columns[j] < first || d.columns[j] > last {
				return false
			}
		}
	}
	return true
}

func (d *dictionary) validTables() bool {
	for _, g := range d.groups {
		if g.tables == 0 {
			continue
		}
		end := int64(g.bucket) + int64(g.tables)*int64(g.buckets())
		if !g.wholeCuts() || g.bucket < 0 || end >= int64(len(d.buckets)) {
			return false
		}
	}
	return len(d.buckets) == 0 ||
		d.buckets[0] >= 0 && slices.IsSorted(d.buckets) && int(d.buckets[len(d.buckets)-1]) <= len(d.entries)-kernel.BitsPadding
}

// wholeCuts reports whether the group's tables are those of its first cuts, and no segment is empty.
func (g *group) wholeCuts() bool {
	tables := 0
	for _, segments := range cuts {
		tables += segments
		if tables == int(g.tables) {
			return g.core() >= segments
		}
	}
	return false
}
