package sets

import (
	"math"

	"github.com/nearby-go/nearby/internal/kernel"
)

// A term is one token of a query.
type term struct {
	weight int16 // in units, once the query is scaled to length 1
	tier   int
	list   list      // all the token's
	rest   list      // of the blocks to come
	run    []posting // of the current block
}

// maxTerms is the number of products with which a sum cannot overflow.
// They are rounded up, each by less than 4, so that a sum is never too low.
const maxTerms = (math.MaxInt16 - unit) / 4

// A candidate is an item with its score, by which candidates are ordered. The lower item wins a tie.
type candidate = uint64

func newCandidate(item, score int) candidate {
	return uint64(score)<<32 | uint64(math.MaxInt32-item)
}

func itemOf(c candidate) int  { return int(math.MaxInt32 - int32(c)) }
func scoreOf(c candidate) int { return int(c >> 32) }

// A tail bounds what the unread terms add to a sum: the item's length in a tier
// that has them all, times their own length (Cauchy and Schwarz).
type tail struct {
	lengths []uint8 // by item; see [postings.tail]
	weight  int     // makes units of those
}

// hitsAtOnce is the number of hits after which the threshold gets a chance to rise.
const hitsAtOnce = 24

// An adder multiplies a query with the vectors of an index, a block of items at a time.
type adder struct {
	sums *[blockItems]int16 // all 0 between blocks; on their own they begin with a cache line
	hits [hitsAtOnce + kernel.SumsStep]uint32

	terms     []term
	tail      tail
	first     int  // item of the current block
	size      int  // of the block, padded
	end       int  // the item from which on none is wanted
	collected int  // places
	sparse    bool // it is quicker to go through the postings again than through all the sums
}

// start makes the next block the first.
func (a *adder) start(terms []term, end int) {
	if a.sums == nil {
		a.sums = new([blockItems]int16)
	} else if a.pending() {
		clear(a.sums[:])
	}
	for i := range terms {
		terms[i].rest = terms[i].list
	}
	a.terms = terms
	a.end = end
	a.collected = a.size
}

// addBlock adds up the products in the next block that has any, and reports whether there is one.
func (a *adder) addBlock() bool {
	block := math.MaxInt32 / blockItems
	for i := range a.terms {
		if rest := a.terms[i].rest; len(rest) > 0 {
			block = min(block, rest.block())
		}
	}
	a.first = block * blockItems
	if a.first >= a.end {
		return false
	}
	added := 0
	for i := range a.terms {
		t := &a.terms[i]
		t.run = nil
		if len(t.rest) > 0 && t.rest.block() == block {
			t.run, t.rest = t.rest.cut()
			kernel.AddProducts(a.sums, t.run, t.weight)
			added += len(t.run)
		}
	}
	a.size = min(blockItems, len(a.tail.lengths)-a.first)
	a.collected = 0
	a.sparse = added*kernel.SumsAtOnce() < a.size
	return true
}

// pending reports whether some of the block's sums have yet to be collected.
func (a *adder) pending() bool { return a.collected < a.size }

// collect goes on through the block, and appends the items whose sum and tail
// come to least or more. No tail may reach that alone.
func (a *adder) collect(found []candidate, least int) []candidate {
	lengths, weight := a.tail.lengths[a.first:], a.tail.weight
	if !a.sparse {
		var n int
		n, a.collected = kernel.CollectSums(a.hits[:], a.sums[:a.size], lengths, a.collected, weight, least)
		for _, hit := range a.hits[:n] {
			if item := a.first + int(uint16(hit)); item < a.end {
				found = append(found, newCandidate(item, int(hit>>16)))
			}
		}
		return found
	}
	for i := range a.terms {
		for _, p := range a.terms[i].run {
			place := int(p & (blockItems - 1))
			score := int(a.sums[place])
			a.sums[place] = 0
			if a.first+place >= a.end {
				continue
			}
			score += weight * int(lengths[place])
			if score >= least {
				found = append(found, newCandidate(a.first+place, score))
			}
		}
	}
	a.collected = a.size
	return found
}
