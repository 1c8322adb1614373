package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["merge"] = func(c *emitter) {
		// AVX2 and NEON have no minimum of 64-bit integers, but keys compare as float64s do.
		keyMerger{emitter: c, lesser: c.VMINPD, greater: c.VMAXPD}.emit("mergeAVX2")
		keyMerger{emitter: c, lesser: c.VPMINUQ, greater: c.VPMAXUQ}.emit("mergeAVX512")
		keyMerger{emitter: c, lesser: c.VMINPD, greater: c.VMAXPD}.emit("mergeNEON")
	}
}

// A keyMerger emits kernel.Merge. With four keys sorted as k₁ ≤ … ≤ k₄, the list becomes
//
//	best[i] = min(best[i], max(best[i-j], kⱼ) for each j).
type keyMerger struct {
	*emitter
	lesser, greater func(...operand.Op)
}

// shortList is the length of the list that stays in registers, which halves the time.
const shortList = 16

func (c keyMerger) emit(name string) {
	c.begin(name, "func(best *uint64, size int, keys *uint64, n int)")
	best, size := c.param("best"), c.param("size")
	keys, n := c.param("keys"), c.param("n")
	c.CMPQ(size, operand.U8(shortList))
	c.JNE(operand.LabelRef("long"))

	short := make([]reg.VecVirtual, shortList/c.lanesOf(8))
	for i := range short {
		short[i] = c.vector()
		c.VMOVUPD(operand.Mem{Base: best, Disp: 8 * c.lanesOf(8) * i}, short[i])
	}
	c.eachFour("short", keys, n, func(four [4]reg.VecVirtual, before reg.VecVirtual) {
		for _, list := range short {
			c.insert(four, before, list)
		}
	})
	for i, list := range short {
		c.VMOVUPD(list, operand.Mem{Base: best, Disp: 8 * c.lanesOf(8) * i})
	}
	c.leave()

	c.eachFour("long", keys, n, func(four [4]reg.VecVirtual, before reg.VecVirtual) {
		i := c.GP64()
		c.XORQ(i, i)
		c.Label("list")
		list, at := c.vector(), operand.Mem{Base: best, Index: i, Scale: 8}
		c.VMOVUPD(at, list)
		c.insert(four, before, list)
		c.VMOVUPD(list, at)
		c.ADDQ(operand.U8(c.lanesOf(8)), i)
		c.CMPQ(i, size)
		c.JLT(operand.LabelRef("list"))
	})
	c.leave()
}

// eachFour emits a loop over the keys. Its body gets four of them, sorted and
// broadcast, and the zeros that come before the list.
func (c keyMerger) eachFour(label string, keys, n reg.Register, body func(four [4]reg.VecVirtual, before reg.VecVirtual)) {
	c.Label(label)
	var four [4]reg.VecVirtual
	for j := range four {
		four[j] = c.vector()
		c.VBROADCASTSD(operand.Mem{Base: keys, Disp: 8 * j}, four[j])
	}
	for _, pair := range sortFour {
		a, b := pair[0], pair[1]
		low := c.vector()
		c.lesser(four[a], four[b], low)
		c.greater(four[a], four[b], four[b])
		four[a] = low
	}
	before := c.vector()
	c.VXORPD(before, before, before)
	body(four, before)
	c.ADDQ(operand.U8(32), keys)
	c.SUBQ(operand.U8(4), n)
	c.JGT(operand.LabelRef(label))
}

// insert updates one vector of the list, given the old values before it, which it moves on.
func (c keyMerger) insert(four [4]reg.VecVirtual, before, list reg.VecVirtual) {
	shifted := [4]reg.VecVirtual{c.vector(), c.vector(), c.vector(), c.vector()} // best[i-1] to best[i-4]
	if c.wide() {
		for j, s := range shifted {
			c.VALIGNQ(operand.U8(7-j), before, list, s)
		}
	} else {
		c.VPERM2F128(operand.U8(0x21), list, before, shifted[1])
		c.VSHUFPD(operand.U8(5), list, shifted[1], shifted[0])
		c.VSHUFPD(operand.U8(5), shifted[1], before, shifted[2])
		c.VMOVAPD(before, shifted[3])
	}
	c.VMOVAPD(list, before)
	for j, s := range shifted {
		c.greater(four[j], s, s)
	}
	c.lesser(shifted[3], list, list)
	c.lesser(shifted[0], shifted[1], shifted[0])
	c.lesser(shifted[2], list, list)
	c.lesser(shifted[0], list, list)
}
