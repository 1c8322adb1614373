package hashes

import (
	"math/bits"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A tally selects the k nearest items of a scan by counting those at each
// distance, which costs far less than replacing results one by one.
type tally struct {
	reach  int   // of the items still to come; k earlier ones beat any farther
	within int   // the items so far that are within reach
	counts []int // the items so far at each distance
	kept   []candidate
}

type candidate struct{ item, distance int32 }

// Sweep scans all the hashes, a block at a time for the whole tile.
// The first blocks are short, since they meet the radius at its widest.
func (x *index) Sweep(tile []*bnb.Search) {
	for _, s := range tile {
		t := &bnb.Scratch[scratch](s).tally
		t.reach, t.within, t.kept = x.reach(s.Radius()), 0, t.kept[:0]
		t.counts = append(t.counts[:0], make([]int, t.reach+1)...)
	}
	n, found := x.store.n, &bnb.Scratch[scratch](tile[0]).found
	longest := max(blockSize/x.store.words/kernel.BitsPadding, 1) * kernel.BitsPadding
	for from, size := 0, 0; from < n; from += size {
		size = min(max(from, kernel.BitsPadding), longest, n-from)
		block := []kernel.Span{{From: int32(from), To: int32(from + size)}}
		for _, s := range tile {
			t, query := &bnb.Scratch[scratch](s).tally, s.Probe().(*Probe).query
			*found = kernel.NearBits((*found)[:0], x.columns, n, block, query, t.reach)
			for _, item := range *found {
				d := 0
				for i, word := range query {
					d += bits.OnesCount64(word ^ x.columns[i*n+int(item)])
				}
				if d <= t.reach && s.Admits(int(item)) {
					t.add(candidate{item, int32(d)}, s.K())
				}
			}
		}
	}
	for _, s := range tile {
		bnb.Scratch[scratch](s).tally.offer(s, x.hopeful(s))
	}
}

func (t *tally) add(c candidate, k int) {
	t.kept = append(t.kept, c)
	t.counts[c.distance]++
	for t.within++; t.within >= k; t.reach-- {
		t.within -= t.counts[t.reach]
	}
}

// offer hands over the items within reach, and then those that tie for the last
// places. In that order none displaces another.
func (t *tally) offer(s *bnb.Search, skipSeen bool) {
	offer := func(c candidate) {
		if (!skipSeen || !s.Seen(int(c.item))) && s.Spend(1) {
			s.Offer(int(c.item), float64(c.distance))
		}
	}
	ties := t.kept[:0]
	for _, c := range t.kept {
		if d := int(c.distance); d <= t.reach {
			offer(c)
		} else if d == t.reach+1 {
			ties = append(ties, c)
		}
	}
	for _, c := range ties {
		offer(c)
	}
}
