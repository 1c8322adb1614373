// Package hashes stores bit strings of one width, and indexes them under the
// Hamming distance.
package hashes

import (
	"encoding/binary"
	"math/bits"

	"github.com/nearby-go/nearby/internal/huge"
)

// A Store holds hashes of one width, each padded with zeros to whole words.
type Store struct {
	n     int
	size  int // of a hash, in bytes
	words int // in a row
	rows  []byte
}

// NewStore returns n hashes of size bytes, all zero, to be filled through Hash.
func NewStore(n, size int) *Store {
	words := max((size+7)/8, 1)
	return &Store{n, size, words, huge.Make[byte](n * words * 8)}
}

// Hash returns the store's own memory for an item.
func (st *Store) Hash(item int) []byte {
	start := item * st.words * 8
	return st.rows[start : start+st.size : start+st.size]
}

func (st *Store) word(item, i int) uint64 {
	return binary.LittleEndian.Uint64(st.rows[(item*st.words+i)*8:])
}

// A Probe measures from a query to the hashes of a store.
type Probe struct {
	store *Store
	query []uint64
}

// Probe returns a probe that is yet to be aimed.
func (st *Store) Probe() *Probe { return &Probe{st, make([]uint64, st.words)} }

// Aim sets the query, which has the store's width.
func (p *Probe) Aim(hash []byte) {
	for i := range p.query {
		var word [8]byte
		hash = hash[copy(word[:], hash):]
		p.query[i] = binary.LittleEndian.Uint64(word[:])
	}
}

func (p *Probe) aimAt(item int) {
	for i := range p.query {
		p.query[i] = p.store.word(item, i)
	}
}

// Distance implements [bnb.Probe].
func (p *Probe) Distance(item int, _ float64) float64 { return float64(p.distance(item)) }

func (p *Probe) distance(item int) (d int) {
	for i, word := range p.query {
		d += bits.OnesCount64(word ^ p.store.word(item, i))
	}
	return d
}
