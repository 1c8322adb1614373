package dds

import (
	"math"
	"slices"

	"github.com/nearby-go/nearby/bnb"
	"github.com/nearby-go/nearby/internal/huge"
	"github.com/nearby-go/nearby/internal/kernel"
	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/internal/perm"
)

const (
	// spreadSample is the number of pairs that choose the dimension of a split.
	spreadSample = 256
	// parallelSplit is the number of items from which a split is worth a goroutine.
	parallelSplit = 1 << 14
)

// arrange puts the items in the order of a k-d tree's leaves.
func (c *coded) arrange(sp *bnb.Space) {
	c.items = perm.Identity[int32](sp.Len)
	if sp.Len <= leafSize {
		return
	}
	keys := make([]uint64, sp.Len)
	leads := huge.MakeIn[[leadDims]float32](sp.Spill, sp.Len)
	c.eachLeaf(func(w *writer, _ int, items []int32) {
		for i, image := range w.project(items, len(c.leads)) {
			keys[items[i]] = uint64(items[i])
			leads[items[i]] = c.lead(image)
		}
	})
	split(keys, leads)
	for slot, key := range keys {
		c.items[slot] = int32(uint32(key))
	}
}

// split halves some items, down to blocks, along the dimension in which they vary most.
// The low half of a key is an item.
func split(keys []uint64, leads [][leadDims]float32) {
	if len(keys) <= kernel.Block {
		return
	}
	dim := widest(keys, leads)
	for i, key := range keys {
		keys[i] = kernel.Rekey(key, math.Float32bits(leads[uint32(key)][dim]))
	}
	run := leafSize // the first half is whole leaves, or within a leaf whole blocks
	if len(keys) <= leafSize {
		run = kernel.Block
	}
	half := roundUp(len(keys), 2*run) / 2
	kernel.Select(keys, half)
	halves := [2][]uint64{keys[:half], keys[half:]}
	if len(keys) > parallelSplit {
		parallel.Each(2, func(i int) { split(halves[i], leads) })
	} else {
		split(halves[0], leads)
		split(halves[1], leads)
	}
}

// widest goes by the sum of absolute differences, which outliers sway less than the variance.
func widest(keys []uint64, leads [][leadDims]float32) (dim int) {
	var spreads [leadDims]float32
	half := len(keys) / 2
	stride := len(keys)/spreadSample + 1
	for i := 0; i+half < len(keys); i += stride {
		a, b := &leads[uint32(keys[i])], &leads[uint32(keys[i+half])]
		for dim := range spreads {
			spreads[dim] += float32(math.Abs(float64(a[dim] - b[dim])))
		}
	}
	return slices.Index(spreads[:], slices.Max(spreads[:]))
}
