package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["align"] = func(c *emitter) {
		for _, level := range everyLevel {
			align(c, "align"+level, levenshtein)
			align(c, "alignSwaps"+level, damerau)
			align(c, "alignIndel"+level, indel)
			narrowIndel(c, level)
		}
	}
}

// edits is kernel.Edits.
type edits int

const (
	levenshtein edits = iota
	damerau
	indel
)

// The planes of a diagonal's state, in bytes.
const (
	vpPlane = iota * planeSize
	vnPlane
	acrossPlane
	diagonalSize
)

// An aligner emits kernel.Aligner.alignWord for whole blocks. The state holds the
// diagonals and then the counter; zero, last, width and digits are measured in its bytes.
type aligner struct {
	planeOps
	edits          edits
	cell           reg.Register // the diagonal that is written; the one that is read follows it
	last, width    reg.Register // addresses in the state
	column, before reg.Register

	alive, hp, hn, above, down []reg.VecVirtual
}

func align(c *emitter, name string, e edits) {
	const signature = "func(planes *uint64, columns []int64, done, block, end int, rows *uint8, state *uint64, zero, last, width, growth, digits int, alive *uint64) int"
	a := aligner{planeOps: beginPlanes(c, name, signature), edits: e, cell: c.GP64(), column: c.GP64(), before: c.GP64()}
	a.last = a.inState("last")
	a.width = a.inState("width")
	a.alive = a.plane()
	number := a.param("block")

	a.Label("block")
	j := a.param("done")
	left := operand.Mem{Base: a.param("alive")}
	a.each(func(i, at int) { a.move(left.Offset(at), a.alive[i]) })
	a.TESTQ(j, j)
	a.JNE(operand.LabelRef("started"))
	a.start()
	a.Label("started")
	block := a.blockStart(number)
	locate := func(index operand.Mem, to reg.Register) {
		index.Base = a.Load(a.Param("columns").Base(), to)
		a.MOVQ(index, to)
		a.LEAQ(operand.Mem{Base: block, Index: to, Scale: 8}, to)
	}
	if e == damerau {
		locate(operand.Mem{}, a.before)
	}

	a.Label("column")
	locate(operand.Mem{Index: j, Scale: 8}, a.column)
	row := a.param("rows")
	a.LEAQ(operand.Mem{Base: row, Index: j, Scale: 2}, row)
	a.fillColumn(row)
	if e == damerau {
		a.MOVQ(a.column, a.before)
	}
	a.INCQ(j)
	a.CMPQ(j, a.Load(a.Param("columns").Len(), a.GP64()))
	a.JNE(operand.LabelRef("column"))
	a.endBlocks(number, a.alive)
}

func (a *aligner) inState(param string) reg.Register {
	r := a.param(param)
	a.ADDQ(a.param("state"), r)
	return r
}

// at returns the memory so many bytes after cell.
func (a *aligner) at(bytes int) operand.Mem { return operand.Mem{Base: a.cell, Disp: bytes} }

// start sets the band to the table's column 0, and presets the counter.
func (a *aligner) start() {
	none := a.vector()
	a.zero(none)
	mainDiagonal := a.inState("zero")
	a.Load(a.Param("state"), a.cell)
	falls := a.load(a.ones)
	a.Label("start")
	a.CMPQ(a.cell, mainDiagonal)
	a.JNE(operand.LabelRef("above"))
	a.move(none, falls)
	a.Label("above")
	a.ADDQ(operand.U32(diagonalSize), a.cell)
	a.fill(falls, a.at(vnPlane))
	if a.edits != indel {
		grows := a.vector()
		a.xor(a.ones, falls, grows)
		a.fill(grows, a.at(vpPlane))
	}
	if a.edits == damerau {
		a.fill(none, a.at(acrossPlane))
	}
	a.CMPQ(a.cell, a.width)
	a.JNE(operand.LabelRef("start"))

	growth := a.param("growth")
	a.eachDigit("preset", func(digit operand.Mem) {
		bit, x, all := a.GP64(), a.XMM(), a.vector()
		a.MOVQ(growth, bit)
		a.ANDQ(operand.U8(1), bit)
		a.DECQ(bit)
		a.VMOVQ(bit, x)
		a.VPBROADCASTD(x, all)
		a.fill(all, digit)
		a.SHRQ(operand.U8(1), growth)
	})
	a.each(func(i, _ int) { a.move(a.ones, a.alive[i]) })
}

