package dds

import (
	"fmt"
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
)

// coded reads one-byte codes of projected points. A projection never stretches
// a gap, and by the triangle inequality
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
	boxes  []uint32      // for each leaf, as kernel.Near wants them
	copies []int32       // for each item, the next that equals it, or 0; only the first has a slot
	leaves []int32       // each one's frame
	frames []float64     // a centre and a step for each frame; the first is shared
	codes  []byte        // block after block
	words  []kernel.Word // for each slot; under L2, again for each stage
}

var aheadK = 4096.0

// A float32 operation errs by a factor of at most 1 ± 2⁻²⁴. These cover sixteen.
const (
	grow   = 1 + 0x1p-20
	shrink = 1 - 0x1p-20
)

// A frame is where the codes of a leaf are measured from.
type frame struct {
	centre []float64
	step   float64 // the side of a cell, for a coder that has a grid
}

// A code is a point in bytes.
type code struct {
	item  bool // or a query
	bytes []byte
	frame int32
	scale float32 // what kernel.Sift takes for it
	error float64
	unit  float64 // under L2 an item's error over its scale; else the frame's step

	totals []kernel.Total // under L2
}

func (c *coded) newCode() code {
	return code{bytes: make([]byte, c.padded()), totals: make([]kernel.Total, ceilDiv(int(c.dims), 8))}
}

// A coder is the arithmetic of the codes under one norm.
type coder interface {
	// encode codes a point, which may itself be off by slack.
	encode(c *code, point []float64, slack float64, f frame)
	// word returns an item's word for a stage.
	word(c *code, stage int) kernel.Word
	// aim sets a sieve to pass all items within reach.
	aim(sieve *kernel.Sieve, c *code, stage int, reach float64)
	// gap returns a lower bound for an item from its sum and word at a stage.
	gap(c *code, stage int, sum int32, word kernel.Word) float64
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

var fc, fo = 1.5, 96.0

// failureCost counts the setting up, and that a failure is read for one query alone.
func (c *coded) failureCost(queries int) float64 {
	return fc * (1 + fo/float64(c.dims)) * float64(min(queries, kernel.Tile))
}

func (c *coded) frame(number int32) frame {
	f := c.frames[int(number)*int(c.dims+1):]
	return frame{f[:c.dims], f[c.dims]}
}

// A codedQuery is a query's point, and its codes in the shared frame and the latest other.
type codedQuery struct {
	aimed aim // what the sieve is set for
	sieve kernel.Sieve
	probe bnb.PointProbe
	image
	codes [2]code
	items []int32
}

type aim struct {
	frame, stage int32
	reach        float64
}

func (c *coded) begin(q *query) {
	if q.probe = q.search.Probe().(bnb.PointProbe); q.point == nil {
		q.image, q.codes = c.newImage(), [2]code{c.newCode(), c.newCode()}
	}
	q.aimed.frame, q.codes[0].frame, q.codes[1].frame = -1, -1, -1
	c.apply(&q.image, q.probe.Point(), int(c.dims))
	kernel.Near(c.boxTerm, kernel.Boxes, q.lead[:], c.boxes, ceilDiv(len(c.leaves), kernel.Group), math.MaxFloat32, 0, q.leaves)
}

// farthest exceeds every gap in a projection, and its square fits a float32.
const farthest = 0x1p52

func (c *coded) limits(q *query) (float64, kernel.Key) {
	reach := q.probe.Reach(q.radius)
	if reach < 0 || math.IsInf(q.radius, -1) {
		return -1, 0
	}
	reach = min(reach*c.unit*c.gain, farthest)
	// The sum for a box takes a few operations in each dimension, from a rounded point.
	sum := (reach + q.slack + q.size*0x1p-23) * (1 + 0x1p-17)
	if c.boxTerm == kernel.SquaredGap {
		sum *= sum
	}
	return reach, key(float32(sum), math.MaxUint32)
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

func (c *coded) sift(w *sweep, tile []*query) {
	sieves, frame := w.sieves[:0], c.leaves[w.leaf]
	for _, q := range tile {
		sieves = append(sieves, c.aim(q, frame, w.stage))
	}
	w.sieves = sieves
	c.run(w.leaf*leafSize, ceilDiv(w.items, kernel.Block), w.stage, sieves, &w.first, func(i int, passed *kernel.Sifted) {
		w.revisit(tile[i], passed)
	})
}

// run sifts some blocks, from a slot on.
func (c *coded) run(slot, blocks, stage int, sieves []*kernel.Sieve, out *[kernel.Tile]kernel.Sifted, found func(int, *kernel.Sifted)) {
	size, n := c.padded(), blocks*kernel.Block
	kernel.Sift(c.term, c.codes[slot*size:], kernel.Block*size, min(ends[stage], size),
		c.wordsAt(stage)[slot:][:n], sieves, out, found)
}

// wordsAt returns each slot's word for a stage.
func (c *coded) wordsAt(stage int) []kernel.Word {
	slots := (len(c.items) + kernel.Block - 1) &^ (kernel.Block - 1)
	return c.words[min(stage*slots, len(c.words)-slots):]
}

func (c *coded) finish(w *sweep, q *query, first int, survivors uint64, sums *[kernel.Block]int32) int {
	frame, last := c.leaves[w.leaf], w.count-1
	if w.stage < last {
		items, passed := min(len(c.items)-first, kernel.Block), uint64(0)
		q.dimensions += int64(items * (w.total - w.end(w.stage)))
		c.run(first, 1, last, []*kernel.Sieve{c.aim(q, frame, last)}, &w.rest, func(_ int, rest *kernel.Sifted) {
			passed, sums = rest.Masks[0], &rest.Sums[0]
		})
		if survivors &= passed; survivors == 0 {
			return items
		}
	}
	code, words, filtered := c.code(q, frame), c.wordsAt(last), q.search.Filtered()
	for i := range eachBit(survivors) {
		if slot := first + i; !filtered || c.admitted(q.search, c.items[slot]) >= 0 {
			q.nominate(slot, c.coder.gap(code, last, sums[i], words[slot]))
		}
	}
	return 0
}

// next returns the next copy of an item, or -1.
func (c *coded) next(item int32) int32 {
	if len(c.copies) == 0 || c.copies[item] == 0 {
		return -1
	}
	return c.copies[item]
}

// admitted returns the first of an item and its copies that the search admits, or -1.
func (c *coded) admitted(s *bnb.Search, item int32) int32 {
	for item >= 0 && !s.Admits(int(item)) {
		item = c.next(item)
	}
	return item
}

func (c *coded) measure(q *query, candidates []kernel.Key) {
	s, items := q.search, q.items[:0]
	for _, slot := range candidates {
		if item := c.items[uint32(slot)]; c.next(item) < 0 {
			items = append(items, item)
		} else if item = c.admitted(s, item); item >= 0 { // measure once for all copies
			for d := s.Measure(int(item)); item >= 0 && s.Wants(int(item), d); item = c.next(item) {
				s.Offer(int(item), d)
			}
		}
	}
	// ScanAll fetches its items at once, so give it no more than the cache holds.
	for some := range slices.Chunk(items, 1+int(aheadK)/len(c.origin)) {
		s.ScanAll(some)
	}
	q.items = items
}
