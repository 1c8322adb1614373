package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/nearby-go/nearby/internal/kernel/gen/neon"
)

func init() {
	families["near64"] = func(c *emitter) {
		near64(c, "near64AVX2")
		near64(c, "near64NEON")
	}
}

// A variant64 is one of the loops of kernel.GapQuery.Near in float64.
type variant64 struct{ term, sides, words int }

func (v variant64) number() int { return v.term<<4 | (v.words-1)<<2 | v.sides }

func (v variant64) label() string {
	return fmt.Sprintf("term%d_sides%d_words%d", v.term, v.sides, v.words)
}

// near64 emits kernel.GapQuery.Near in float64. A group's sums fill four vectors.
func near64(c *emitter, name string) {
	c.begin(name, "func(query *float64, dim int, rows *uint32, groups, variant int, limit float64, first, tagBits uint64, keys *uint64) int")
	query, dim := c.param("query"), c.param("dim")
	rows, groups := c.param("rows"), c.param("groups")
	magnitude := c.YMM()
	c.VBROADCASTSD(c.table(name+"Magnitude", []uint32{math.MaxUint32, math.MaxInt32}), magnitude)
	count := c.GP64()
	c.XORQ(count, count)
	keep := keeper64(c, name, c.param("keys"), count)

	var variants []variant64
	for term := range product {
		for words := 2; words >= 1; words-- {
			variants = append(variants, variant64{term, 1, words}, variant64{term, 2, words})
		}
	}
	variant := c.param("variant")
	for _, v := range variants {
		c.CMPQ(variant, operand.U8(v.number()))
		c.JEQ(operand.LabelRef(v.label()))
	}
	for _, v := range variants {
		c.Label(v.label())
		var sums [4]reg.VecVirtual
		for i := range sums {
			sums[i] = c.YMM()
			c.VXORPD(sums[i], sums[i], sums[i])
		}
		axis := c.GP64()
		c.XORQ(axis, axis)

		c.Label(v.label() + "_axis")
		q := c.YMM()
		c.VBROADCASTSD(operand.Mem{Base: query, Index: axis, Scale: 8}, q)
		for half := range 2 {
			for i, gap := range v.gaps(c, q, operand.Mem{Base: rows, Disp: 32 * half}) {
				v.fold(c, gap, magnitude, sums[2*half+i])
			}
		}
		c.ADDQ(operand.U32(planeBytes*v.sides*v.words), rows)
		c.INCQ(axis)
		c.CMPQ(axis, dim)
		c.JLT(operand.LabelRef(v.label() + "_axis"))

		for half := range 2 {
			for _, sum := range v.inOrder(c, sums[2*half], sums[2*half+1]) {
				keep(sum)
			}
		}
		c.PREFETCHT0(operand.Mem{Base: rows}) // the caller's plane
		c.ADDQ(operand.U8(planeBytes), rows)
		c.DECQ(groups)
		c.JNE(operand.LabelRef(v.label()))
		c.JMP(operand.LabelRef("done"))
	}
	c.Label("done")
	c.leave(count)
}

// coordinates loads eight values. From two planes, it gives the lanes 0, 1, 4, 5 and then 2, 3, 6, 7.
func (v variant64) coordinates(c *emitter, plane operand.Mem) [2]reg.VecVirtual {
	x := [2]reg.VecVirtual{c.YMM(), c.YMM()}
	if v.words == 1 {
		c.VCVTPS2PD(plane, x[0])
		c.VCVTPS2PD(plane.Offset(16), x[1])
		return x
	}
	c.VMOVDQU(plane.Offset(planeBytes), x[1])
	c.VPUNPCKLDQ(plane, x[1], x[0])
	c.VPUNPCKHDQ(plane, x[1], x[1])
	return x
}

// inOrder undoes the order in which coordinates gives eight lanes.
func (v variant64) inOrder(c *emitter, a, b reg.VecVirtual) [2]reg.VecVirtual {
	if v.words == 1 {
		return [2]reg.VecVirtual{a, b}
	}
	x := [2]reg.VecVirtual{c.YMM(), c.YMM()}
	c.VPERM2F128(operand.U8(0x20), b, a, x[0])
	c.VPERM2F128(operand.U8(0x31), b, a, x[1])
	return x
}

