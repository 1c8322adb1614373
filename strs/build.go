package strs

import (
	"context"
	"errors"

	"github.com/nearby-go/nearby/bnb"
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
	if len(st.text) >= minText {
		st.measure.build(d)
	}
	return d, nil
}

// Blanks implements [bnb.Restorer].
func (builder) Blanks(sp *bnb.Space) []bnb.Flat {
	if st, ok := sp.Data.(*store); ok {
		return []bnb.Flat{&dictionary{store: st}}
	}
	return nil
}

// A worker is the memory of one goroutine of a build.
type worker struct {
	symbols  []rune
	outline  outline
	letters  letterSet
	unsorted []uint64
	_        [64]byte // keeps the next worker off this cache line
}

// inParallel runs n tasks on all cores.
func inParallel(n int, task func(w *worker, i int)) {
	workers := make([]worker, parallel.Workers())
	_ = parallel.For(context.Background(), len(workers), n, func(w, i int) error { // nothing can fail
		task(&workers[w], i)
		return nil
	})
}

// fill calls add for each rank, with its item's symbols in the worker.
// One goroutine takes a whole block, so add may set the rank's bit in a word.
func (d *dictionary) fill(add func(w *worker, g *group, rank int)) {
	inParallel(d.blocks(), func(w *worker, block int) {
		first := block * kernel.TextBlock
		groups := d.groups[d.groupOf(first):]
		for rank := first; rank-first < kernel.TextBlock && rank < d.len(); rank++ {
			if rank == int(groups[0].ranks.To) {
				groups = groups[1:]
			}
			w.symbols = symbols(w.symbols, d.ranked(int32(rank)))
			add(w, &groups[0], rank)
		}
	})
}
