package kd

import (
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
)

// A builder fills a tree in which every leaf and node is full, but for the last of its level.
type builder struct {
	*tree
	width int      // of a row: the bits of its coordinates, then its item
	keys  []uint64 // a coordinate above a row's number
	first []int    // the first node of each level, the leaves last
	span  []int    // the rows under a node of each level
}

func (t *tree) fill(sp *bnb.Space, points bnb.Points) {
	n, dim := sp.Len, len(t.centre)
	b := builder{tree: t, width: dim + 1, keys: temporary[uint64](sp, n), span: []int{t.leafSize()}, first: []int{0}}
	leaves := ceil.Div(n, b.span[0])
	for len(b.span) == 1 || b.span[0] < n {
		b.span = slices.Insert(b.span, 0, min(b.span[0], ceil.Div(n, fanOut))*fanOut)
	}
	for level, span := range b.span[:len(b.span)-1] {
		b.first = append(b.first, b.first[level]+ceil.Div(n, span))
	}
	t.inner = int32(b.first[len(b.first)-1])
	t.boxes = huge.MakeIn[uint32](sp.Spill, int(t.inner)*fanOut*(2*dim+1))
	t.leaves = huge.MakeIn[uint32](sp.Spill, leaves*b.span[len(b.span)-1]*b.width)

	// Each level moves the rows to the other buffer. The last has moved them out of the leaves when it fills those.
	rows, spare := t.leaves[:n*b.width], temporary[uint32](sp, n*b.width)
	if len(b.span)%2 == 1 {
		rows, spare = spare, rows
	}
	parallel.Chunks(n, worthSharing, func(from, to int) {
		point := make([]float64, dim)
		for item := from; item < to; item++ {
			points.Point(item, point)
			for axis, x := range point {
				rows[item*b.width+axis] = math.Float32bits(t.place(axis, x))
			}
			rows[item*b.width+dim] = uint32(item)
		}
	})
	box := b.enclose(rows, make([]float32, 2*dim))
	if slices.Max(box) == edge || slices.Min(box) == -edge {
		t.raw = 0
	}
	b.grow(0, 0, n, rows, spare, box)
}

// temporary is huge.MakeIn without huge pages, which can take longer to get than a build saves by them.
func temporary[E any](sp *bnb.Space, n int) []E {
	if sp.Spill != nil {
		return huge.MakeIn[E](sp.Spill, n)
	}
	return make([]E, n)
}

// worthSharing is the number of rows from which more cores pay.
const worthSharing = 1 << 13

func share(rows, tasks int, do func(task int)) {
	if rows >= worthSharing {
		parallel.Each(tasks, do)
		return
	}
	for task := range tasks {
		do(task)
	}
}

// enclose sets box to the low and high side of the rows in each dimension.
func (b *builder) enclose(rows []uint32, box []float32) []float32 {
	for axis := range b.width - 1 {
		low, high := int32(math.MaxInt32), int32(math.MinInt32)
		for i := axis; i < len(rows); i += b.width {
			x := ordered(int32(rows[i]))
			low, high = min(low, x), max(high, x)
		}
		box[2*axis], box[2*axis+1] = math.Float32frombits(uint32(ordered(low))), math.Float32frombits(uint32(ordered(high)))
	}
	return box
}

// ordered maps a float32's bits to an integer in the same order, and back.
func ordered(bits int32) int32 { return bits ^ bits>>31&math.MaxInt32 }

var infinity = math.Float32bits(float32(math.Inf(1))) // pads a group with rows that are never near

// grow makes the node of a level that holds the rows from to to, which lie in box.
func (b *builder) grow(level, from, to int, rows, spare []uint32, box []float32) {
	keys, span, width := b.keys[from:to], b.span[level+1], b.width
	for i := range keys {
		keys[i] = uint64(from + i)
	}
	b.split(keys, rows, span, box)
	node, children := b.node(b.first[level]+from/b.span[level]), ceil.Div(to-from, span)
	for i := range node {
		node[i] = infinity
	}
	node[len(node)-1] = uint32(b.first[level+1] + from/span)
	boxes := make([]float32, children*len(box))
	each := func(do func(child, from, to int, box []float32)) {
		share(to-from, children, func(child int) {
			do(child, from+child*span, min(from+(child+1)*span, to), boxes[child*len(box):][:len(box)])
		})
	}
	each(func(child, from, to int, box []float32) {
		moved := spare[from*width : to*width]
		for i, key := range b.keys[from:to] {
			dst := moved[i*width:][:width]
			for j, x := range rows[int(uint32(key))*width:][:width] {
				dst[j] = x
			}
		}
		for side, x := range b.enclose(moved, box) {
			node[side*fanOut+child] = math.Float32bits(x)
		}
	})
	each(func(_, from, to int, box []float32) {
		if level+2 < len(b.span) {
			b.grow(level+1, from, to, spare, rows, box)
		} else {
			b.transpose(b.leaf(int(b.inner)+from/span), spare[from*width:to*width])
		}
	})
}

// split orders the keys into runs of span rows, by halving along the longest side of the cell.
func (b *builder) split(keys []uint64, rows []uint32, span int, cell []float32) {
	if len(keys) <= span {
		return
	}
	axis := 0
	for a := 1; a < len(cell)/2; a++ {
		if cell[2*a+1]-cell[2*a] > cell[2*axis+1]-cell[2*axis] {
			axis = a
		}
	}
	for i, key := range keys {
		keys[i] = kernel.Rekey(key, rows[int(uint32(key))*b.width+axis])
	}
	half := ceil.Div(ceil.Div(len(keys), span), 2) * span
	if kernel.Select(keys, half); half == span {
		return
	}
	cut := math.Float32frombits(rows[int(uint32(keys[half]))*b.width+axis])
	share(len(keys), 2, func(side int) {
		smaller := slices.Clone(cell)
		smaller[2*axis+1-side] = cut
		b.split([2][]uint64{keys[:half], keys[half:]}[side], rows, span, smaller)
	})
}

func (b *builder) transpose(leaf, rows []uint32) {
	for i := 0; len(rows) < len(leaf) && i < len(leaf); i++ {
		leaf[i] = infinity
	}
	for i := range len(rows) / b.width {
		group := leaf[i/kernel.Group*kernel.Group*b.width+i%kernel.Group:]
		for j, x := range rows[i*b.width:][:b.width] {
			group[j*kernel.Group] = x
		}
	}
}
