package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["align"] = func(c *build.Context) {
		align(planeOps{Context: c}, "alignAVX2", false)
		align(planeOps{Context: c}, "alignSwapsAVX2", true)
		align(planeOps{Context: c, wide: true}, "alignAVX512", false)
		align(planeOps{Context: c, wide: true}, "alignSwapsAVX512", true)
	}
}

// planeOps emits logic on planes of 512 bits: one AVX-512 register, or two of AVX2.
type planeOps struct {
	*build.Context
	wide bool
	ones reg.VecVirtual
}

func (p planeOps) vector() reg.VecVirtual {
	if p.wide {
		return p.ZMM()
	}
	return p.YMM()
}

// each calls f for each register of a plane, with its place in bytes.
func (p planeOps) each(f func(i, at int)) {
	if f(0, 0); !p.wide {
		f(1, 32)
	}
}

func (p planeOps) plane() (regs []reg.VecVirtual) {
	p.each(func(_, _ int) { regs = append(regs, p.vector()) })
	return regs
}

// These set their last operand, in both instruction sets.
func (p planeOps) move(a, to operand.Op)      { p.VMOVUPS(a, to) }
func (p planeOps) and(a, b, to operand.Op)    { p.VANDPS(a, b, to) }
func (p planeOps) andNot(a, b, to operand.Op) { p.VANDNPS(a, b, to) } // a &^ b
func (p planeOps) or(a, b, to operand.Op)     { p.VORPS(a, b, to) }
func (p planeOps) xor(a, b, to operand.Op)    { p.VXORPS(a, b, to) }

func (p planeOps) load(from operand.Op) reg.VecVirtual {
	v := p.vector()
	p.move(from, v)
	return v
}

// orAnd sets x |= a & b.
func (p planeOps) orAnd(a, b, x operand.Op) {
	if p.wide {
		p.VPTERNLOGD(operand.U8(0xf8), a, b, x)
		return
	}
	both := p.vector()
	p.and(a, b, both)
	p.or(both, x, x)
}

// orNor sets x |= ^(a | b).
func (p planeOps) orNor(a, b, x operand.Op) {
	if p.wide {
		p.VPTERNLOGD(operand.U8(0xf1), a, b, x)
		return
	}
	neither := p.vector()
	p.xor(a, p.ones, neither)
	p.andNot(neither, b, neither)
	p.or(neither, x, x)
}

