// Package hashes stores bit strings of one width, and indexes them under the
// Hamming distance.
package hashes

import (
	"encoding/binary"
	"fmt"
	"math/bits"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/metric"
)

// A store holds hashes of one width, each padded with zeros to whole words.
type store struct {
	n, words int
	columns  []uint64 // for scans: every item's first word, then every second word, and so on
	rows     []byte   // for single items: one after another, unless they are uint64s
}

func newStore(n, words int) *store {
	return &store{n: n, words: words, columns: huge.Make[uint64](n*words + kernel.BitsPadding)}
}

func (st *store) bits() int { return 64 * st.words }

func (st *store) column(word int) []uint64 { return st.columns[word*st.n:][:st.n] }

// Pack64 is [metric.Traits.Pack] for hashes of one word.
func Pack64(items []uint64) (metric.Store[uint64], error) {
	st := newStore(len(items), 1)
	hashes := st.column(0)
	copy(hashes, items)
	newProbe := func() (bnb.Probe, func(uint64) error) {
		p := &probe{st, make([]uint64, 1)}
		return p, func(query uint64) error {
			p.query[0] = query
			return nil
		}
	}
	return metric.Store[uint64]{Item: func(i int) uint64 { return hashes[i] }, Probe: newProbe, Data: st}, nil
}

// Pack is [metric.Traits.Pack] for hashes of any one length.
func Pack(items [][]byte) (metric.Store[[]byte], error) {
	n, size := len(items), 0
	if n > 0 {
		size = len(items[0])
	}
	check := func(hash []byte) error {
		if n > 0 && len(hash) != size {
			return fmt.Errorf("the hash has %d bytes, but the others have %d", len(hash), size)
		}
		return nil
	}
	for i, hash := range items {
		if err := check(hash); err != nil {
			return metric.Store[[]byte]{}, &bnb.ItemError{Items: []int{i}, Err: err}
		}
	}
	st := newStore(n, max(ceil.Div(size, 8), 1))
	st.rows = huge.Make[byte](n * st.words * 8)
	for i, hash := range items {
		copy(st.row(i), hash)
		for w := range st.words {
			st.columns[w*n+i] = binary.LittleEndian.Uint64(st.row(i)[8*w:])
		}
	}
	newProbe := func() (bnb.Probe, func([]byte) error) {
		p := &probe{st, make([]uint64, st.words)}
		padded := make([]byte, 8*st.words)
		return p, func(query []byte) error {
			copy(padded[:size], query)
			for w := range p.query {
				p.query[w] = binary.LittleEndian.Uint64(padded[8*w:])
			}
			return check(query)
		}
	}
	return metric.Store[[]byte]{Item: func(i int) []byte { return st.row(i)[:size:size] }, Probe: newProbe, Data: st}, nil
}

func (st *store) row(item int) []byte { return st.rows[item*st.words*8:][:st.words*8] }

// between returns the distance between two items.
func (st *store) between(a, b int) (d int) {
	for w := range st.words {
		d += bits.OnesCount64(st.columns[w*st.n+a] ^ st.columns[w*st.n+b])
	}
	return d
}

// A probe measures from a query to the hashes of a store.
type probe struct {
	*store
	query []uint64
}

func (p *probe) Distance(item int, _ float64) float64 {
	if p.words == 1 {
		return float64(bits.OnesCount64(p.query[0] ^ p.columns[item]))
	}
	row := p.row(item)
	d := 0
	for w, word := range p.query {
		d += bits.OnesCount64(word ^ binary.LittleEndian.Uint64(row[8*w:]))
	}
	return float64(d)
}

func (p *probe) Distances(items []int32, out []float64) {
	if p.words > 1 {
		kernel.PrefetchRows(p.rows, 8*p.words, items)
		for i, item := range items {
			out[i] = p.Distance(int(item), 0)
		}
		return
	}
	query, hashes := p.query[0], p.columns
	for i, item := range items {
		out[i] = float64(bits.OnesCount64(query ^ hashes[item]))
	}
}
