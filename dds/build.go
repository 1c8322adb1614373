package dds

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/ceil"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
)

// fill reads a sample to learn the projection, all points to order them, and all again to code them.
func (c *coded) fill(sp *bnb.Space) {
	c.projection = learn(c.points, sp.Len, c.gapTerm)
	// By Hölder's inequality, the codes' norm is at most this times the metric's.
	c.gain *= math.Pow(float64(c.points.Dim()), max(1/c.norm-1/c.points.Norm(), 0)) * grow
	c.stages = newStages(int(c.dims), kernel.Stretch)
	c.arrange(sp)
	c.allocate(sp)
	c.writeLeaves(c.sharedFrame(sp.Len))
	c.addCells(sp)
}

// sharedFrame returns the frame of all leaves that need none of their own.
func (c *coded) sharedFrame(n int) frame {
	sample := draw(n, min(smallSample(n), leafSize))
	images := c.newWriter(len(sample)).project(sample, int(c.dims))
	return fit(images, len(sample)/4+3) // sorting each column of all would take longer than a small build
}

// writeLeaves gives each leaf its box, its frame and its codes.
func (c *coded) writeLeaves(shared frame) {
	own := make([]frame, len(c.leaves))
	longest := make([]float64, len(c.leaves))
	c.eachLeaf(func(w *writer, leaf int, items []int32) {
		images := w.project(items, int(c.dims))
		f := shared
		if fitted, better := shared.refit(images); better && len(c.leaves) > 1 {
			f = fitted
			own[leaf] = fitted
		}
		w.writeBox(leaf, images)
		longest[leaf] = w.writeCodes(leaf, images, f)
	})
	c.longest = slices.Max(longest)
	c.addFrame(shared)
	for leaf, f := range own {
		if f.centre != nil {
			c.leaves[leaf] = c.addFrame(f)
		}
	}
}

// emptyWord keeps a slot that has no item from passing a test. It exceeds the square of [farthest].
const emptyWord = 0x1p120

// allocate makes room for the items. A box that stays empty is infinitely far.
func (c *coded) allocate(sp *bnb.Space) {
	c.codes = huge.MakeIn[byte](sp.Spill, c.slots()*c.bytesAt(c.last()))
	c.words = huge.MakeIn[kernel.Word](sp.Spill, c.slots()*len(c.wordStages()))
	for stage := range c.wordStages() {
		for slot := len(c.items); slot < c.slots(); slot++ {
			c.wordsAt(stage)[slot] = emptyWord
		}
	}
	c.leaves = make([]int32, ceil.Div(len(c.items), leafSize))
	infinity := math.Float32bits(float32(math.Inf(1)))
	c.boxes = slices.Repeat([]uint32{infinity}, ceil.Div(len(c.leaves), kernel.Group)*boxGroup)
}

// A writer is the memory in which one core works on a leaf.
type writer struct {
	*coded
	centred, images [][]float64
	slacks          [leafSize]float64 // of the images
	code            code
}

// cachedCoordinates is as many as stay in the cache while they are projected: a megabyte.
const cachedCoordinates = 1 << 17

// newWriter returns one for up to n items.
func (c *coded) newWriter(n int) *writer {
	dim := len(c.origin)
	w := &writer{
		coded:   c,
		centred: newRows(min(n, rowsAtOnce, 1+cachedCoordinates/dim), dim),
		images:  newRows(n, c.width()),
		code:    c.newCode(),
	}
	w.code.item = true
	return w
}

// eachLeaf calls do, on all cores, for the items of each leaf.
func (c *coded) eachLeaf(do func(w *writer, leaf int, items []int32)) {
	writers := make([]*writer, parallel.Workers())
	_ = parallel.For(context.Background(), len(writers), ceil.Div(len(c.items), leafSize), func(worker, leaf int) error {
		if writers[worker] == nil {
			writers[worker] = c.newWriter(min(len(c.items), leafSize))
		}
		do(writers[worker], leaf, c.items[leaf*leafSize:min((leaf+1)*leafSize, len(c.items))])
		return nil
	})
}

// project returns some items' images, of which at least so many dimensions are filled.
func (w *writer) project(items []int32, dims int) [][]float64 {
	for first := 0; first < len(items); first += len(w.centred) {
		some := items[first:min(first+len(w.centred), len(items))]
		w.points.Prefetch(some)
		for i, item := range some {
			point := w.centred[i]
			w.points.Point(int(item), point)
			length := w.centre(point, point)
			w.slacks[first+i] = w.slack(length)
		}
		w.reduce(w.images[first:], w.centred[:len(some)], dims)
	}
	return w.images[:len(items)]
}

// boxGroup is the length of a group of boxes, as kernel.Near reads it.
const boxGroup = (2*leadDims + 1) * kernel.Group

// writeBox widens the box by the rounding of the images, and of its sides to float32.
func (w *writer) writeBox(leaf int, images [][]float64) {
	low := w.lead(images[0])
	high := low
	for _, image := range images[1:] {
		for dim, x := range w.lead(image) {
			if x < low[dim] {
				low[dim] = x
			} else if x > high[dim] {
				high[dim] = x
			}
		}
	}
	slack := slices.Max(w.slacks[:len(images)]) * grow
	widen := func(side float32, sign float64) uint32 {
		margin := math.Abs(float64(side))*8*single + slack
		return math.Float32bits(float32(float64(side) + sign*margin))
	}
	box := w.boxes[leaf/kernel.Group*boxGroup+leaf%kernel.Group:]
	for dim := range leadDims {
		box[2*dim*kernel.Group] = widen(low[dim], -1)
		box[(2*dim+1)*kernel.Group] = widen(high[dim], 1)
	}
}

// unsignedCodes adds 128 to each of four codes, by an exclusive or.
const unsignedCodes = 0x80808080

// writeCodes returns the greatest length of the codes, if they are [scaled].
func (w *writer) writeCodes(leaf int, images [][]float64, f frame) (longest float64) {
	size := w.bytesAt(w.last())
	var unsigned uint32
	if w.term == kernel.Product {
		unsigned = unsignedCodes
	}
	for i, image := range images {
		w.encode(&w.code, image, w.slacks[i], f)
		slot := leaf*leafSize + i
		block := w.codes[(slot-i%kernel.Block)*size:]
		for dim := 0; dim < size; dim += 4 {
			four := binary.LittleEndian.Uint32(w.code.bytes[dim:]) ^ unsigned
			binary.LittleEndian.PutUint32(block[kernel.CodeIndex(i%kernel.Block, dim):], four)
		}
		for stage, dims := range w.wordStages() {
			w.wordsAt(stage)[slot] = w.coder.word(&w.code, int(dims))
		}
		longest = max(longest, math.Sqrt(float64(w.code.total(size).Squares)))
	}
	return longest
}
