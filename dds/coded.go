package dds

import (
	"fmt"
	"math"
	"math/bits"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
)

// coded reads one-byte codes of projected points. A projection bounds gaps
// from below, and by the triangle inequality
//
//	gap(q, x) ≥ gap(code(q), code(x)) - error(q) - error(x).
//
// The items lie in the order of a k-d tree over the leading dimensions, so a box
// around a leaf is a bound too. Gaps are in the projection's units.
type coded struct {
	points        bnb.Points
	coder         coder
	norm          float64 // of the codes
	term, boxTerm kernel.Term
	projection

	items  []int32       // for each slot
	copies []int32       // for each item, the next that equals it, or 0; only the first has a slot
	boxes  []uint32      // for each leaf, as kernel.Near wants them
	leaves []int32       // each one's frame
	frames []float64     // a centre and a step for each frame; the first is shared
	codes  []byte        // block after block
	words  []kernel.Word // for each slot; under L2, again for each stage
}

// newCoded serves any Lp by the codes of the nearest norm that has a kernel.
func newCoded(points bnb.Points) *coded {
	switch p := points.Norm(); {
	case p < 1.4:
		return &coded{points: points, coder: grid{}, norm: 1, term: kernel.AbsoluteGap, boxTerm: kernel.AbsoluteGap}
	case p < 6:
		return &coded{points: points, coder: scaled{}, norm: 2, term: kernel.Product, boxTerm: kernel.SquaredGap}
	}
	return &coded{points: points, coder: grid{largest: true}, norm: math.Inf(1), term: kernel.LargestGap, boxTerm: kernel.LargestGap}
}

func (c *coded) String() string {
	return fmt.Sprintf("codes of %d %s", c.dims, c.describe())
}

func (c *coded) layout() (string, []any) {
	return "dds-codes/1", []any{
		&c.origin, &c.unit, &c.gain, &c.dims, &c.axes, &c.groups, &c.leads,
		&c.items, &c.copies, &c.boxes, &c.leaves, &c.frames, &c.codes, &c.words,
	}
}

func (c *coded) slots() int { return len(c.items) }

func (c *coded) alike(first, n int) int {
	for i, frame := range c.leaves[first:][:n] {
		if frame != c.leaves[first] {
			return i
		}
	}
	return n
}

// failureCost counts the setting up, and that a failure is fetched and read for one query alone.
func (c *coded) failureCost(queries int) float64 {
	return (1.5 + 150/float64(c.dims)) * float64(min(queries, runQueries))
}

func (c *coded) frame(number int32) frame {
	f := c.frames[int(number)*int(c.dims+1):]
	return frame{f[:c.dims], f[c.dims]}
}

// wordsAt returns each slot's word for a stage.
func (c *coded) wordsAt(stage int) []kernel.Word {
	slots := ceilDiv(len(c.items), kernel.Block) * kernel.Block
	return c.words[min(stage*slots, len(c.words)-slots):]
}

// A codedQuery is what a query needs to read codes.
type codedQuery struct {
	reach float64 // the radius as a gap
	aimed aim     // what the sieve is set for
	sieve kernel.Sieve
	codes [2]code // in the shared frame, and in the latest other
	probe bnb.PointProbe
	image
	shortlist
}

type aim struct {
	frame, stage int32
	reach        float64
}

// A codedRun is the memory in which a run is sifted.
type codedRun struct {
	sieves      [runQueries]*kernel.Sieve
	first, rest [kernel.Tile]kernel.Sifted
}

func (c *coded) begin(q *query) {
	if q.probe = q.search.Probe().(bnb.PointProbe); q.point == nil {
		q.image, q.codes = c.newImage(), [2]code{newCode(int(c.dims)), newCode(int(c.dims))}
	}
	q.aimed.frame, q.codes[0].frame, q.codes[1].frame = -1, -1, -1
	q.candidates, q.due, q.reach = q.candidates[:0], 1, farthest
	c.apply(&q.image, q.probe.Point(), int(c.dims))
	kernel.Near(c.boxTerm, kernel.Boxes, q.lead[:], c.boxes, ceilDiv(len(c.leaves), kernel.Group), math.MaxFloat32, 0, q.leaves)
	c.refresh(q)
}

