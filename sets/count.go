package sets

import (
	"math/bits"
	"slices"

	"github.com/nearby-go/nearby/internal/kernel"
)

// count works out how many elements each set of a fitting size shares with the
// query, which gives its distance. It offers the sets from the best size outwards,
// so that the radius shrinks early.
func (w *search) count() {
	from, best, to := w.window()
	first := from / lineRanks * kernel.BitmapWords
	w.reset(paddedWords(to)-first, len(w.query.tokens))
	for _, key := range w.rare {
		for _, rank := range between(w.list(int32(key)), from, to) {
			w.increment(int(rank) - 64*first)
		}
	}
	w.added = w.added[:0]
	for _, token := range w.common {
		w.added = append(w.added, w.bitmap(token)[first:])
	}
	kernel.AddBitmaps(w.planes, w.width, w.added)

	w.collect(first, best/64, (to+63)/64, 1)
	w.collect(first, best/64-1, from/64-1, -1)
}

// collect offers the sets of some words that share enough. A set x is within r
// only if it shares at least (|query| + |x|)·(1 - r)/(2 - r) elements.
func (w *search) collect(first, from, to, step int) {
	size, enough := int32(-1), 0
	for word := from; word != to; word += step {
		if smallest := w.sizes[64*word]; smallest != size {
			r := min(max(w.Radius(), 0), 1)
			size, enough = smallest, 1+int((float64(w.query.size)+float64(smallest))*(1-r)/(2-r)-0x1p-10) // slack for rounding
		}
		for found := w.atLeast(word-first, enough); found != 0; found &= found - 1 {
			rank := 64*word + bits.TrailingZeros64(found)
			w.offer(rank, w.at(rank-64*first))
			size = -1 // the radius may have shrunk
		}
	}
}

// A counter is many counters, sliced so that one operation works on 64 of them:
// planes[p*width+i] holds bit p of those of word i.
type counter struct {
	planes []uint64
	width  int
	added  [][]uint64
}

// reset makes so many words of counters that reach most, all at zero.
func (c *counter) reset(width, most int) {
	n := width * max(bits.Len(uint(most)), kernel.MinPlanes)
	c.planes, c.width = slices.Grow(c.planes[:0], n)[:n], width
	clear(c.planes)
}

func (c *counter) increment(i int) {
	for word, carry := i>>6, uint64(1)<<(i&63); carry != 0; word += c.width {
		c.planes[word] ^= carry
		carry &^= c.planes[word]
	}
}

func (c *counter) at(i int) (count int) {
	for word, p := i>>6, 0; word < len(c.planes); word, p = word+c.width, p+1 {
		count |= int(c.planes[word]>>(i&63)&1) << (p & 31)
	}
	return count
}

// atLeast returns a bit for each counter of a word that is n or more.
func (c *counter) atLeast(word, n int) uint64 {
	enough := ^uint64(0) // judging by the low bits alone
	for ; word < len(c.planes); word, n = word+c.width, n>>1 {
		if n&1 == 1 {
			enough &= c.planes[word]
		} else {
			enough |= c.planes[word]
		}
	}
	if n > 0 {
		return 0
	}
	return enough
}
