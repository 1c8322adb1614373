package kernel

import (
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"
)

func TestLookUp(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	span := func(n int32) Span {
		from := random.Int32N(n + 1)
		return Span{from, from + random.Int32N(n-from+1)}
	}
	for range 500 {
		n := random.Int32N(200)
		entries := make([]uint64, n+BitsPadding)
		for i := range entries {
			entries[i] = random.Uint64() &^ 0x3fffff00 // four keys, and 256 items
		}
		lookups, want, total := make([]Lookup, random.IntN(6)), []int32{-1}, 0
		for i := range lookups {
			l := Lookup{span(n), random.Uint32N(4) << 30, random.Uint32(), span(256), []int64{-2, 13, 16, 40}[random.IntN(4)]}
			lookups[i], total = l, total+int(l.Entries.To-l.Entries.From)
			for _, e := range entries[l.Entries.From:l.Entries.To] {
				item, differ := int32(e&255), int64(bits.OnesCount64(e>>32^uint64(l.Signature)))
				if uint32(e)>>30 == l.Key>>30 && differ <= l.Limit && l.Items.From <= item && item < l.Items.To {
					want = append(want, item)
				}
			}
		}
		eachLevel(func(l level) {
			guarded := slices.Repeat([]int32{-1}, total+2)
			if got := LookUp(guarded[:1:total+1], entries, lookups); !slices.Equal(got, want) || guarded[total+1] != -1 {
				t.Fatalf("level %d, %v: got %v, want %v", l, lookups, got, want)
			}
		})
	}
}

func TestLookUpSplitsLongWork(t *testing.T) {
	const n = 3*maxEntries + 1
	entries, want := make([]uint64, n+BitsPadding), make([]int32, n)
	for i := range want {
		entries[i], want[i] = uint64(i), int32(i)
	}
	lookups := []Lookup{{Entries: Span{0, 7}, Items: Span{0, n}}, {Entries: Span{7, n}, Items: Span{0, n}}}
	eachLevel(func(l level) {
		if got := LookUp(nil, entries, lookups); !slices.Equal(got, want) {
			t.Errorf("level %d: found %d items, want all %d in order", l, len(got), n)
		}
	})
}
