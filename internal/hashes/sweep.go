package hashes

import (
	"math/bits"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A tally selects and sorts the k nearest items of a scan by counting those at
// each distance, which costs far less than replacing results one by one.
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
	const shortest = 32
	longest := max(blockSize/x.store.words/kernel.BitsPadding, 1) * kernel.BitsPadding
	for from, size := 0, 0; from < n; from += size {
		size = min(max(from, shortest), longest, n-from)
		block := []kernel.Span{{From: int32(from), To: int32(from + size)}}
		for _, s := range tile {
			t, query := &bnb.Scratch[scratch](s).tally, s.Probe().(*Probe).query
			*found = kernel.NearBits((*found)[:0], x.columns, n, block, query, t.reach)
			kernel.PrefetchRows(x.store.rows, 8*x.store.words, *found) // to return them
			x.enter(t, s, *found)
		}
	}
	for _, s := range tile {
		w := bnb.Scratch[scratch](s)
		*found = w.tally.sort(*found)
		w.offer(s, (*found)[:min(len(*found), s.K())], x.hopeful(s))
	}
}

// enter tallies the admitted items of a block, and then shortens the reach.
func (x *index) enter(t *tally, s *bnb.Search, items []int32) {
	query, n, kept, counts := s.Probe().(*Probe).query, x.store.n, t.kept, t.counts
	for _, item := range items {
		if !s.Admits(int(item)) {
			continue
		}
		d := bits.OnesCount64(query[0] ^ x.columns[item])
		for i := 1; i < len(query); i++ {
			d += bits.OnesCount64(query[i] ^ x.columns[i*n+int(item)])
		}
		kept = append(kept, candidate{item, int32(d)})
		counts[d]++
	}
	t.within, t.kept = t.within+len(kept)-len(t.kept), kept
	for ; t.within >= s.K(); t.reach-- {
		t.within -= counts[t.reach]
	}
}

// sort returns, in the memory of items, those within reach and those that tie for
// the last places, by distance and number. It leaves in counts where each distance ends.
func (t *tally) sort(items []int32) []int32 {
	t.counts = t.counts[:min(t.reach+2, len(t.counts))]
	next, total := t.counts, 0
	for d, count := range next {
		next[d], total = total, total+count
	}
	items = slices.Grow(items[:0], total)[:total]
	for _, c := range t.kept {
		if d := int(c.distance); d < len(next) {
			items[next[d]] = c.item
			next[d]++
		}
	}
	return items
}

// offer hands over the sorted items. In that order none displaces another.
func (w *scratch) offer(s *bnb.Search, items []int32, skipSeen bool) {
	d, ends := 0, w.tally.counts
	for from := 0; from < len(items); from += len(w.distances) {
		chunk, n := items[from:min(from+len(w.distances), len(items))], 0
		for i, item := range chunk {
			for from+i >= ends[d] {
				d++
			}
			if chunk[n], w.distances[n] = item, float64(d); !skipSeen || !s.Seen(int(item)) {
				n++
			}
		}
		s.OfferAll(chunk[:n], w.distances[:n])
	}
}
