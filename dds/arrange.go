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

// arrange puts the distinct items in the order of a k-d tree's leaves.
func (c *coded) arrange(sp *bnb.Space) {
	c.items = perm.Identity[int32](sp.Len)
	if sp.Len <= leafSize {
		return
	}
	keys, leads := make([]uint64, sp.Len), huge.MakeIn[[leadDims]float32](sp.Spill, sp.Len)
	weights := make([]float64, c.width()) // of a hash, which brings equal items together
	for dim := range weights {
		weights[dim] = math.Sin(float64(dim + 1))
	}
	c.eachLeaf(func(w *writer, _ int, items []int32) {
		for i, image := range w.project(items, len(c.leads)) {
			hash := math.Float64bits(kernel.Fold(kernel.Product, image, weights)) * 0x9e3779b97f4a7c15
			leads[items[i]], keys[items[i]] = c.lead(image), hash&^math.MaxUint32|uint64(items[i])
		}
	})
	keys = c.distinct(keys)
	split(keys, leads)
	c.items = c.items[:len(keys)]
	for slot, key := range keys {
		c.items[slot] = int32(uint32(key))
	}
}

// distinct chains equal items together, and returns the first of each chain. A key is a
// hash above an item. A collision only starts another chain, and seldom for a common item.
func (c *coded) distinct(keys []uint64) []uint64 {
	firsts, latest := keys[:0], make([]uint64, len(keys))
	for i, key := range keys {
		hash := key >> 32
		place := &latest[(hash*uint64(len(keys)))>>32]
		if previous := *place; i > 0 && hash == previous>>32 && c.points.Same(int(uint32(previous)), i) {
			if c.copies == nil {
				c.copies = make([]int32, len(keys))
			}
			c.copies[uint32(previous)] = int32(i)
		} else {
			firsts = append(firsts, key)
		}
		*place = key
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
		keys[i] = kernel.Rekey(key, math.Float32bits(leads[uint32(key)][dim]))
	}
	run := leafSize // the first half is whole leaves, or within a leaf whole blocks
	if len(keys) <= leafSize {
		run = kernel.Block
	}
	half := roundUp(len(keys), 2*run) / 2
	kernel.Select(keys, half)
	if halves := [2][]uint64{keys[:half], keys[half:]}; len(keys) > 1<<14 {
		parallel.Each(2, func(i int) { split(halves[i], leads) })
	} else {
		split(halves[0], leads)
		split(halves[1], leads)
	}
}
