package strs

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"maps"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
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

// maxColumns bounds the memory that a block of one long item wastes. A scan
// still rejects longer items, by their beginnings.
const maxColumns = 512

type builder struct{}

// Build implements [bnb.Builder].
func (builder) Build(sp *bnb.Space) (bnb.Hierarchy, error) {
	st, ok := sp.Data.(*store)
	if !ok {
		return nil, errors.New("the index of package strs needs one of that package's metrics")
	}
	d := &dictionary{store: st}
	d.sort()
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
	outline
	unsorted []uint64
	_        [64]byte // keeps the next worker off this cache line
}

// sort makes the groups and the order.
func (d *dictionary) sort() {
	lengths := make([]int, d.len())
	var short [256]int32
	long := map[int]int32{}
	count := func(n int, by int32) (before int32) {
		if n < len(short) {
			before, short[n] = short[n], short[n]+by
		} else {
			before = long[n]
			long[n] += by
		}
		return before
	}
	for i := range lengths {
		lengths[i] = length(d.item(i))
		count(lengths[i], 1)
	}
	var present []int
	for n, size := range &short {
		if size > 0 {
			present = append(present, n)
		}
	}
	rank := int32(0)
	for _, n := range append(present, slices.Sorted(maps.Keys(long))...) {
		size := count(n, 0)
		count(n, rank-size)
		d.groups = append(d.groups, group{length: int64(n), ranks: kernel.Span{From: rank, To: rank + size}})
		rank += size
	}
	d.order = make([]int32, len(lengths))
	for i, n := range lengths {
		d.order[count(n, 1)] = int32(i)
	}
}

func (d *dictionary) blocks() int { return (d.len()-1)/kernel.TextBlock + min(d.len(), 1) }

func (d *dictionary) layColumns() {
	words := 0
	for _, g := range d.groups {
		for first := int(g.ranks.From) / kernel.TextBlock; int64(len(d.columns)) < min(g.length, maxColumns); {
			d.columns = append(d.columns, int64(words-first*kernel.BlockWords))
			words += (d.blocks() - first) * kernel.BlockWords
		}
	}
	d.planes = huge.Make[uint64](words)
}

// ranks yields the ranks of a block, each with the number of its group.
func (d *dictionary) ranks(block int) iter.Seq2[int, int] {
	return func(yield func(rank, group int) bool) {
		first := block * kernel.TextBlock
		at, _ := slices.BinarySearchFunc(d.groups, first, func(g group, rank int) int { return int(g.ranks.To) - 1 - rank })
		for lane := range min(kernel.TextBlock, d.len()-first) {
			if first+lane == int(d.groups[at].ranks.To) {
				at++
			}
			if !yield(first+lane, at) {
				return
			}
		}
	}
}

// fillBlock writes the planes of a block's items, and their entries in rank order.
func (d *dictionary) fillBlock(w *worker, block int) {
	for rank, group := range d.ranks(block) {
		w.symbols = symbols(w.symbols, d.item(int(d.order[rank])))
		word, bit := int64(block*kernel.BlockWords+rank%kernel.TextBlock/64), uint64(1)<<(rank%64)
		for j, column := range d.columns[:min(len(w.symbols), maxColumns)] {
			s := planesOf[d.alphabet.class(w.symbols[j])]
			d.planes[column+word+int64(s[0])] |= bit
			d.planes[column+word+int64(s[1])] |= bit
		}
		if g := &d.groups[group]; g.tables > 0 {
			w.set(&d.alphabet, w.symbols)
			d.enter(&w.outline, g, rank)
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

// Layout implements [bnb.Flat].
func (d *dictionary) Layout() (string, []any) {
	return "dictionary/2", []any{&d.alphabet, &d.groups, &d.order, &d.planes, &d.columns, &d.buckets, &d.entries}
}

func (d *dictionary) String() string {
	return fmt.Sprintf("dictionary of %d lengths, with %d hashed segments", len(d.groups), len(d.entries)-kernel.BitsPadding)
}
