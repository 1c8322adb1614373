package hashes

import (
	"math"
	"slices"

	"github.com/nearby-go/nearby/internal/counting"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A tally selects and sorts the k nearest items of a scan by counting those at
// each distance, which costs far less than replacing results one by one.
type tally struct {
	reach  int            // of the items still to come; k earlier ones beat any farther
	within int            // the items so far that are within reach
	counts []int32        // the items so far at each distance
	kept   []kernel.Match // all that may be results
}

// Sweep scans all the hashes, a block at a time for the whole tile.
// The first blocks are short, since they meet the radius at its widest.
func (x *index) Sweep(tile []*engine.Search) {
	for _, s := range tile {
		t := &engine.Scratch[scratch](s).tally
		t.reach, t.within, t.kept = x.reach(s.Radius()), 0, t.kept[:0]
		t.counts = append(t.counts[:0], make([]int32, t.reach+1)...)
	}
	shared := engine.Scratch[scratch](tile[0])
	shortest := 128
	if tile[0].Filtered() { // then each match costs a call
		shortest = 16
	}
	longest := max(blockSize/x.words/kernel.BitsPadding, 1) * kernel.BitsPadding
	for from, size := 0, 0; from < x.n; from += size {
		size = min(max(from, shortest), longest, x.n-from)
		block := []kernel.Span{{From: int32(from), To: int32(from + size)}}
		for _, s := range tile {
			t, query := &engine.Scratch[scratch](s).tally, s.Probe().(*probe).query
			shared.matches = kernel.NearBits(shared.matches[:0], x.columns, x.n, block, query, math.MaxUint64, t.reach)
			if len(shared.matches) > 0 {
				t.enter(s, shared.matches)
			}
		}
	}
	for _, s := range tile {
		shared.matches = engine.Scratch[scratch](s).tally.sort(shared.matches)
		if s.LowerItemWins() {
			shared.matches = shared.matches[:min(len(shared.matches), s.K())]
		}
		x.offer(s, shared, shared.matches)
	}
}

// enter tallies the admitted matches of a block, shortens the reach, and keeps those that may be results.
func (t *tally) enter(s *engine.Search, matches []kernel.Match) {
	if s.Filtered() {
		matches = slices.DeleteFunc(matches, func(m kernel.Match) bool { return !s.Admits(int(m.Item)) })
	}
	if s.CountAll(len(matches)) {
		return
	}
	counts := t.counts
	for _, m := range matches {
		counts[m.Bits]++
	}
	reach, within := t.reach, t.within+len(matches)
	for k := s.K(); within >= k; reach-- {
		if !s.LowerItemWins() && within-int(counts[reach]) < k { // later ties may still win
			break
		}
		within -= int(counts[reach])
	}
	if reach < t.reach {
		matches = closer(matches, reach+1)
	}
	t.reach, t.within, t.kept = reach, within, append(t.kept, matches...)
}

// closer keeps the matches of at most so many bits, without a branch to mispredict.
func closer(matches []kernel.Match, limit int) []kernel.Match {
	n := 0
	for _, m := range matches {
		matches[n] = m
		n += int(uint32(m.Bits-int32(limit)-1) >> 31)
	}
	return matches[:n]
}

// sort returns, in the memory of dst, the items within reach and those that tie for
// the last places, by distance and number. It spoils the counts.
func (t *tally) sort(dst []kernel.Match) []kernel.Match {
	next := t.counts[:min(t.reach+2, len(t.counts))]
	total := counting.Starts(next, 0)
	dst = slices.Grow(dst[:0], int(total))[:total]
	for _, m := range t.kept {
		if int(m.Bits) < len(next) {
			dst[next[m.Bits]] = m
			next[m.Bits]++
		}
	}
	return dst
}

// offer hands over the sorted matches that no table has. In that order none displaces another.
func (x *index) offer(s *engine.Search, w *scratch, matches []kernel.Match) {
	triedTables := x.hopeful(s)
	for chunk := range slices.Chunk(matches, chunkSize) {
		n := 0
		for _, m := range chunk {
			if !triedTables || !s.Seen(int(m.Item)) {
				w.items[n], w.distances[n] = m.Item, float64(m.Bits)
				n++
			}
		}
		s.OfferAll(w.items[:n], w.distances[:n])
	}
}