// align is Aligner.alignWord for whole blocks. The state holds the diagonals and
// then the counter; zero, last, width and digits are measured in its bytes.
func align(p planeOps, name string, swaps bool) {
	const vp, vn, across, diagonal, block = 0, 64, 128, 192, 512
	begin(p.Context, name, "func(planes *uint64, columns []int64, block, end int, rows *uint8, state *uint64, zero, last, width, growth, digits int, alive *uint64) int")
	param := func(name string) reg.Register { return p.Load(p.Param(name), p.GP64()) }
	mem := func(base reg.Register, at int) operand.Mem { return operand.Mem{Base: base, Disp: at} }
	inState := func(name string) reg.Register {
		r := param(name)
		p.ADDQ(param("state"), r)
		return r
	}
	p.ones = p.vector()
	x := p.XMM()
	p.VPCMPEQD(x, x, x)
	p.VPBROADCASTD(x, p.ones)
	fill := func(v reg.VecVirtual, base reg.Register, offset int) {
		p.each(func(_, at int) { p.move(v, mem(base, offset+at)) })
	}
	number, last, width, cell := param("block"), inState("last"), inState("width"), p.GP64()

	p.Label("block")
	none, zero := p.vector(), inState("zero")
	p.xor(p.ones, p.ones, none)
	p.Load(p.Param("state"), cell)
	falls := p.load(p.ones)
	p.Label("start")
	p.CMPQ(cell, zero)
	p.JNE(operand.LabelRef("above"))
	p.move(none, falls)
	p.Label("above")
	p.ADDQ(operand.U32(diagonal), cell)
	grows := p.vector()
	p.xor(p.ones, falls, grows)
	fill(grows, cell, vp)
	fill(falls, cell, vn)
	if swaps {
		fill(none, cell, across)
	}
	p.CMPQ(cell, width)
	p.JNE(operand.LabelRef("start"))

	// eachDigit loops over the counter, with cell pointing a diagonal before the digit.
	eachDigit := func(label string, body func()) {
		end := param("digits")
		p.MOVQ(width, cell)
		p.ADDQ(width, end)
		p.JMP(operand.LabelRef(label + "_test"))
		p.Label(label)
		body()
		p.ADDQ(operand.U8(64), cell)
		p.Label(label + "_test")
		p.CMPQ(cell, end)
		p.JNE(operand.LabelRef(label))
	}
	growth := param("growth")
	eachDigit("preset", func() {
		bit, digit := p.GP64(), p.vector()
		p.MOVQ(growth, bit)
		p.ANDQ(operand.U8(1), bit)
		p.DECQ(bit)
		p.VMOVQ(bit, x)
		p.VPBROADCASTD(x, digit)
		fill(digit, cell, diagonal)
		p.SHRQ(operand.U8(1), growth)
	})

	alive, base, j, column, before := p.plane(), p.GP64(), p.GP64(), p.GP64(), p.GP64()
	p.each(func(i, _ int) { p.move(p.ones, alive[i]) })
	p.IMUL3Q(operand.U32(block), number, base)
	p.ADDQ(param("planes"), base)
	p.XORL(j.As32(), j.As32())
	locate := func(to reg.Register) {
		p.MOVQ(operand.Mem{Base: p.Load(p.Param("columns").Base(), to), Index: j, Scale: 8}, to)
		p.LEAQ(operand.Mem{Base: base, Index: to, Scale: 8}, to)
	}
	if swaps {
		locate(before)
	}

	p.Label("column")
	locate(column)
	row, first, second := param("rows"), p.GP64(), p.GP64()
	p.LEAQ(operand.Mem{Base: row, Index: j, Scale: 2}, row)
	readRow := func() {
		p.MOVBLZX(mem(row, 0), first.As32())
		p.MOVBLZX(mem(row, 1), second.As32())
	}
	match := func(column reg.Register, at int) reg.VecVirtual {
		eq := p.load(operand.Mem{Base: column, Index: first, Scale: 8, Disp: at})
		p.and(operand.Mem{Base: column, Index: second, Scale: 8, Disp: at}, eq, eq)
		return eq
	}
	hp, hn, above, down := p.plane(), p.plane(), p.plane(), p.plane()
	if swaps {
		readRow()
	}
	p.each(func(i, at int) {
		p.move(p.ones, hp[i])
		p.xor(p.ones, p.ones, hn[i])
		if swaps {
			p.move(match(column, at), above[i])
			p.move(hn[i], down[i])
		}
	})
	p.Load(p.Param("state"), cell)

	p.Label("cell")
	p.ADDQ(operand.U8(2), row)
	readRow()
	p.PREFETCHT0(operand.Mem{Base: column, Index: first, Scale: 8, Disp: 2 * block})
	p.PREFETCHT0(operand.Mem{Base: column, Index: second, Scale: 8, Disp: 2 * block})
	d0 := p.plane()
	p.each(func(i, at int) {
		// The old differences stay in memory for as long as they can: AVX2 has 16 registers.
		wasP, wasN := mem(cell, diagonal+vp+at), mem(cell, diagonal+vn+at)
		eq := match(column, at)
		p.or(wasN, eq, d0[i])
		if swaps {
			carried := mem(cell, diagonal+across+at)
			p.orAnd(carried, above[i], d0[i])
			p.or(above[i], down[i], down[i])
			p.move(eq, above[i])
			left := match(before, at)
			p.orAnd(left, down[i], d0[i])
			p.and(wasP, down[i], down[i])
			p.or(carried, left, left)
			p.and(hp[i], left, left)
			p.move(left, mem(cell, across+at))
		}
		oldP, oldN := p.load(wasP), p.load(wasN)
		p.or(hn[i], d0[i], d0[i])
		p.orNor(hp[i], d0[i], hn[i])
		p.move(hn[i], mem(cell, vp+at))
		p.and(hp[i], d0[i], hp[i])
		p.move(hp[i], mem(cell, vn+at))
		p.orNor(oldP, d0[i], oldN)
		p.move(oldN, hp[i])
		p.and(oldP, d0[i], hn[i])
	})
	p.CMPQ(cell, last)
	p.JNE(operand.LabelRef("counted"))
	p.each(func(i, _ int) { p.xor(p.ones, d0[i], d0[i]) })
	eachDigit("count", func() {
		p.each(func(i, at int) {
			digit, sum := p.load(mem(cell, diagonal+at)), p.vector()
			p.xor(digit, d0[i], sum)
			p.move(sum, mem(cell, diagonal+at))
			p.and(digit, d0[i], d0[i])
		})
	})
	p.each(func(i, _ int) { p.andNot(alive[i], d0[i], alive[i]) })
	if p.wide {
		k := p.K()
		p.VPTESTMD(alive[0], alive[0], k)
		p.KORTESTW(k, k)
	} else {
		p.or(alive[0], alive[1], d0[0])
		p.VPTEST(d0[0], d0[0])
	}
	p.JEQ(operand.LabelRef("dead"))
	p.MOVQ(last, cell)
	p.Label("counted")
	p.ADDQ(operand.U32(diagonal), cell)
	p.CMPQ(cell, width)
	p.JNE(operand.LabelRef("cell"))

	if swaps {
		p.MOVQ(column, before)
	}
	p.INCQ(j)
	p.CMPQ(j, p.Load(p.Param("columns").Len(), p.GP64()))
	p.JNE(operand.LabelRef("column"))
	out := param("alive")
	p.each(func(i, at int) { p.move(alive[i], mem(out, at)) })
	p.JMP(operand.LabelRef("done"))

	p.Label("dead")
	p.INCQ(number)
	p.CMPQ(number, param("end"))
	p.JNE(operand.LabelRef("block"))
	p.Label("done")
	p.Store(number, p.ReturnIndex(0))
	p.VZEROUPPER()
	p.RET()
}