// farthest exceeds every gap in a projection, and its square fits a float32.
const farthest = 0x1p52

// refresh catches up with the search's radius.
func (c *coded) refresh(q *query) {
	radius := q.search.Radius()
	reach := q.probe.Reach(radius)
	if reach < 0 || math.IsInf(radius, -1) {
		q.reach, q.last = -1, 0
		return
	}
	q.reach = min(q.reach, reach*c.unit*c.gain)
	// The sum for a box takes a few operations in each dimension, from a rounded point.
	sum := (q.reach + q.slack + q.size*0x1p-23) * (1 + 0x1p-17)
	if c.boxTerm == kernel.SquaredGap {
		sum *= sum
	}
	q.last = kernel.NewKey(float32(sum), math.MaxUint32)
}

// code returns the query's code in a frame.
func (c *coded) code(q *query, frame int32) *code {
	code := &q.codes[min(frame, 1)]
	if code.frame != frame {
		code.frame = frame
		c.coder.encode(code, q.point, q.slack, c.frame(frame))
	}
	return code
}

// aim returns the query's sieve for a frame and stage.
func (c *coded) aim(q *query, frame int32, stage int) *kernel.Sieve {
	if wanted := (aim{frame, int32(stage), q.reach}); q.aimed != wanted {
		q.aimed = wanted
		c.coder.aim(&q.sieve, c.code(q, frame), stage, q.reach)
	}
	return &q.sieve
}

// sift reads some blocks, from a slot on, up to the end of a stage.
func (c *coded) sift(slot, blocks, stage int, sieves []*kernel.Sieve, out *[kernel.Tile]kernel.Sifted, found func(int, *kernel.Sifted)) {
	size, words := padded(int(c.dims)), c.wordsAt(stage)[slot:][:blocks*kernel.Block]
	kernel.Sift(c.term, c.codes[slot*size:], kernel.Block*size, min(ends[stage], size), words, sieves, out, found)
}

func (c *coded) read(r *run, tile []*query) (failures int) {
	frame, predicted := c.leaves[r.leaf], int64(r.items*r.end(r.stage))
	for i, q := range tile {
		r.sieves[i], q.dimensions = c.aim(q, frame, r.stage), q.dimensions+predicted
	}
	c.sift(r.leaf*leafSize, ceilDiv(r.items, kernel.Block), r.stage, r.sieves[:len(tile)], &r.first, func(i int, passed *kernel.Sifted) {
		q := tile[i]
		for blocks := passed.Blocks; blocks != 0; blocks &= blocks - 1 {
			// A run may hold leaves that this query has read, or does not need.
			if block := bits.TrailingZeros64(blocks); q.leaves[r.leaf+block/leafBlocks] <= q.last {
				failures += c.finish(r, q, block, passed.Masks[block], &passed.Sums[block])
			}
		}
		if len(q.candidates) >= q.due {
			c.narrow(q)
		}
	})
	return failures
}

// finish reads the rest of a block that has survivors, and nominates those that
// still do. The prediction has then failed for the whole block.
func (c *coded) finish(r *run, q *query, block int, survivors uint64, sums *[kernel.Block]int32) (failures int) {
	frame, last := c.leaves[r.leaf], r.count-1
	first, items := r.leaf*leafSize+block*kernel.Block, min(r.items-block*kernel.Block, kernel.Block)
	if survivors &= math.MaxUint64 >> (kernel.Block - items); survivors != 0 && r.stage < last {
		// The first dimensions are in the cache, and quicker to sum again than to carry over.
		var passed uint64
		c.sift(first, 1, last, []*kernel.Sieve{c.aim(q, frame, last)}, &r.rest, func(_ int, all *kernel.Sifted) {
			passed, sums = all.Masks[0], &all.Sums[0]
		})
		survivors, failures = survivors&passed, items
		q.dimensions += int64(items * (r.total - r.end(r.stage)))
	}
	code, words, filtered := c.code(q, frame), c.wordsAt(last), q.search.Filtered()
	for ; survivors != 0; survivors &= survivors - 1 {
		i := bits.TrailingZeros64(survivors)
		if slot := first + i; !filtered || c.admitted(q.search, c.items[slot]) >= 0 {
			q.nominate(slot, c.coder.gap(code, sums[i], words[slot]))
		}
	}
	return failures
}
