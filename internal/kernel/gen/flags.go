package main

import (
	"github.com/mmcloughlin/avo/reg"
)

// packFlags sets a bit of mask for each of a vector's 16 lanes that is -1, where the others are 0.
// It is for NEON, which has no instruction for that.
func packFlags(c *emitter, flags reg.VecVirtual, mask reg.Register) {
	bits := c.YMM()
	c.VPAND(c.table("laneBits", []uint32{0x20001, 0x80004, 0x200010, 0x800040, 0x2000100, 0x8000400, 0x20001000, 0x80004000}), flags, bits)
	c.native("orr t.16b, a.16b, A.16b; addv t, t.8h; mov d, t.h[0]", mask, bits)
}