// gaps returns the gaps along one axis to eight points, or to the nearest points of eight boxes.
func (v variant64) gaps(c *emitter, q reg.VecVirtual, plane operand.Mem) [2]reg.VecVirtual {
	nearest := v.coordinates(c, plane)
	if v.sides == 2 {
		for i, high := range v.coordinates(c, plane.Offset(planeBytes*v.words)) {
			c.VMAXPD(nearest[i], q, nearest[i])
			c.VMINPD(high, nearest[i], nearest[i])
		}
	}
	for _, x := range nearest {
		c.VSUBPD(x, q, x)
	}
	return nearest
}

func (v variant64) fold(c *emitter, gap, magnitude, sum reg.VecVirtual) {
	if v.term == squaredGap {
		c.VMULPD(gap, gap, gap)
	} else {
		c.VANDPD(magnitude, gap, gap)
	}
	if v.term == largestGap {
		c.VMAXPD(gap, sum, sum)
	} else {
		c.VADDPD(gap, sum, sum)
	}
}

// keeper64 returns what appends to keys, without a branch, those of the next four sums that are within the limit.
func keeper64(c *emitter, name string, keys, count reg.Register) func(sums reg.VecVirtual) {
	broadcast := func(name string) reg.VecVirtual {
		v := c.YMM()
		c.VBROADCASTSD(c.argument(name), v)
		return v
	}
	limit, tagBits := broadcast("limit"), broadcast("tagBits")
	tags := broadcast("first")
	c.VPADDQ(c.table(name+"Lanes", []uint32{0, 0, 1, 0, 2, 0, 3, 0}), tags, tags)
	step := c.table(name+"Step", []uint32{4, 0, 4, 0, 4, 0, 4, 0})

	tag := func(sums reg.VecVirtual) {
		c.VPANDN(sums, tagBits, sums)
		c.VPOR(tags, sums, sums)
		c.VPADDQ(step, tags, tags)
	}
	if c.onNEON() {
		return func(sums reg.VecVirtual) {
			within := c.YMM()
			c.VCMPPD(lessOrEqualQuiet, limit, sums, within)
			tag(sums)
			keepEach(c, sums, within, keys, count)
		}
	}

	// For each mask, the words of the keys that it keeps.
	permutations := make([]uint32, 16*8)
	for mask := range 16 {
		words := permutations[8*mask:][:0]
		for lane := range uint32(4) {
			if mask>>lane&1 == 1 {
				words = append(words, 2*lane, 2*lane+1)
			}
		}
	}
	base := c.GP64()
	c.LEAQ(c.table(name+"Permutations", permutations), base)

	return func(sums reg.VecVirtual) {
		within, kept := c.YMM(), c.GP64()
		c.VCMPPD(lessOrEqualQuiet, limit, sums, within)
		c.VMOVMSKPD(within, kept.As32())
		tag(sums)
		c.SHLL(operand.U8(5), kept.As32())
		order := c.YMM()
		c.VMOVDQU(operand.Mem{Base: base, Index: kept, Scale: 1}, order)
		c.VPERMD(sums, order, sums)
		c.VMOVDQU(sums, operand.Mem{Base: keys, Index: count, Scale: 8})
		c.POPCNTL(kept.As32(), kept.As32())
		c.ADDQ(kept, count)
	}
}

// keepEach writes four keys in turn, and moves on past those whose lanes in within are -1.
func keepEach(c *emitter, four, within reg.VecVirtual, keys, count reg.Register) {
	for _, lane := range []neon.Template{"a.d[0]", "a.d[1]", "A.d[0]", "A.d[1]"} {
		word := c.GP64()
		c.native("mov d, "+lane, word, four)
		c.MOVQ(word, operand.Mem{Base: keys, Index: count, Scale: 8})
		c.native("mov d, "+lane, word, within)
		c.SUBQ(word, count)
	}
}
