package kernel

import (
	"math/bits"
	"slices"

	"golang.org/x/sys/cpu"
)

// A Lookup searches a bucket of a hash table. An entry has a signature in its
// high half. Its low half is an item, mixed by xor with some bits of its key.
type Lookup struct {
	Entries   Span
	Key       uint32 // unmixes the item; an entry of another key then lies beyond Items
	Signature uint32
	Items     Span  // those that are wanted
	Limit     int64 // on the bits in which the signatures differ
}

// One call of a kernel, which the runtime cannot preempt, takes at most so many
// entries and lookups. Either are a third of a millisecond if none is cached.
const (
	maxEntries = 1 << 16
	maxLookups = 1 << 12
)

// LookUp appends to dst, in order, the items that the lookups find. The entries
// must go on for [BitsPadding] words after the buckets.
func LookUp(dst []int32, entries []uint64, lookups []Lookup) []int32 {
	var total int64
	for i := range lookups {
		bucket, items := lookups[i].Entries, lookups[i].Items
		if bucket.From < 0 || bucket.To < bucket.From || int(bucket.To) > len(entries)-BitsPadding || items.From < 0 || items.To < items.From {
			panic("kernel: a lookup lies outside the entries")
		}
		total += int64(bucket.To - bucket.From)
	}
	if total == 0 {
		return dst
	}
	if total > maxEntries || len(lookups) > maxLookups {
		first, second := halve(lookups)
		return LookUp(LookUp(dst, entries, first), entries, second)
	}
	dst = slices.Grow(dst, int(total))
	free := &dst[:cap(dst)][len(dst)]
	switch {
	case active == avx512 && cpu.X86.HasAVX512VPOPCNTDQ:
		return dst[:len(dst)+lookUpVPOPCNT(free, &entries[0], &lookups[0].Entries.From, len(lookups))]
	case active >= avx2:
		return dst[:len(dst)+lookUpAVX2(free, &entries[0], &lookups[0].Entries.From, len(lookups))]
	case active == neon:
		return dst[:len(dst)+lookUpNEON(free, &entries[0], &lookups[0].Entries.From, len(lookups))]
	}
	for _, l := range lookups {
		for _, entry := range entries[l.Entries.From:l.Entries.To] {
			if int64(bits.OnesCount32(uint32(entry>>32)^l.Signature)) > l.Limit {
				continue
			}
			if item := int32(uint32(entry) ^ l.Key); l.Items.From <= item && item < l.Items.To {
				dst = append(dst, item)
			}
		}
	}
	return dst
}

// halve splits some lookups, or the bucket of a single one.
func halve(lookups []Lookup) (first, second []Lookup) {
	if len(lookups) > 1 {
		return lookups[:len(lookups)/2], lookups[len(lookups)/2:]
	}
	bucket := lookups[0].Entries
	middle := bucket.From + (bucket.To-bucket.From)/2
	halves := []Lookup{lookups[0], lookups[0]}
	halves[0].Entries.To = middle
	halves[1].Entries.From = middle
	return halve(halves)
}
