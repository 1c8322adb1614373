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
	shared, _ := fit(images, len(images)/4+3)
	c.arrange(sp)

	slots := ceilDiv(len(c.items), kernel.Block) * kernel.Block
	c.leaves = make([]int32, ceilDiv(slots, leafSize))
	stages := 1
	if c.term == kernel.Product {
		stages = newStages(int(c.dims)).count
	}
	c.codes, c.words = bnb.Make[byte](sp, slots*c.padded()), bnb.Make[kernel.Word](sp, slots*stages)
	c.boxes = slices.Repeat([]uint32{math.Float32bits(float32(math.Inf(1)))}, ceilDiv(len(c.leaves), kernel.Group)*boxGroup)
	frames, writers := make([]frame, len(c.leaves)), make([]*writer, parallel.Workers())
	_ = parallel.For(context.Background(), len(writers), len(c.leaves), func(worker, leaf int) error {
		if writers[worker] == nil {
			writers[worker] = c.newWriter()
		}
		frames[leaf] = writers[worker].write(leaf, shared)
		return nil
	})
	c.frames = append(shared.centre, shared.step)
	for i, f := range frames {
		if f.centre != nil {
			c.leaves[i] = int32(len(c.frames) / int(c.dims+1))
			c.frames = append(append(c.frames, f.centre...), f.step)
		}
	}
	return int(c.dims)
}

// arrange puts the items in the order of a k-d tree's leaves.
func (c *coded) arrange(sp *bnb.Space) {
	n := sp.Len
	keys := make([]uint64, n)
	for item := range keys {
		keys[item] = uint64(item)
	}
	if n > leafSize {
		leads, weights := bnb.Make[[leadDims]float32](sp, n), make([]float64, c.points.Dim())
		for dim := range weights {
			weights[dim] = math.Sin(float64(dim + 1))
		}
		parallel.Each(ceilDiv(n, 1024), func(chunk int) {
			point, image := make([]float64, c.points.Dim()), c.newImage()
			for item := chunk * 1024; item < min((chunk+1)*1024, n); item++ {
				c.points.Point(item, point)
				c.apply(&image, point, len(c.leads))
				hash := math.Float64bits(kernel.Fold(kernel.Product, image.centred, weights)) * 0x9e3779b97f4a7c15
				leads[item], keys[item] = image.lead, hash&^math.MaxUint32|keys[item]
			}
		})
		keys = c.distinct(keys)
		split(keys, leads)
	}
	c.items = make([]int32, len(keys))
	for slot, key := range keys {
		c.items[slot] = int32(uint32(key))
	}
}

// distinct chains equal items together, and returns the first of each chain.
// A key is a hash above an item.
func (c *coded) distinct(keys []uint64) []uint64 {
	slices.Sort(keys)
	firsts, previous := keys[:1], keys[0]
	for _, key := range keys[1:] {
		if key>>32 != previous>>32 || !c.points.Same(int(uint32(previous)), int(uint32(key))) {
			firsts = append(firsts, key)
		} else {
			if c.copies == nil {
				c.copies = make([]int32, len(keys))
			}
			c.copies[uint32(previous)] = int32(uint32(key))
		}
		previous = key
	}
	return firsts
}

// split halves some items, down to blocks, along the dimension in which they vary most.
// The low half of a key is an item.
func split(keys []uint64, leads [][leadDims]float32) {
	if len(keys) <= kernel.Block {
		return
	}
	// The sum of absolute differences is swayed less by outliers than the variance.
	var spreads [leadDims]float32
	for i, stride := 0, len(keys)/256+1; i+len(keys)/2 < len(keys); i += stride {
		a, b := &leads[uint32(keys[i])], &leads[uint32(keys[i+len(keys)/2])]
		for dim := range spreads {
			spreads[dim] += float32(math.Abs(float64(a[dim] - b[dim])))
		}
	}
	dim := slices.Index(spreads[:], slices.Max(spreads[:]))
	for i, key := range keys {
		bits := math.Float32bits(leads[uint32(key)][dim])
		keys[i] = uint64(bits^(uint32(int32(bits)>>31)|1<<31))<<32 | key&math.MaxUint32
	}
	run := leafSize
	if len(keys) <= leafSize {
		run = kernel.Block
	}
	half := ceilDiv(ceilDiv(len(keys), run), 2) * run
	kernel.Select(keys, half)
	if halves := [2][]uint64{keys[:half], keys[half:]}; len(keys) > 1<<14 {
		parallel.Each(2, func(i int) { split(halves[i], leads) })
	} else {
		split(halves[0], leads)
		split(halves[1], leads)
	}
}

// fit returns a frame that suits all but the outliers among some points, from
// about size of them, and the points' spread about its centre.
func fit(points [][]float64, size int) (frame, float64) {
	f, column := frame{centre: make([]float64, len(points[0]))}, make([]float64, min(size, len(points)))
	for dim := range f.centre {
		for i := range column {
			column[i] = points[i*len(points)/len(column)][dim]
		}
		slices.Sort(column)
		trim := (len(column) + 5) / 8
		f.centre[dim] = column[trim]/2 + column[len(column)-1-trim]/2
	}
	typical, largest := spread(points, f.centre)
	f.step = max(min(largest, 2*typical)/127, 0x1p-40)
	return f, typical
}

// spread returns the median and the greatest L∞ gap from some points to a centre.
func spread(points [][]float64, centre []float64) (typical, largest float64) {
	gaps := make([]float64, min(len(points), 32))
	for i := range gaps {
		gaps[i] = kernel.Fold(kernel.LargestGap, points[i*len(points)/len(gaps)], centre)
	}
	slices.Sort(gaps)
	return gaps[len(gaps)/2], gaps[len(gaps)-1]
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
	return &writer{coded: c, image: c.newImage(), point: make([]float64, c.points.Dim()), images: newRows(n, int(c.dims)), code: c.newCode()}
}

var tighter = 3.0

// write codes a leaf, and returns its frame if it needs one of its own. That
// costs each query another code, so the leaf must be much smaller than the shared frame.
func (w *writer) write(number int, shared frame) (own frame) {
	first := number * leafSize
	items := w.items[first:min(first+leafSize, len(w.items))]
	images, f := w.project(number, items), shared
	if len(w.leaves) > 1 {
		around, _ := spread(images, shared.centre)
		if fitted, within := fit(images, 16); tighter*within < max(around, shared.step*64) {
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

// boxGroup is the length of kernel.Group boxes, with their tags.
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
