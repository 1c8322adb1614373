package kd

import (
	"math"
	"slices"
	"sync/atomic"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
)

// A builder fills a tree from the root down. It works on rows, each a point's
// words and then its item, which every level moves to the other of two buffers.
type builder struct {
	*tree
	levels []level
	width  int      // of a row
	keys   []uint64 // for each position, a rank along some axis above a row's number

	blurred    atomic.Int64 // see countBlurred
	maxBlurred int64
}

// A box is the low and the high side on each axis in turn.
type box []float64

// parallelRows is the number of rows from which more cores pay: a millisecond's work.
const parallelRows = 1 << 13

// fill builds the tree in its frame. It gives up, and reports false, if that is
// narrow and cannot tell the points apart.
func (t *tree) fill() bool {
	sp, n := t.space, t.space.Len
	levels, nodes := t.levels()
	inner := levels[len(levels)-1].first
	t.inner = int32(inner)
	t.boxes = huge.MakeIn[uint32](sp.Spill, inner*t.nodeWords())
	t.leaves = huge.MakeIn[uint32](sp.Spill, (nodes-inner)*t.leafWords())
	t.least = make([]int32, nodes)
	b := &builder{tree: t, levels: levels, width: t.pointWords() + 1, keys: temporary[uint64](sp, n)}
	// If so many points share one spot, the mean query measures one more.
	b.maxBlurred = int64(math.Sqrt(float64(n)))

	// The leaves serve as one of the buffers, which the last level has just left.
	rows, spare := t.leaves[:n*b.width], temporary[uint32](sp, n*b.width)
	if len(levels)%2 == 1 {
		rows, spare = spare, rows
	}
	parallel.Chunks(n, parallelRows, func(from, to int) { b.read(rows, from, to) })
	all := make(box, 2*t.dim())
	b.enclose(rows, all)
	if !t.wide() && max(slices.Max(all), -slices.Min(all)) >= edge32 {
		return false
	}
	if !t.wide() && t.raw == 0 {
		t.rounding = all.rounding()
	}
	b.grow(0, 0, n, rows, spare, all)
	return !b.tooBlurred()
}

// temporary is huge.MakeIn without huge pages, which can take longer to get than a build saves by them.
func temporary[E any](sp *bnb.Space, n int) []E {
	if sp.Spill != nil {
		return huge.MakeIn[E](sp.Spill, n)
	}
	return make([]E, n)
}

// rounding returns the most that float32 can change the gap between two points
// of a box. It moves each of their coordinates by up to 2⁻²⁴ of its size.
func (b box) rounding() float64 {
	size := 0.0
	for side := 0; side < len(b); side += 2 {
		size += max(-b[side], b[side+1])
	}
	return size * 0x1.1p-23
}

// longestAxis returns the axis along which a box is longest.
func (b box) longestAxis() (longest int) {
	for axis := range len(b) / 2 {
		if b.length(axis) > b.length(longest) {
			longest = axis
		}
	}
	return longest
}

func (b box) length(axis int) float64 { return b[2*axis+1] - b[2*axis] }

// each runs some tasks that handle so many rows in all, on all cores if that pays.
func each(rows, tasks int, do func(task int)) {
	if rows >= parallelRows {
		parallel.Each(tasks, do)
		return
	}
	for task := range tasks {
		do(task)
	}
}

// read writes the rows of some items.
func (b *builder) read(rows []uint32, from, to int) {
	points, edge := b.points(), b.edge()
	point := make([]float64, b.dim())
	for item := from; item < to; item++ {
		row := rows[item*b.width:][:b.width]
		points.Point(item, point)
		for axis, x := range point {
			b.store(row[axis*int(b.words):], 1, b.place(axis, x, edge))
		}
		row[len(row)-1] = uint32(item)
	}
}

// coordinate returns one of the row that a key names.
func (b *builder) coordinate(rows []uint32, key uint64, axis int) float64 {
	return b.load(rows[int(uint32(key))*b.width+axis*int(b.words):], 1)
}

// enclose sets a box to the smallest around some rows.
func (b *builder) enclose(rows []uint32, around box) {
	for axis := range b.dim() {
		if b.wide() {
			around[2*axis], around[2*axis+1] = range64(rows[2*axis:], b.width)
		} else {
			around[2*axis], around[2*axis+1] = range32(rows[axis:], b.width)
		}
	}
}

// range32 returns the least and greatest float32 at some stride. It compares
// integers in the same order, whose min and max are several times faster.
func range32(words []uint32, stride int) (float64, float64) {
	ordered := func(bits int32) int32 { return bits ^ bits>>31&math.MaxInt32 } // and back
	low, high := int32(math.MaxInt32), int32(math.MinInt32)
	for i := 0; i < len(words); i += stride {
		x := ordered(int32(words[i]))
		low, high = min(low, x), max(high, x)
	}
	return float64(math.Float32frombits(uint32(ordered(low)))), float64(math.Float32frombits(uint32(ordered(high))))
}

