package sets

import (
	"math"
	"math/bits"
	"slices"

	"github.com/nearby-go/nearby/internal/kernel"
)

const (
	// pollWords is the number of words of bitmaps to add between two looks at the context, in under a millisecond.
	pollWords = 1 << 21
	// prefetchedWords of each bitmap are fetched while the lists are counted. The kernel asks for the rest.
	prefetchedWords = 32
	// countSlack is far more than rounding can add to a number of shared elements.
	countSlack = 0x1p-10
)

// count works out how many elements each set of a fitting size shares with the
// query, which gives its distance. It offers the sets from the best size outwards,
// so that the radius shrinks early.
func (w *search) count() {
	w.shareRadius = math.NaN()
	in := w.window()
	if in.from == in.to || !w.add(in) {
		return
	}
	for _, c := range in.larger {
		if c.from >= in.to || !w.collect(c.size, c.from, min(c.to, in.to)) {
			break
		}
	}
	for _, c := range slices.Backward(in.smaller) {
		if !w.collect(c.size, c.from, min(c.to, in.to)) {
			break
		}
	}
}

// add counts the query's lists and bitmaps, and reports false if the query has ended meanwhile.
func (w *search) add(in window) bool {
	w.reset(in.from, in.to, len(w.query.tokens))
	w.addends = w.addends[:0]
	for _, token := range w.common {
		bitmap := w.bitmap(token)[w.first:]
		w.addends = append(w.addends, bitmap)
		kernel.Prefetch(bitmap[:min(w.width, prefetchedWords)])
	}
	for _, r := range w.rare {
		if w.Stopped() {
			return false
		}
		w.increment(between(w.list(r.token()), in.from, in.to))
	}
	passes := 1 + pollWords/kernel.BitmapsAtOnce/w.width
	for some := range slices.Chunk(w.addends, passes*kernel.BitmapsAtOnce) {
		if w.Stopped() {
			return false
		}
		kernel.AddBitmaps(w.planes, w.width, some)
	}
	return true
}

// collect offers the sets from one rank up to another, all of one size, that share enough.
// It reports false if none of that size can, or the query has ended.
func (w *search) collect(size, from, to int) bool {
	enough := w.enough(size)
	if enough > min(size, len(w.query.tokens)) || w.Stopped() {
		return false
	}
	for quad := from / quadRanks; quad*quadRanks < to; quad++ {
		if a, b, c, d := w.atLeast(quad, enough); a|b|c|d != 0 {
			first := quad * quadRanks
			enough = w.collectQuad(size, enough, max(from, first), min(to, first+quadRanks), [...]uint64{a, b, c, d})
		}
	}
	return true
}

// collectQuad is collect for ranks within a quad, given which share enough. It returns what is enough afterwards.
func (w *search) collectQuad(size, enough, from, to int, words [4]uint64) int {
	for first := from &^ 63; first < to; first += 64 {
		word := &words[uint(first)/64%4]
		for found := *word & lowBits(to-first) &^ lowBits(from-first); found != 0; found &= (found - 1) & *word {
			rank := first + bits.TrailingZeros64(found)
			shared := w.at(rank)
			// The items of one size ascend, so if this one loses, even on a tie, later ones must share more.
			needed := shared + 1
			if w.offer(rank, size, shared) {
				needed = w.enough(size)
			}
			if needed > enough {
				enough = needed
				words[0], words[1], words[2], words[3] = w.atLeast(from/quadRanks, enough)
			}
		}
	}
	return enough
}

// lowBits returns a word whose lowest n bits are set, for any n.
func lowBits(n int) uint64 { return 1<<uint(max(n, 0)) - 1 }

// enough returns the fewest elements that a result of some size shares.
// A set x is within r only if it shares at least (|query| + |x|)·(1 - r)/(2 - r).
func (w *search) enough(size int) int {
	if radius := w.Radius(); radius != w.shareRadius {
		r := min(max(radius, 0), 1)
		w.share = (1 - r) / (2 - r)
		w.shareRadius = radius
	}
	return 1 + int((float64(w.query.size)+float64(size))*w.share-countSlack)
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

func (c *counters) increment(ranks []int32) {
	planes := c.planes
	first, width := c.first, c.width
	for _, rank := range ranks {
		carry := uint64(1) << (rank & 63)
		for i := int(rank>>6) - first; carry != 0; i += width {
			old := planes[i]
			planes[i] = old ^ carry
			carry &= old
		}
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

// quadRanks is the number of counters in four words, which fill the processor better than one.
const quadRanks = 4 * 64

// atLeast returns a bit for each counter of four words that is n or more, for a positive n.
func (c *counters) atLeast(quad, n int) (w, x, y, z uint64) {
	const all = ^uint64(0)
	w, x, y, z = all, all, all, all // judging by the low bits alone
	planes := c.planes
	var high uint64 // most quads have no counter with as many bits as n
	for i := 4*quad - c.first + (bits.Len(uint(n))-1)*c.width; i < len(planes); i += c.width {
		p := planes[i : i+4 : i+4]
		high |= p[0] | p[1] | p[2] | p[3]
	}
	if high == 0 {
		return 0, 0, 0, 0
	}
	zeros := bits.TrailingZeros(uint(n)) // any counter has as much there
	n >>= zeros
	for i := 4*quad - c.first + zeros*c.width; i < len(planes); i += c.width {
		p := planes[i : i+4 : i+4]
		if n&1 == 1 {
			w, x, y, z = w&p[0], x&p[1], y&p[2], z&p[3]
		} else {
			w, x, y, z = w|p[0], x|p[1], y|p[2], z|p[3]
		}
		n >>= 1
	}
	if n > 0 {
		return 0, 0, 0, 0
	}
	return w, x, y, z
}
