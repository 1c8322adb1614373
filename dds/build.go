package dds

import (
	"context"
	"encoding/binary"
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
)

// fill reads a sample to learn the projection, all points to order them, and all again to code them.
func (c *coded) fill(sp *bnb.Space) int {
	var sample [][]float64
	c.projection, sample = learn(c.points, sp.Len, c.norm)
	// By Hölder's inequality, the codes' norm is at most this times the metric's.
	c.gain *= math.Pow(float64(c.points.Dim()), max(1/c.norm-1/c.points.Norm(), 0)) * grow
	images := newRows(min(len(sample), 256), int(c.dims))
	for i := range images {
		c.reduce(images[i], sample[i], int(c.dims))
	}
	shared := fit(images, len(images)/4+3)
	c.arrange(sp)

	slots := ceilDiv(len(c.items), kernel.Block) * kernel.Block
	c.leaves = make([]int32, ceilDiv(slots, leafSize))
	stages := 1
	if c.term == kernel.Product {
		stages = newStages(int(c.dims)).count
	}
	c.codes, c.words = bnb.Make[byte](sp, slots*padded(int(c.dims))), bnb.Make[kernel.Word](sp, slots*stages)
	c.boxes = slices.Repeat([]uint32{math.Float32bits(float32(math.Inf(1)))}, ceilDiv(len(c.leaves), kernel.Group)*boxGroup)
	frames, writers := make([]frame, len(c.leaves)), make([]*writer, parallel.Workers())
	_ = parallel.For(context.Background(), len(writers), len(c.leaves), func(worker, leaf int) error {
		if writers[worker] == nil {
			writers[worker] = c.newWriter()
		}
		frames[leaf] = writers[worker].write(leaf, shared)
		return nil
	})
	c.frames = slices.Concat(shared.centre, []float64{shared.step})
	for i, f := range frames {
		if f.centre != nil {
			c.leaves[i] = int32(len(c.frames) / int(c.dims+1))
			c.frames = append(append(c.frames, f.centre...), f.step)
		}
	}
	return int(c.dims)
}

// A writer codes one leaf at a time.
type writer struct {
	*coded
	image  image
	point  []float64
	images [][]float64
	slacks [leafSize]float64
	code   code
}

func (c *coded) newWriter() *writer {
	n := min(len(c.items), leafSize)
	return &writer{
		coded: c, image: c.newImage(), point: make([]float64, c.points.Dim()),
		images: newRows(n, int(c.dims)), code: newCode(int(c.dims)),
	}
}

// write codes a leaf, and returns its frame if it needs one of its own. That costs
// each query another code, so the shared frame must be much too coarse, or too small.
func (w *writer) write(leaf int, shared frame) (own frame) {
	first := leaf * leafSize
	images, f := w.project(leaf, w.items[first:min(first+leafSize, len(w.items))]), shared
	if len(w.leaves) > 1 {
		fitted := fit(images, 16)
		within, _ := spread(images, fitted.centre)
		around, _ := spread(images, shared.centre)
		if side := 127 * shared.step; 3*within < max(around, side/2) || around > 3*side {
			own, f = fitted, fitted
		}
	}
	c, bytes := &w.code, w.code.bytes
	c.item = true
	for i, image := range images {
		w.coder.encode(c, image, w.slacks[i], f)
		block := w.codes[(first+i&-kernel.Block)*len(bytes):]
		for dim := 0; dim < len(bytes); dim += 4 {
			four := binary.LittleEndian.Uint32(bytes[dim:])
			if w.term == kernel.Product { // an item's bytes are unsigned
				four ^= 0x80808080
			}
			binary.LittleEndian.PutUint32(block[kernel.CodeIndex(i%kernel.Block, dim):], four)
		}
		for stage := range len(w.words) / (len(w.codes) / len(bytes)) {
			w.wordsAt(stage)[first+i] = w.coder.word(c, stage)
		}
	}
	return own
}

// boxGroup is the length of a group of boxes, as kernel.Near reads it.
const boxGroup = (2*leadDims + 1) * kernel.Group

// project returns the images of a leaf's items, and writes the box around them.
func (w *writer) project(leaf int, items []int32) [][]float64 {
	var low, high [leadDims]float64
	for i, item := range items {
		w.points.Point(int(item), w.point)
		w.image.point = w.images[i]
		w.apply(&w.image, w.point, int(w.dims))
		w.slacks[i] = w.image.slack
		for dim, x := range w.image.lead {
			x := float64(x)
			margin := math.Abs(x)*0x1p-21 + w.image.slack*grow
			if i == 0 || x-margin < low[dim] {
				low[dim] = x - margin
			}
			if i == 0 || x+margin > high[dim] {
				high[dim] = x + margin
			}
		}
	}
	box := w.boxes[leaf/kernel.Group*boxGroup+leaf%kernel.Group:]
	for dim := range leadDims {
		box[2*dim*kernel.Group], box[(2*dim+1)*kernel.Group] = math.Float32bits(float32(low[dim])), math.Float32bits(float32(high[dim]))
	}
	return w.images[:len(items)]
}
