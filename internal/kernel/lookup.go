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

// LookUp appends to dst, in order, the items that the lookups find. The entries
// must go on for [BitsPadding] words after the buckets.
func LookUp(dst []int32, entries []uint64, lookups []Lookup) []int32 {
	total := 0
	for i := range lookups {
		l := &lookups[i]
		if s := l.Entries; s.From < 0 || s.To < s.From || int(s.To) > len(entries)-BitsPadding || l.Items.From < 0 || l.Items.To < l.Items.From {
			panic("kernel: a lookup lies outside the entries")
		}
		total += int(l.Entries.To - l.Entries.From)
	}
	if total == 0 {
		return dst
	}
	dst = slices.Grow(dst, total)
	free := &dst[:cap(dst)][len(dst)]
	switch {
	case active == avx512 && cpu.X86.HasAVX512VPOPCNTDQ:
		return dst[:len(dst)+lookUpVPOPCNT(free, &entries[0], &lookups[0].Entries.From, len(lookups))]
	case active >= avx2:
		return dst[:len(dst)+lookUpAVX2(free, &entries[0], &lookups[0].Entries.From, len(lookups))]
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
