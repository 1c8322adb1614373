package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// keeper returns what appends to keys the pairs of a tag and a float32 sum whose sum is within the limit.
func keeper(c *build.Context, lanes int, limit reg.VecVirtual, keys, count reg.Register) func(sums, tags reg.VecVirtual) {
	writer := permutingWriter
	if lanes == groupLanes {
		writer = compressingWriter
	}
	write := writer(c, limit, operand.Mem{Base: keys, Index: count, Scale: 8})
	return func(sums, tags reg.VecVirtual) {
		kept := write(sums, tags)
		c.POPCNTL(kept.As32(), kept.As32())
		c.ADDQ(kept, count)
	}
}

// A keyWriter writes, without a branch, the keys whose sums are within a limit.
// It returns a register with a bit for each.
type keyWriter func(sums, tags reg.VecVirtual) reg.GPVirtual

// compressingWriter is the keyWriter for AVX-512.
func compressingWriter(c *build.Context, limit reg.VecVirtual, end operand.Mem) keyWriter {
	var zip []uint32
	for lane := range uint32(groupLanes) {
		zip = append(zip, lane, groupLanes+lane)
	}
	zips := table(c, "zip", zip)
	return func(sums, allTags reg.VecVirtual) reg.GPVirtual {
		within := c.K()
		c.VCMPPS(lessOrEqualQuiet, limit, sums, within)
		tags := c.ZMM()
		c.VCOMPRESSPS_Z(allTags, within, tags)
		c.VCOMPRESSPS_Z(sums, within, sums)
		for half := range 2 {
			keys := c.ZMM()
			c.VMOVDQU32(zips.Offset(64*half), keys)
			c.VPERMI2D(sums, tags, keys)
			c.VMOVDQU32(keys, end.Offset(64*half))
		}
		kept := c.GP64()
		c.KMOVW(within, kept.As32())
		return kept
	}
}

// permutingWriter is the keyWriter for AVX2, which cannot compress, and so looks up a permutation.
func permutingWriter(c *build.Context, limit reg.VecVirtual, end operand.Mem) keyWriter {
	// For each mask, four bits a lane say where it takes its value from.
	permutations := make([]uint32, 256)
	for mask := range permutations {
		to := unpackOrder[:]
		for from := range 8 {
			if mask>>from&1 == 1 {
				permutations[mask] |= uint32(from) << (4 * to[0])
				to = to[1:]
			}
		}
	}
	base := c.GP64()
	c.LEAQ(table(c, "orders", permutations), base)
	shifts := table(c, "nibbles", []uint32{0, 4, 8, 12, 16, 20, 24, 28})
	return func(sums, allTags reg.VecVirtual) reg.GPVirtual {
		within, kept := c.YMM(), c.GP64()
		c.VCMPPS(lessOrEqualQuiet, limit, sums, within)
		c.VMOVMSKPS(within, kept.As32())
		order := c.YMM()
		c.VPBROADCASTD(operand.Mem{Base: base, Index: kept, Scale: 4}, order)
		c.VPSRLVD(shifts, order, order)
		tags := c.YMM()
		c.VPERMD(allTags, order, tags)
		c.VPERMD(sums, order, sums)
		storeKeys(c, sums, tags, end)
		return kept
	}
}

// unpackOrder is the lanes from which storeKeys takes each key in turn.
var unpackOrder = [8]int{0, 1, 4, 5, 2, 3, 6, 7}

// storeKeys writes eight keys.
func storeKeys(c *build.Context, sums, tags reg.VecVirtual, to operand.Mem) {
	keys := c.YMM()
	c.VPUNPCKLDQ(sums, tags, keys)
	c.VMOVDQU(keys, to)
	c.VPUNPCKHDQ(sums, tags, keys)
	c.VMOVDQU(keys, to.Offset(32))
}
