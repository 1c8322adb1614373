package hashes

import (
	"math"
	"slices"

	"github.com/nearby-go/nearby/internal/counting"
	"github.com/nearby-go/nearby/internal/engine"
	"github.com/nearby-go/nearby/internal/kernel"
)

// A sweep's first blocks meet the radius at its widest, so they are short. Each is as long as all before it.
const (
	firstBlock         = 128
	firstFilteredBlock = 16 // each match then costs a call of the filter
)

// Sweep scans all the hashes, a block at a time for the whole tile.
func (x *index) Sweep(tile []*engine.Search) {
	for _, s := range tile {
		tallyOf(s).reset(x.wholeRadius(s.Radius()))
	}
	shared := engine.Scratch[scratch](tile[0])
	shortest := firstBlock
	if tile[0].Filtered() {
		shortest = firstFilteredBlock
	}
	longest := max(blockSize/x.words/kernel.BitsPadding, 1) * kernel.BitsPadding // whole steps of the kernel
	for from := 0; from < x.n; {
		to := from + min(max(from, shortest), longest, x.n-from)
		if !x.sweepBlock(tile, shared, kernel.Span{From: int32(from), To: int32(to)}) {
			return
		}
		from = to
	}
	for _, s := range tile {
		if !s.Stopped() {
			shared.matches = tallyOf(s).sort(shared.matches)
			x.offer(s, shared, shared.matches)
		}
	}
}

// sweepBlock tallies some hashes for each search, and reports whether any search goes on.
func (x *index) sweepBlock(tile []*engine.Search, w *scratch, block kernel.Span) (running bool) {
	spans := []kernel.Span{block}
	for _, s := range tile {
		if s.Stopped() {
			continue
		}
		running = true
		t := tallyOf(s)
		w.matches = kernel.NearBits(w.matches[:0], x.columns, x.n, spans, s.Probe().(*probe).query, math.MaxUint64, t.radius)
		if len(w.matches) > 0 {
			t.add(s, w.matches)
		}
	}
	return running
}

// offer hands over the sorted matches that no table has. In that order none displaces another.
func (x *index) offer(s *engine.Search, w *scratch, matches []kernel.Match) {
	if s.LowerItemWins() {
		matches = matches[:min(len(matches), s.K())]
	}
	triedTables := x.wantsFew(s)
	for chunk := range slices.Chunk(matches, chunkSize) {
		n := 0
		for _, m := range chunk {
			if !triedTables || !s.Seen(int(m.Item)) {
				w.items[n] = m.Item
				w.distances[n] = float64(m.Bits)
				n++
			}
		}
		s.OfferAll(w.items[:n], w.distances[:n])
		if s.Stopped() {
			return
		}
	}
}

// A tally selects and sorts the k nearest items of a scan by counting those at
// each distance, which costs far less than replacing results one by one.
//
// The scan goes in order of the items, so one that ties with the k-th mostly loses to it.
type tally struct {
	radius int            // for the items still to come; k earlier ones beat any farther
	inside int            // the items so far that are within that radius
	counts []int32        // the items so far at each distance
	kept   []kernel.Match // all that may be results
}

func tallyOf(s *engine.Search) *tally { return &engine.Scratch[scratch](s).tally }

func (t *tally) reset(radius int) {
	t.radius = radius
	t.inside = 0
	t.counts = append(t.counts[:0], make([]int32, radius+1)...)
	t.kept = t.kept[:0]
}

// add counts the admitted matches of a block, shrinks the radius, and keeps those that may be results.
func (t *tally) add(s *engine.Search, matches []kernel.Match) {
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
	t.inside += len(matches)
	before := t.radius
	for k := s.K(); t.inside >= k; t.radius-- {
		nearer := t.inside - int(counts[t.radius])
		if nearer < k && !s.LowerItemWins() { // later ties may still win
			break
		}
		t.inside = nearer
	}
	if t.radius < before {
		matches = within(matches, t.radius+1)
	}
	t.kept = append(t.kept, matches...)
}

// sort returns, in the memory of dst, the items within the radius and those that tie for
// the last places, by distance and number. It spoils the counts.
func (t *tally) sort(dst []kernel.Match) []kernel.Match {
	tie := t.radius + 1
	next := t.counts[:min(tie+1, len(t.counts))]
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

// within keeps the matches of at most so many bits, without a branch to mispredict.
func within(matches []kernel.Match, limit int) []kernel.Match {
	n := 0
	for _, m := range matches {
		matches[n] = m
		n += int(uint32(m.Bits-int32(limit)-1) >> 31) // the sign
	}
	return matches[:n]
}
