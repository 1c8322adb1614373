package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// Sizes in bytes, as package kernel lays out bit-sliced texts.
const (
	planeSize = 64
	blockSize = 8 * planeSize
	// blocksAhead is how far a kernel prefetches. A block takes about half the time of a cache miss.
	blocksAhead = 2
)

// planeOps emits logic on planes of 512 bits: one AVX-512 register, or two vectors of the other levels.
type planeOps struct {
	*emitter
	ones reg.VecVirtual
}

// beginPlanes starts a kernel. The end of its name says how wide its registers are.
func beginPlanes(c *emitter, name, signature string) planeOps {
	c.begin(name, signature)
	p := planeOps{emitter: c}
	p.ones = p.vector()
	x := p.XMM()
	p.VPCMPEQD(x, x, x)
	p.VPBROADCASTD(x, p.ones)
	return p
}

// each calls f for each register of a plane, with its place in bytes.
func (p planeOps) each(f func(i, at int)) {
	f(0, 0)
	if !p.wide() {
		f(1, planeSize/2)
	}
}

func (p planeOps) plane() (regs []reg.VecVirtual) {
	p.each(func(_, _ int) { regs = append(regs, p.vector()) })
	return regs
}

// These set their last operand, at every level.
func (p planeOps) move(a, to operand.Op)      { p.VMOVUPS(a, to) }
func (p planeOps) and(a, b, to operand.Op)    { p.VANDPS(a, b, to) }
func (p planeOps) andNot(a, b, to operand.Op) { p.VANDNPS(a, b, to) } // a &^ b
func (p planeOps) or(a, b, to operand.Op)     { p.VORPS(a, b, to) }
func (p planeOps) xor(a, b, to operand.Op)    { p.VXORPS(a, b, to) }
func (p planeOps) zero(to operand.Op)         { p.xor(p.ones, p.ones, to) }

func (p planeOps) load(from operand.Op) reg.VecVirtual {
	v := p.vector()
	p.move(from, v)
	return v
}

// fill stores one register all over a plane.
func (p planeOps) fill(v reg.VecVirtual, to operand.Mem) {
	p.each(func(_, at int) { p.move(v, to.Offset(at)) })
}

// orAnd sets x |= a & b.
func (p planeOps) orAnd(a, b, x operand.Op) {
	if p.wide() {
		p.VPTERNLOGD(operand.U8(0xf8), a, b, x)
		return
	}
	both := p.vector()
	p.and(a, b, both)
	p.or(both, x, x)
}

// orNor sets to = x | ^(a | b). It may spoil x.
func (p planeOps) orNor(a, b, x, to operand.Op) {
	if p.onNEON() {
		either := p.vector()
		p.or(a, b, either)
		p.native("orn d.16b, a.16b, b.16b", to, x, either)
		return
	}
	if p.wide() {
		p.VPTERNLOGD(operand.U8(0xf1), a, b, x)
		if to != x {
			p.move(x, to)
		}
		return
	}
	neither := p.vector()
	p.xor(a, p.ones, neither)
	p.andNot(neither, b, neither)
	p.or(neither, x, to)
}

// orAndNot sets x = (x | a) &^ b.
func (p planeOps) orAndNot(a, b, x operand.Op) {
	if p.wide() {
		p.VPTERNLOGD(operand.U8(0x32), a, b, x)
		return
	}
	p.or(a, x, x)
	p.andNot(x, b, x)
}

// jumpIfEmpty jumps if some registers have no bit set.
func (p planeOps) jumpIfEmpty(plane []reg.VecVirtual, label string) {
	either := plane[0]
	if len(plane) > 1 {
		either = p.vector()
		p.or(plane[0], plane[1], either)
	}
	if p.wide() {
		k := p.K()
		p.VPTESTMD(either, either, k)
		p.KORTESTW(k, k)
	} else {
		p.VPTEST(either, either)
	}
	p.JEQ(operand.LabelRef(label))
}

// A symbol is a kernel.Symbol in two registers.
type symbol [2]reg.GPVirtual

func (p planeOps) readSymbol(row operand.Mem) symbol {
	s := symbol{p.GP64(), p.GP64()}
	for i, start := range s {
		p.MOVBLZX(row.Offset(i), start.As32())
	}
	return s
}

// match returns part of the plane of the texts that have a symbol in a column.
func (p planeOps) match(s symbol, column reg.Register, at int) reg.VecVirtual {
	eq := p.load(operand.Mem{Base: column, Index: s[0], Scale: 8, Disp: at})
	p.and(operand.Mem{Base: column, Index: s[1], Scale: 8, Disp: at}, eq, eq)
	return eq
}

// prefetchMatch asks for what match will read in a later block.
func (p planeOps) prefetchMatch(s symbol, column reg.Register) {
	for _, start := range s {
		p.PREFETCHT0(operand.Mem{Base: column, Index: start, Scale: 8, Disp: blocksAhead * blockSize})
	}
}

// blockStart returns the address to which the start of a column is added, for a block.
func (p planeOps) blockStart(number reg.Register) reg.Register {
	start := p.GP64()
	p.IMUL3Q(operand.U32(blockSize), number, start)
	p.ADDQ(p.param("planes"), start)
	return start
}

// eachHalfBlock is a kernel's loop over the blocks, for a body that works on one register of each
// plane. That is half a block in AVX2. The body returns the texts that are alive.
func (p planeOps) eachHalfBlock(body func(half int, block reg.Register) reg.VecVirtual) {
	number := p.param("block")
	p.Label("block")
	block := p.blockStart(number)
	p.each(func(half, at int) {
		if half > 0 {
			p.ADDQ(operand.U8(at), block)
		}
		alive := body(half, block)
		p.move(alive, operand.Mem{Base: p.param("alive"), Disp: at})
	})
	var alive []reg.VecVirtual
	out := operand.Mem{Base: p.param("alive")}
	p.each(func(_, at int) { alive = append(alive, p.load(out.Offset(at))) })
	p.jumpIfEmpty(alive, "dead")
	p.endBlocks(number, alive)
}

// endBlocks ends a kernel's loop, which starts at the label "block". It returns the
// block and its plane of texts that are alive. The label "dead" leads to the next block.
func (p planeOps) endBlocks(number reg.Register, alive []reg.VecVirtual) {
	out := operand.Mem{Base: p.param("alive")}
	p.each(func(i, at int) { p.move(alive[i], out.Offset(at)) })
	p.JMP(operand.LabelRef("done"))

	p.Label("dead")
	p.INCQ(number)
	p.CMPQ(number, p.param("end"))
	p.JNE(operand.LabelRef("block"))
	p.Label("done")
	p.leave(number)
}
