package dds

import (
	"fmt"
	"math"
	"math/bits"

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
	points bnb.Points
	coder  coder
	projection

	items  []int32  // for each slot
	boxes  []uint32 // for each leaf, as kernel.Near wants them
	leaves []leaf
	frames []float64 // a centre and a step for each frame; the first is shared
	codes  []byte    // block after block
	scales []float32 // for each slot
	bases  []float32 // for each slot, for each of the coder's stages
}

type leaf struct {
	Frame int32
	Error float32 // the most for any item, in units of its scale
}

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
	bytes []byte
	frame int32
	scale float32 // what kernel.Sift takes for it
	error float64

	squares [10]float64 // under L2, the squared length up to each stage's end
	offsets [10]int32
}

// A coder is the arithmetic of the codes under one norm.
type coder interface {
	// norm returns the p of Lp, and the terms for codes and for boxes.
	norm() (p float64, codes, boxes kernel.Term)
	// encode codes a point, which may itself be off by slack.
	encode(c *code, point []float64, slack float64, f frame, s *stages)
	// base returns what kernel.Sift takes for an item's base at a stage.
	base(c *code, l leaf, stage int) float32
	// aim sets a sieve to pass all items within reach.
	aim(sieve *kernel.Sieve, c *code, l leaf, stage int, reach, step float64)
	// gap returns a lower bound for an item from its sum, base and scale at the last stage.
	gap(c *code, l leaf, stage int, step, sum, base, scale float64) float64
}

// newCoded serves any Lp by the codes of the nearest norm that has a kernel.
func newCoded(points bnb.Points) *coded {
	switch p := points.Norm(); {
	case p < 1.4:
		return &coded{points: points, coder: grid(kernel.AbsoluteGap)}
	case p < 6:
		return &coded{points: points, coder: scaled{}}
	}
	return &coded{points: points, coder: grid(kernel.LargestGap)}
}

func (c *coded) String() string {
	return fmt.Sprintf("codes of %d %s", c.dims, c.describe())
}

func (c *coded) layout() (string, []any) {
	return "dds-codes/1", []any{
		&c.origin, &c.unit, &c.gain, &c.dims, &c.axes, &c.groups, &c.leads,
		&c.items, &c.boxes, &c.leaves, &c.frames, &c.codes, &c.scales, &c.bases,
	}
}

func (c *coded) slots() int { return len(c.items) }

func (c *coded) frame(number int32) frame {
	f := c.frames[int(number)*int(c.dims+1):]
	return frame{f[:c.dims], f[c.dims]}
}

// A codedQuery is a query's point, and its codes in the shared frame and the latest other.
type codedQuery struct {
	codes [2]code
	probe bnb.PointProbe
	image
	again [1]kernel.Sieve
}

func (c *coded) begin(q *query) {
	if q.probe = q.search.Probe().(bnb.PointProbe); q.point == nil {
		q.image = c.newImage()
		for i := range q.codes {
			q.codes[i].bytes = make([]byte, c.padded())
		}
	}
	q.codes[0].frame, q.codes[1].frame = -1, -1
	c.apply(&q.image, q.probe.Point(), int(c.dims))
	_, _, term := c.coder.norm()
	kernel.Near(term, kernel.Boxes, q.lead[:], c.boxes, ceilDiv(len(c.leaves), kernel.Group), math.MaxFloat32, 0, q.leaves)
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
	if _, _, term := c.coder.norm(); term == kernel.SquaredGap {
		sum *= sum
	}
	return reach, key(float32(sum), math.MaxUint32)
}

// code returns the query's code in a frame.
func (c *coded) code(q *query, frame int32) *code {
	code := &q.codes[min(frame, 1)]
	if code.frame != frame {
		code.frame = frame
		c.coder.encode(code, q.point, q.slack, c.frame(frame), &q.predictor.stages)
	}
	return code
}

func (c *coded) sift(number, stage int, tile []*query, sieves []kernel.Sieve) {
	l := c.leaves[number]
	step := c.frame(l.Frame).step
	for i, q := range tile {
		c.coder.aim(&sieves[i], c.code(q, l.Frame), l, stage, q.reach, step)
	}
	c.run(number*leafSize, min((number+1)*leafSize, len(c.scales)), stage, &tile[0].predictor.stages, sieves)
}

// run sifts the whole blocks between two slots.
func (c *coded) run(from, to, stage int, s *stages, sieves []kernel.Sieve) {
	_, term, _ := c.coder.norm()
	kernel.Sift(term, c.codes[from*c.padded():], kernel.Block*c.padded(), (s.end(stage)+3)&^3,
		c.basesAt(stage)[from:to], c.scales[from:to], sieves)
}

// basesAt returns each slot's base for a stage. A grid's serve all stages.
func (c *coded) basesAt(stage int) []float32 {
	return c.bases[min(stage*len(c.scales), len(c.bases)-len(c.scales)):]
}

func (c *coded) finish(q *query, block, stage int, survivors uint64, sieve *kernel.Sieve) (reread, failed int) {
	l, first, last := c.leaves[block/kernel.Blocks], block*kernel.Block, q.predictor.count-1
	code, step, sums := c.code(q, l.Frame), c.frame(l.Frame).step, sieve.Sums[first%leafSize:]
	if stage < last {
		again := &q.again
		c.coder.aim(&again[0], code, l, last, q.reach, step)
		c.run(first, first+kernel.Block, last, &q.predictor.stages, again[:])
		survivors, sums = survivors&again[0].Masks[0], again[0].Sums[:]
		if reread = min(len(c.items)-first, kernel.Block); survivors == 0 {
			return reread, reread
		}
	}
	bases, filtered := c.basesAt(last), q.search.Filtered()
	for ; survivors != 0; survivors &= survivors - 1 {
		i := bits.TrailingZeros64(survivors)
		if slot := first + i; !filtered || q.search.Admits(int(c.items[slot])) {
			q.nominate(slot, c.coder.gap(code, l, last, step, float64(sums[i]), float64(bases[slot]), float64(c.scales[slot])))
		}
	}
	return reread, 0
}

func (c *coded) measure(q *query, candidates []kernel.Key) {
	for _, candidate := range candidates {
		q.search.Scan(int(c.items[uint32(candidate)]))
	}
}
