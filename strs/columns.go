package strs

import (
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A column takes a block, however few items reach it. So beyond minColumns there are
// only those that minReach items do, at 8 bytes a symbol at most. A scan rejects
// longer items by their beginnings.
const (
	minColumns = 512
	minReach   = 64
)

// layColumns makes room for the items' bit-sliced symbols.
func (d *dictionary) layColumns() {
	most := minColumns
	if d.len() >= minReach {
		most = max(most, length(d.ranked(int32(d.len()-minReach))))
	}
	words := 0
	for _, g := range d.groups {
		first := int(g.ranks.From) / kernel.TextBlock
		for len(d.columns) < min(int(g.length), most) {
			d.columns = append(d.columns, int64(words-first*kernel.BlockWords))
			words += (d.blocks() - first) * kernel.BlockWords
		}
	}
	d.planes = huge.Make[uint64](words)
}

// slice writes the symbols of a rank into the columns.
func (d *dictionary) slice(symbols []rune, rank int) {
	word := int64(rank/kernel.TextBlock*kernel.BlockWords + rank%kernel.TextBlock/64)
	bit := uint64(1) << (rank % 64)
	for j, column := range d.columns[:min(len(symbols), len(d.columns))] {
		s := planesOf[d.alphabet.class(symbols[j])]
		d.planes[column+word+int64(s[0])] |= bit
		d.planes[column+word+int64(s[1])] |= bit
	}
}

// texts returns the columns from one up to another, as far as there are any.
func (d *dictionary) texts(from, to int) kernel.Texts {
	to = min(to, len(d.columns))
	return kernel.Texts{Planes: d.planes, Columns: d.columns[min(from, to):to]}
}
