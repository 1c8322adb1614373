package strs

import (
	"context"
	"errors"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/counting"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
)

// minText is the size in bytes below which measuring the items beats any filter.
const minText = 512

type builder struct{}

// Build implements [bnb.Builder].
func (builder) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	st, ok := sp.Data.(*store)
	if !ok {
		return nil, errors.New("the index of package strs needs one of that package's metrics")
	}
	d := &dictionary{store: st}
	d.sort()
	if len(st.text) < minText {
		return d, nil
	}
	d.layColumns()
	d.layTables(d.alphabet.learn(st))
	workers := make([]worker, parallel.Workers())
	each := func(n int, task func(*worker, int)) {
		_ = parallel.For(context.Background(), len(workers), n, func(w, i int) error { task(&workers[w], i); return nil })
	}
	each(d.blocks(), d.fillBlock)
	var tables []table
	for i := range d.groups {
		for t := range int(d.groups[i].tables) {
			tables = append(tables, d.groups[i].table(t))
		}
	}
	each(len(tables), func(w *worker, i int) { d.sortTable(w, tables[i]) })
	return d, nil
}

// A worker is the memory of one goroutine of a build.
type worker struct {
	symbols  []rune
	outline  outline
	unsorted []uint64
	_        [64]byte // keeps the next worker off this cache line
}

// sort makes the groups and the order.
func (d *dictionary) sort() {
	lengths := make([]int, d.len())
	parallel.Chunks(d.len(), kernel.TextBlock, func(from, to int) {
		for item := from; item < to; item++ {
			lengths[item] = length(d.item(item))
		}
	})
	d.order = counting.Order(lengths)
	for rank, item := range d.order {
		if n := int64(lengths[item]); rank == 0 || n != d.groups[len(d.groups)-1].length {
			d.groups = append(d.groups, group{length: n, ranks: kernel.Span{From: int32(rank)}})
		}
		d.groups[len(d.groups)-1].ranks.To = int32(rank + 1)
	}
}

// A column takes a block, however few items reach it. So beyond minColumns there
// are only those that minReach items do. A scan rejects longer items by their beginnings.
const minColumns, minReach = 512, 64

func (d *dictionary) layColumns() {
	words, columns := 0, minColumns
	if d.len() >= minReach {
		columns = max(columns, length(d.item(int(d.order[d.len()-minReach]))))
	}
	for _, g := range d.groups {
		for first := int(g.ranks.From) / kernel.TextBlock; len(d.columns) < min(int(g.length), columns); {
			d.columns = append(d.columns, int64(words-first*kernel.BlockWords))
			words += (d.blocks() - first) * kernel.BlockWords
		}
	}
	d.planes = huge.Make[uint64](words)
}

// fillBlock writes the planes of a block's items, and their entries in rank order.
func (d *dictionary) fillBlock(w *worker, block int) {
	first, g := block*kernel.TextBlock, &d.groups[0]
	for rank := first; rank-first < kernel.TextBlock && rank < d.len(); rank++ {
		w.symbols = symbols(w.symbols, d.item(int(d.order[rank])))
		word, bit := int64(block*kernel.BlockWords+rank%kernel.TextBlock/64), uint64(1)<<(rank%64)
		for j, column := range d.columns[:min(len(w.symbols), len(d.columns))] {
			s := planesOf[d.alphabet.class(w.symbols[j])]
			d.planes[column+word+int64(s[0])] |= bit
			d.planes[column+word+int64(s[1])] |= bit
		}
		if rank >= int(g.ranks.To) {
			g = &d.from(len(w.symbols))[0]
		}
		if g.tables > 0 {
			w.outline.set(&d.alphabet, w.symbols)
			d.enter(w.outline, g, rank)
		}
	}
}

// Blanks implements [bnb.Restorer].
func (builder) Blanks(sp *bnb.Space) []bnb.Flat {
	if st, ok := sp.Data.(*store); ok {
		return []bnb.Flat{&dictionary{store: st}}
	}
	return nil
}