// range64 is range32 for pairs of words.
func range64(words []uint32, stride int) (float64, float64) {
	ordered := func(bits int64) int64 { return bits ^ bits>>63&math.MaxInt64 }
	low, high := int64(math.MaxInt64), int64(math.MinInt64)
	for i := 0; i < len(words); i += stride {
		x := ordered(int64(words[i])<<32 | int64(words[i+1]))
		low, high = min(low, x), max(high, x)
	}
	return math.Float64frombits(uint64(ordered(low))), math.Float64frombits(uint64(ordered(high)))
}

// grow makes the node at a depth that holds the positions from one up to another, whose rows lie in a box.
func (b *builder) grow(depth, from, to int, rows, spare []uint32, around box) {
	if b.tooBlurred() {
		return
	}
	node := b.levels[depth].first + from/b.levels[depth].span
	if b.isLeaf(node) {
		b.fillLeaf(node, rows[from*b.width:to*b.width])
		return
	}
	span := b.levels[depth+1].span
	b.order(from, to, rows, span, around)

	children := ceil.Div(to-from, span)
	boxes := make(box, children*len(around))
	eachChild := func(do func(from, to int, around box)) {
		each(to-from, children, func(child int) {
			start := from + child*span
			do(start, start+min(span, to-start), boxes[child*len(around):][:len(around)])
		})
	}
	eachChild(func(from, to int, around box) {
		b.move(spare[from*b.width:], rows, b.keys[from:to])
		b.enclose(spare[from*b.width:to*b.width], around)
	})
	// Only now are the old rows free to be overwritten.
	eachChild(func(from, to int, around box) { b.grow(depth+1, from, to, spare, rows, around) })
	b.fillNode(node, b.levels[depth+1].first+from/span, boxes)
}

// move copies the rows that some keys name.
func (b *builder) move(dst, rows []uint32, keys []uint64) {
	width := b.width
	for i, key := range keys {
		row := dst[i*width:][:width]
		for j, word := range rows[int(uint32(key))*width:][:width] { // too short for copy to pay
			row[j] = word
		}
	}
}

// fillNode writes an inner node, given its children's boxes.
func (b *builder) fillNode(node, firstChild int, boxes box) {
	group, _ := b.children(node)
	sides := 2 * b.dim()
	for child := range fanOut {
		for side := range sides {
			x := math.Inf(1) // padding, which is never near
			if at := child*sides + side; at < len(boxes) {
				x = boxes[at]
			}
			b.store(group[side*int(b.words)*fanOut+child:], fanOut, x)
		}
	}
	group[len(group)-1] = uint32(firstChild)
	b.least[node] = slices.Min(b.least[firstChild:][:len(boxes)/sides])
}

// fillLeaf turns some rows into groups.
func (b *builder) fillLeaf(leaf int, rows []uint32) {
	start, n := b.start(leaf), len(rows)/b.width
	least := uint32(math.MaxInt32)
	for i := range n {
		row := rows[i*b.width:][:b.width]
		planes := b.row(start + uint32(i))
		for j, word := range row {
			planes[j*kernel.Group] = word
		}
		least = min(least, row[len(row)-1])
	}
	for i := n; i < b.leafSize(); i++ {
		planes := b.row(start + uint32(i))
		for axis := range b.dim() {
			b.store(planes[axis*int(b.words)*kernel.Group:], kernel.Group, math.Inf(1))
		}
		planes[b.pointWords()*kernel.Group] = 0
	}
	b.least[leaf] = int32(least)
	if !b.wide() {
		b.countBlurred(rows)
	}
}

// blurredGap is the gap between two points of a leaf, as a multiple of the frame's
// error, below which a query there has half again as many points in doubt as it wants.
const blurredGap = 16

// countBlurred counts the rows of a leaf that are too close to the row before for
// a narrow frame, unless they are the same point, which no frame would part.
func (b *builder) countBlurred(rows []uint32) {
	gap := float32(blurredGap * (b.rounding + tiny32))
	dim := b.dim()
	var both []float64
	for ; len(rows) > b.width; rows = rows[b.width:] {
		row, next := rows[:b.width], rows[b.width:]
		if !closerThan(gap, row[:dim], next) {
			continue
		}
		points := resize(&both, 2*dim)
		b.points().Point(int(row[dim]), points[:dim])
		b.points().Point(int(next[dim]), points[dim:])
		if !slices.Equal(points[:dim], points[dim:]) {
			b.blurred.Add(1)
		}
	}
}

func (b *builder) tooBlurred() bool { return b.blurred.Load() > b.maxBlurred }

// closerThan reports whether two narrow points differ by less than a gap on every axis.
func closerThan(gap float32, a, b []uint32) bool {
	for axis, word := range a {
		if math.Abs(float64(math.Float32frombits(word)-math.Float32frombits(b[axis]))) >= float64(gap) {
			return false
		}
	}
	return true
}
