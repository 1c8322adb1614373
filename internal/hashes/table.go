package hashes

import (
	"iter"
	"math/bits"
	"slices"

	"github.com/nearby-go/nearby/internal/counting"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A table has an entry for each item, in buckets by key t of group g. An entry is
// the item's group, turned so that the key comes lowest, with the item's number
// written over the key and a few bits more. What is left of the group rejects
// most of a bucket with no further access to memory.
type table struct {
	shape
	g, t     int
	flips    int      // in the keys of the buckets that one stage visits
	itemMask uint64   // the bits of an entry that hold its item
	starts   []int32  // where each bucket begins, and the last one ends
	entries  []uint64 // their items ascend within a bucket
}

// table returns the table of stage (flips·T + t)·G + g.
func (x *index) table(stage int) table {
	i, size := stage%x.tables(), 1<<x.KeyBits+1
	return table{
		shape: x.shape, g: i % int(x.Groups), t: i / int(x.Groups), flips: stage / x.tables(),
		itemMask: 1<<bits.Len(uint(x.n)) - 1, starts: x.starts[i*size:][:size], entries: x.entries[i*x.n:],
	}
}

// locate returns a group's key, and its entry without an item.
func (tb *table) locate(group uint64) (key int, entry uint64) {
	group = bits.RotateLeft64(group, -tb.t*int(tb.KeyBits))
	return int(group) & (len(tb.starts) - 2), group &^ tb.itemMask
}

// fill is a counting sort of all the items, given their groups.
func (tb *table) fill(groups []uint64) {
	for _, group := range groups {
		key, _ := tb.locate(group)
		tb.starts[key]++
	}
	counting.Ends(tb.starts, 0)
	for item, group := range slices.Backward(groups) {
		key, entry := tb.locate(group)
		tb.starts[key]--
		tb.entries[tb.starts[key]] = entry | uint64(item)
	}
}

func (tb *table) bucket(key int) kernel.Span {
	return kernel.Span{From: tb.starts[key], To: tb.starts[key+1]}
}

func (tb *table) item(at int32) int32 { return int32(tb.entries[at] & tb.itemMask) }

// limit returns the most bits in which two entries differ if d_g·G + g ≤ reach.
// The flips of their keys are part of d_g.
func (tb *table) limit(reach int) int {
	return (reach-tb.g+int(tb.Groups))/int(tb.Groups) - 1 - tb.flips // rounded down even below 0
}

// near returns, in the memory of dst, the places in the spans whose entries are within that limit of one.
func (tb *table) near(dst []kernel.Match, spans []kernel.Span, entry uint64, reach int) []kernel.Match {
	return kernel.NearBits(dst[:0], tb.entries, 0, spans, []uint64{entry}, ^tb.itemMask, tb.limit(reach))
}

// masks yields the keys that have as many ones as the stage has flips.
func (tb *table) masks() iter.Seq[int] {
	return func(yield func(int) bool) {
		for mask := uint(1)<<tb.flips - 1; mask < 1<<tb.KeyBits; {
			if !yield(int(mask)) || mask == 0 {
				return
			}
			// Carry the lowest run of ones a place up, and move the rest of that run to the bottom.
			carried := mask + mask&-mask
			mask = carried | (mask^carried)>>2>>bits.TrailingZeros(mask)
		}
	}
}
