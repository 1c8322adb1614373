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
	i := stage % x.tables()
	size := x.startsPerTable()
	return table{
		shape:    x.shape,
		g:        i % int(x.Groups),
		t:        i / int(x.Groups),
		flips:    stage / x.tables(),
		itemMask: 1<<bits.Len(uint(x.n)) - 1,
		starts:   x.starts[i*size:][:size],
		entries:  x.entries[i*x.n:],
	}
}

// locate returns a group's key, and its entry without an item.
func (tb *table) locate(group uint64) (key int, entry uint64) {
	group = bits.RotateLeft64(group, -tb.t*int(tb.KeyBits))
	keys := len(tb.starts) - 1 // a power of two
	return int(group) & (keys - 1), group &^ tb.itemMask
}

// fill sorts all the items into their buckets, given their groups.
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

// limit returns the most bits in which two entries differ if d_g·G + g ≤ radius.
// The flips of their keys are part of d_g.
func (tb *table) limit(radius int) int {
	groups := int(tb.Groups)
	inGroup := (radius-tb.g+groups)/groups - 1 // rounded down even below 0
	return inGroup - tb.flips
}

// near returns, in the memory of dst, the places in the spans whose entries are within that limit of one.
func (tb *table) near(dst []kernel.Match, spans []kernel.Span, entry uint64, radius int) []kernel.Match {
	return kernel.NearBits(dst[:0], tb.entries, 0, spans, []uint64{entry}, ^tb.itemMask, tb.limit(radius))
}

// masks yields the keys that have as many ones as the stage has flips.
func (tb *table) masks() iter.Seq[int] {
	return func(yield func(int) bool) {
		for mask := uint(1)<<tb.flips - 1; mask < 1<<tb.KeyBits; {
			if !yield(int(mask)) || mask == 0 {
				return
			}
			// Gosper's hack: carry the lowest run of ones a place up, and move the rest of that run to the bottom.
			carried := mask + mask&-mask
			mask = carried | (mask^carried)>>2>>bits.TrailingZeros(mask)
		}
	}
}

const (
	// blockSize is about the most words that one call of the kernel reads. They fit the
	// first-level cache and take a microsecond, and their matches need little memory.
	blockSize = 4096
	// maxSpan is the most entries of a bucket to take as one piece.
	maxSpan = blockSize / 4
)

// appendBucket appends a bucket to some spans, in pieces if it is long.
func appendBucket(spans []kernel.Span, bucket kernel.Span) []kernel.Span {
	for ; bucket.To-bucket.From > maxSpan; bucket.From += maxSpan {
		spans = append(spans, kernel.Span{From: bucket.From, To: bucket.From + maxSpan})
	}
	return append(spans, bucket)
}

// cutBlock returns the spans for the next call of the kernel, and the rest.
func cutBlock(spans []kernel.Span) (block, rest []kernel.Span) {
	size := 0
	for i, span := range spans {
		size += span.Len() + kernel.BitsPadding
		if size > blockSize {
			return spans[:i+1], spans[i+1:]
		}
	}
	return spans, nil
}