// eachDigit loops over the planes of the counter. It spoils cell.
func (a *aligner) eachDigit(label string, body func(digit operand.Mem)) {
	end := a.param("digits")
	a.MOVQ(a.width, a.cell)
	a.ADDQ(a.width, end)
	a.JMP(operand.LabelRef(label + "_test"))
	a.Label(label)
	body(a.at(diagonalSize))
	a.ADDQ(operand.U8(planeSize), a.cell)
	a.Label(label + "_test")
	a.CMPQ(a.cell, end)
	a.JNE(operand.LabelRef(label))
}

// fillColumn goes down the band, from the row above it.
func (a *aligner) fillColumn(row reg.Register) {
	a.hp, a.hn = a.plane(), a.plane()
	a.each(func(i, _ int) {
		a.zero(a.hn[i])
		if a.edits != indel {
			a.move(a.ones, a.hp[i])
		}
	})
	if a.edits == damerau {
		a.above, a.down = a.plane(), a.plane()
		s := a.readSymbol(operand.Mem{Base: row})
		a.each(func(i, at int) {
			a.move(a.match(s, a.column, at), a.above[i])
			a.zero(a.down[i])
		})
	}
	a.Load(a.Param("state"), a.cell)

	a.Label("cell")
	a.ADDQ(operand.U8(2), row)
	s := a.readSymbol(operand.Mem{Base: row})
	a.prefetchMatch(s, a.column)
	d0 := a.plane()
	a.each(func(i, at int) { a.fillCell(s, i, at, d0[i]) })
	a.CMPQ(a.cell, a.last)
	a.JNE(operand.LabelRef("counted"))
	a.count(d0)
	a.MOVQ(a.last, a.cell)
	a.Label("counted")
	a.ADDQ(operand.U32(diagonalSize), a.cell)
	a.CMPQ(a.cell, a.width)
	a.JNE(operand.LabelRef("cell"))
}

// fillCell works on register i of a plane. With swaps, the old differences stay in
// memory for as long as they can, since AVX2 has 16 registers.
func (a *aligner) fillCell(s symbol, i, at int, d0 reg.VecVirtual) {
	hp, hn := a.hp[i], a.hn[i]
	wasP, wasN := a.at(diagonalSize+vpPlane+at), a.at(diagonalSize+vnPlane+at)
	eq := a.match(s, a.column, at)
	var vn reg.VecVirtual
	if a.edits == damerau {
		a.or(wasN, eq, d0)
		a.addSwaps(s, i, at, eq, d0)
		vn = a.load(wasN)
	} else {
		vn = a.load(wasN)
		a.or(eq, vn, d0)
	}
	a.or(hn, d0, d0)
	if a.edits == indel {
		a.andNot(d0, hn, hn)
		a.move(hn, a.at(vnPlane+at))
		a.andNot(d0, vn, hn)
		return
	}
	vp := a.load(wasP)
	a.orNor(hp, d0, hn, hn)
	a.move(hn, a.at(vpPlane+at))
	a.and(hp, d0, hp)
	a.move(hp, a.at(vnPlane+at))
	a.orNor(vp, d0, vn, hp)
	a.and(vp, d0, hn)
}

// addSwaps adds to d0 the texts in which a swap ends at this cell.
func (a *aligner) addSwaps(s symbol, i, at int, eq, d0 reg.VecVirtual) {
	above, down := a.above[i], a.down[i]
	carried := a.at(diagonalSize + acrossPlane + at)
	a.orAnd(carried, above, d0)
	a.or(above, down, down)
	a.move(eq, above)
	left := a.match(s, a.before, at)
	a.orAnd(left, down, d0)
	a.and(a.at(diagonalSize+vpPlane+at), down, down)
	a.or(carried, left, left)
	a.and(a.hp[i], left, left)
	a.move(left, a.at(acrossPlane+at))
}

// count adds the last diagonal's growth to the counter, and leaves the block once all have overflowed.
func (a *aligner) count(d0 []reg.VecVirtual) {
	carry := d0
	a.each(func(i, _ int) { a.xor(a.ones, d0[i], carry[i]) })
	a.eachDigit("count", func(digit operand.Mem) {
		a.each(func(i, at int) {
			old, sum := a.load(digit.Offset(at)), a.vector()
			a.xor(old, carry[i], sum)
			a.move(sum, digit.Offset(at))
			a.and(old, carry[i], carry[i])
		})
	})
	a.each(func(i, _ int) { a.andNot(a.alive[i], carry[i], a.alive[i]) })
	a.jumpIfEmpty(a.alive, "dead")
}
