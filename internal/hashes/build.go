package hashes

import (
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
)

func (x *index) buildTables() {
	if x.shape, x.places = chooseKeys(x.store); x.Groups == 0 {
		return
	}
	x.policy = choosePolicy(x.shape, x.n, x.words)
	x.starts = huge.Make[int32](x.tables() * (1<<x.KeyBits + 1))
	x.entries = huge.Make[uint64](x.tables()*x.n + kernel.BitsPadding)
	groups := x.allGroups()
	parallel.Each(x.tables(), func(i int) {
		tb := x.table(i)
		tb.fill(groups[tb.g])
	})
}

// group gathers group g from the words of a hash.
func (x *index) group(hash []uint64, g int) (group uint64) {
	for _, bit := range x.places[64*g:][:64] {
		group = group>>1 | hash[bit>>6]>>(bit&63)<<63
	}
	return group
}

// allGroups returns each group of every item. It gathers a byte at a time.
func (x *index) allGroups() [][]uint64 {
	const chunk = 1 << 14
	all := make([][]uint64, x.Groups)
	for g := range all {
		spreads := map[int32]*[8][256]uint64{} // for a word, what each value of each byte adds to the group
		for place, bit := range x.places[64*g:][:64] {
			if spreads[bit/64] == nil {
				spreads[bit/64] = new([8][256]uint64)
			}
			for value := range uint64(256) {
				spreads[bit/64][bit/8%8][value] |= value >> (bit % 8) & 1 << place
			}
		}
		all[g] = huge.Make[uint64](x.n)
		parallel.Chunks(x.n, chunk, func(from, to int) {
			groups := all[g][from:]
			for w, s := range spreads {
				for i, word := range x.column(int(w))[from:to] {
					groups[i] |= s[0][byte(word)] | s[1][byte(word>>8)] | s[2][byte(word>>16)] | s[3][byte(word>>24)] |
						s[4][byte(word>>32)] | s[5][byte(word>>40)] | s[6][byte(word>>48)] | s[7][byte(word>>56)]
				}
			}
		})
	}
	return all
}
