package sets

import (
	"math/bits"
	"slices"

	"github.com/nearby-go/nearby/internal/kernel"
)

const (
	// pollWords is the number of words of bitmaps to add between two looks at the context, in under a millisecond.
	pollWords = 1 << 21
	// countSlack is far more than rounding can add to a number of shared elements.
	countSlack = 0x1p-10
)

// count works out how many elements each set of a fitting size shares with the
// query, which gives its distance. It offers the sets from the best size outwards,
// so that the radius shrinks early.
func (w *search) count() {
	from, best, to := w.window()
	if from == to {
		return
	}
	w.reset(from, to, len(w.query.tokens))
	for _, r := range w.rare {
		if w.Stopped() {
			return
		}
		for _, rank := range between(w.list(r.token()), from, to) {
			w.increment(int(rank))
		}
	}
	w.addends = w.addends[:0]
	for _, token := range w.common {
		w.addends = append(w.addends, w.bitmap(token)[w.first:])
	}
	for some := range slices.Chunk(w.addends, kernel.BitmapsAtOnce*(1+pollWords/kernel.BitmapsAtOnce/w.width)) {
		if w.Stopped() {
			return
		}
		kernel.AddBitmaps(w.planes, w.width, some)
	}

	for start := best; start < to && !w.Stopped(); {
		end := min(w.sizeEnd(start), to)
		w.collect(start, end)
		start = end
	}
	for end := best; end > from && !w.Stopped(); {
		start := w.sizeStart(end - 1)
		w.collect(start, end)
		end = start
	}
}

// collect offers the sets from one rank up to another, all of one size, that share enough.
func (w *search) collect(from, to int) {
	enough := w.enough(from)
	last := (to - 1) / 64
	for word := from / 64; word <= last; word++ {
		found := w.atLeast(word, enough)
		if found == 0 {
			continue
		}
		if word == from/64 {
			found &= ^uint64(0) << (from % 64)
		}
		if word == last {
			found &= ^uint64(0) >> (63 - (to-1)%64)
		}
		for found != 0 {
			rank := 64*word + bits.TrailingZeros64(found)
			w.offer(rank, w.at(rank))
			found &= found - 1
			if more := w.enoughToWin(rank); more > enough {
				enough = more
				found &= w.atLeast(word, enough)
			}
		}
	}
}

// enough returns the fewest elements that a result of some rank's size shares.
// A set x is within r only if it shares at least (|query| + |x|)·(1 - r)/(2 - r).
func (w *search) enough(rank int) int {
	r := min(max(w.Radius(), 0), 1)
	return 1 + int((float64(w.query.size)+float64(w.sizes[rank]))*(1-r)/(2-r)-countSlack)
}

// enoughToWin is enough for the sets of one size from a rank on. Their
// items ascend, so once one of them would lose a tie at the radius, all would.
func (w *search) enoughToWin(rank int) int {
	shared := w.enough(rank)
	if !w.Wants(int(w.items[rank]), jaccard(shared, w.query.size, int(w.sizes[rank]))) {
		shared++
	}
	return shared
}

// counters has a counter for each of some ranks. They are sliced, so that one
// operation works on 64 of them: planes[p*width+i] holds bit p of those of word first+i.
type counters struct {
	planes       []uint64
	first, width int
}

// reset makes counters that reach most, all at zero, for the ranks from one up to another.
func (c *counters) reset(from, to, most int) {
	c.first = from / lineRanks * kernel.BitmapWords
	c.width = paddedWords(to) - c.first
	n := c.width * max(bits.Len(uint(most)), kernel.MinPlanes)
	c.planes = slices.Grow(c.planes[:0], n)[:n]
	clear(c.planes)
}

func (c *counters) increment(rank int) {
	carry := uint64(1) << (rank & 63)
	for i := rank>>6 - c.first; carry != 0; i += c.width {
		c.planes[i] ^= carry
		carry &^= c.planes[i]
	}
}

func (c *counters) at(rank int) (count int) {
	plane := 0
	for i := rank>>6 - c.first; i < len(c.planes); i += c.width {
		count |= int(c.planes[i]>>(rank&63)&1) << (plane & 31)
		plane++
	}
	return count
}

// atLeast returns a bit for each counter of a word that is n or more.
func (c *counters) atLeast(word, n int) uint64 {
	enough := ^uint64(0) // judging by the low bits alone
	for i := word - c.first; i < len(c.planes); i += c.width {
		if n&1 == 1 {
			enough &= c.planes[i]
		} else {
			enough |= c.planes[i]
		}
		n >>= 1
	}
	if n > 0 {
		return 0
	}
	return enough
}
