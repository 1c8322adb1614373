package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// keeper returns what appends to keys the pairs of a tag and a float32 sum whose sum is within the limit.
func keeper(c *emitter, limit reg.VecVirtual, keys, count reg.Register) func(sums, tags reg.VecVirtual) {
	if c.onNEON() {
		return tableKeeper(c, limit, keys, count)
	}
	writer := permutingWriter
	if c.wide() {
		writer = compressingWriter
	}
	write := writer(c, limit, operand.Mem{Base: keys, Index: count, Scale: 8})
	return func(sums, tags reg.VecVirtual) {
		kept := write(sums, tags)
		c.POPCNTL(kept.As32(), kept.As32())
		c.ADDQ(kept, count)
	}
}

// tableKeeper is the keeper for NEON, which takes four lanes at a time and looks up a shuffle of their bytes.
func tableKeeper(c *emitter, limit reg.VecVirtual, keys, count reg.Register) func(sums, tags reg.VecVirtual) {
	shuffles := make([]uint32, 16*4)
	for mask := range 16 {
		words := shuffles[4*mask:][:0]
		for lane := range uint32(4) {
			if mask>>lane&1 == 1 {
				words = append(words, bytePlaces(lane))
			}
		}
	}
	base := c.GP64()
	c.LEAQ(c.table("shuffles", shuffles), base)
	// The sum of some lanes' weights has the place of their shuffle in its low byte, and their number above.
	weights := c.XMM()
	c.VMOVDQU(c.table("laneWeights", []uint32{0x110, 0x120, 0x140, 0x180}), weights)

	return func(sums, tags reg.VecVirtual) {
		for half := range operand.U8(2) {
			fourSums, fourTags, v := c.XMM(), c.XMM(), c.XMM()
			c.VEXTRACTI128(half, sums, fourSums)
			c.VEXTRACTI128(half, tags, fourTags)
			c.VCMPPS(lessOrEqualQuiet, limit.AsX(), fourSums, v)
			weight, place := c.GP64(), c.GP64()
			c.native("and t.16b, a.16b, b.16b; addv t, t.4s; mov d, t.s[0]", weight, v, weights)
			c.MOVBLZX(weight.As8(), place.As32())
			c.VMOVDQU(operand.Mem{Base: base, Index: place, Scale: 1}, v)
			c.VPSHUFB(v, fourSums, fourSums)
			c.VPSHUFB(v, fourTags, fourTags)
			four := c.YMM()
			c.native("zip1 d.4s, a.4s, b.4s | zip2 d.4s, a.4s, b.4s", four, fourTags, fourSums)
			c.VMOVDQU(four, operand.Mem{Base: keys, Index: count, Scale: 8})
			c.SHRQ(operand.U8(8), weight)
			c.ADDQ(weight, count)
		}
	}
}

// A keyWriter writes, without a branch, the keys whose sums are within a limit.
// It returns a register with a bit for each.
type keyWriter func(sums, tags reg.VecVirtual) reg.GPVirtual

// compressingWriter is the keyWriter for AVX-512.
func compressingWriter(c *emitter, limit reg.VecVirtual, end operand.Mem) keyWriter {
	var zip []uint32
	for lane := range uint32(groupLanes) {
		zip = append(zip, lane, groupLanes+lane)
	}
	zips := c.table("zip", zip)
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
func permutingWriter(c *emitter, limit reg.VecVirtual, end operand.Mem) keyWriter {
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
	c.LEAQ(c.table("orders", permutations), base)
	shifts := c.table("nibbles", []uint32{0, 4, 8, 12, 16, 20, 24, 28})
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
func storeKeys(c *emitter, sums, tags reg.VecVirtual, to operand.Mem) {
	keys := c.YMM()
	c.VPUNPCKLDQ(sums, tags, keys)
	c.VMOVDQU(keys, to)
	c.VPUNPCKHDQ(sums, tags, keys)
	c.VMOVDQU(keys, to.Offset(32))
}
