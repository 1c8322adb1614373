package kernel

import (
	"math"
	"math/bits"
	"slices"

	"golang.org/x/sys/cpu"
)

// A Span is the items from From up to, but not including, To.
type Span struct{ From, To int32 }

// Len returns the number of items.
func (s Span) Len() int { return int(s.To - s.From) }

// BitsPadding is the number of words that [NearBits] may read beyond a span's end.
const BitsPadding = 16

// maxPairedLimit is the limit, for each pair of words, below which AVX2 first tries a bound.
// It counts bits slowly, and popcount(a|b) ≤ popcount(a) + popcount(b) takes half the counting.
// Between unrelated hashes that bound is about 48 for each pair.
const maxPairedLimit = 36

// maxNEONWords is the longest query whose counts of bits NEON can hold, in an int16.
const maxNEONWords = math.MaxInt16 / 64

// A Match is an item and the number of bits in which it differs from a query.
type Match struct{ Item, Bits int32 }

// NearBits appends to dst, in the order of the spans, their items that differ
// from the query in at most limit bits, where the first word counts only under
// the mask. Word j of item i is columns[j*stride+i], and the query has from 1 to
// 2²⁴ words. The last column must go on for [BitsPadding] words after the spans.
// Dst grows to have room for all the items, and as much padding. The runtime
// cannot preempt the call, so the spans should hold well under a million words.
func NearBits(dst []Match, columns []uint64, stride int, spans []Span, query []uint64, mask uint64, limit int) []Match {
	room := len(columns[(len(query)-1)*stride:]) - BitsPadding
	total := 0
	for _, s := range spans {
		if s.From < 0 || s.To < s.From || int(s.To) > room {
			panic("kernel: a span lies outside the columns")
		}
		total += s.Len()
	}
	if total == 0 || limit < 0 {
		return dst
	}
	dst = slices.Grow(dst, total+BitsPadding)
	limit = min(limit, 64*len(query))
	free := &dst[:cap(dst)][len(dst)].Item
	var found int
	switch {
	case active == avx512 && cpu.X86.HasAVX512VPOPCNTDQ:
		found = nearBitsVPOPCNT(free, &columns[0], stride, &spans[0].From, len(spans), query, mask, limit)
	case active >= avx2 && mask == math.MaxUint64 && limit < len(query)/2*maxPairedLimit:
		found = nearBitsPairedAVX2(free, &columns[0], stride, &spans[0].From, len(spans), query, mask, limit)
	case active >= avx2:
		found = nearBitsAVX2(free, &columns[0], stride, &spans[0].From, len(spans), query, mask, limit)
	case active == neon && len(query) <= maxNEONWords:
		found = nearBitsNEON(free, &columns[0], stride, &spans[0].From, len(spans), query, mask, limit)
	default:
		return nearBits(dst, columns, stride, spans, query, mask, limit)
	}
	return dst[:len(dst)+found]
}

func nearBits(dst []Match, columns []uint64, stride int, spans []Span, query []uint64, mask uint64, limit int) []Match {
	first, rest := query[0], query[1:]
	for _, s := range spans {
		for i, word := range columns[s.From:s.To] {
			d := bits.OnesCount64((word ^ first) & mask)
			for j, q := range rest {
				d += bits.OnesCount64(columns[(j+1)*stride+int(s.From)+i] ^ q)
			}
			if d <= limit {
				dst = append(dst, Match{s.From + int32(i), int32(d)})
			}
		}
	}
	return dst
}
