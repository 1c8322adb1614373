package hashes

import (
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
)

func (x *index) buildTables() {
	x.shape, x.places = chooseKeys(x.store)
	if x.Groups == 0 {
		return
	}
	x.policy = choosePolicy(x.shape, x.n, x.words)
	x.starts = huge.Make[int32](x.tables() * x.startsPerTable())
	x.entries = huge.Make[uint64](x.tables()*x.n + kernel.BitsPadding)
	groups := x.allGroups()
	parallel.Each(x.tables(), func(i int) {
		tb := x.table(i)
		tb.fill(groups[tb.g])
	})
}

// placesOf returns the bit of a hash that goes to each place in group g.
func (x *index) placesOf(g int) []int32 { return x.places[groupBits*g:][:groupBits] }

// group gathers group g from the words of a hash.
func (x *index) group(hash []uint64, g int) (group uint64) {
	for _, bit := range x.placesOf(g) {
		value := hash[bit>>6] >> (bit & 63)
		group = group>>1 | value<<63
	}
	return group
}

// A gatherer says what each value of each byte of a word adds to a group.
type gatherer [8][256]uint64

// gatherers returns one for each word that has a bit of group g.
func (x *index) gatherers(g int) map[int]*gatherer {
	all := map[int]*gatherer{}
	for place, bit := range x.placesOf(g) {
		word := int(bit / 64)
		if all[word] == nil {
			all[word] = new(gatherer)
		}
		adds := &all[word][bit%64/8]
		for value := range uint64(len(adds)) {
			adds[value] |= (value >> (bit % 8) & 1) << place
		}
	}
	return all
}

// gather adds the bits of some words to their groups.
func (t *gatherer) gather(groups, words []uint64) {
	for i, w := range words {
		groups[i] |= t[0][byte(w)] | t[1][byte(w>>8)] | t[2][byte(w>>16)] | t[3][byte(w>>24)] |
			t[4][byte(w>>32)] | t[5][byte(w>>40)] | t[6][byte(w>>48)] | t[7][byte(w>>56)]
	}
}

// allGroups returns each group of every item.
func (x *index) allGroups() [][]uint64 {
	const chunk = 1 << 14 // groups stay in the cache from one word to the next
	all := make([][]uint64, x.Groups)
	for g := range all {
		gatherers := x.gatherers(g)
		all[g] = huge.Make[uint64](x.n)
		parallel.Chunks(x.n, chunk, func(from, to int) {
			for word, t := range gatherers {
				t.gather(all[g][from:to], x.column(word)[from:to])
			}
		})
	}
	return all
}
