package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func init() {
	families["complete"] = func(c *emitter) {
		for _, level := range everyLevel {
			complete(c, "complete"+level)
			for edits := range maxUnrolledEdits + 1 {
				completeFew(c, edits, level)
			}
		}
	}
}

const completeSignature = "func(planes *uint64, columns *int64, block, end int, rows *uint8, count int, state *uint64, edits int, alive *uint64) int"

// A completer emits kernel.Completer.completeWord for whole blocks.
type completer struct {
	planeOps
	edits  reg.Register
	stride reg.Register // the size of a diagonal's states in bytes
	k      reg.Register // the diagonal, from -edits to edits
	top    reg.Register // the address of the state (k-1, edits)
}

func complete(c *emitter, name string) {
	p := completer{planeOps: beginPlanes(c, name, completeSignature), stride: c.GP64(), k: c.GP64(), top: c.GP64()}
	p.edits = p.param("edits")
	p.LEAQ(operand.Mem{Base: p.edits, Disp: 2}, p.stride)
	p.IMUL3Q(operand.U32(planeSize), p.stride, p.stride)
	number := p.param("block")

	p.Label("block")
	p.start()
	block := p.blockStart(number)
	i := p.GP64()
	p.XORL(i.As32(), i.As32())

	p.Label("row")
	alive := p.fillRow(block, i)
	p.jumpIfEmpty(alive, "dead")
	p.INCQ(i)
	p.CMPQ(i, p.param("count"))
	p.JNE(operand.LabelRef("row"))
	p.endBlocks(number, alive)
}

// start sets the states that insertions alone reach.
func (p completer) start() {
	reached := p.vector()
	p.zero(reached)
	p.eachDiagonal("start", func() {
		p.TESTQ(p.k, p.k)
		p.JNE(operand.LabelRef("unchanged"))
		p.move(p.ones, reached)
		p.Label("unchanged")
		p.eachState("set", func(cell reg.Register) { p.fill(reached, p.state(cell, 0)) })
	})
}

// fillRow reads symbol i of the query, and returns the texts in which any state holds.
func (p completer) fillRow(block, i reg.Register) (alive []reg.VecVirtual) {
	row, columns := p.param("rows"), p.param("columns")
	p.LEAQ(operand.Mem{Base: row, Index: i, Scale: 2}, row)
	s := p.readSymbol(operand.Mem{Base: row})
	p.LEAQ(operand.Mem{Base: columns, Index: i, Scale: 8}, columns)
	alive = p.plane()
	p.each(func(i, _ int) { p.zero(alive[i]) })

	p.eachDiagonal("diagonal", func() {
		column := p.GP64()
		p.MOVQ(operand.Mem{Base: columns}, column)
		p.ADDQ(operand.U8(8), columns)
		p.LEAQ(operand.Mem{Base: block, Index: column, Scale: 8}, column)
		p.prefetchMatch(s, column)
		var eq []reg.VecVirtual
		p.each(func(_, at int) { eq = append(eq, p.match(s, column, at)) })

		p.eachState("state", func(cell reg.Register) {
			p.each(func(i, at int) {
				next := p.load(p.state(cell, 1).Offset(at - planeSize))
				p.or(p.state(cell, 0).Offset(at-planeSize), next, next)
				p.orAnd(p.state(cell, 0).Offset(at), eq[i], next)
				p.or(p.state(cell, -1).Offset(at-planeSize), next, next)
				p.move(next, p.state(cell, 0).Offset(at))
			})
		})
		p.each(func(i, at int) { p.or(p.state(p.top, 0).Offset(at), alive[i], alive[i]) })
	})
	return alive
}

// state returns the state (k+shift, e), given the address of (k-1, e).
func (p completer) state(cell reg.Register, shift int) operand.Mem {
	if shift < 0 {
		return operand.Mem{Base: cell}
	}
	return operand.Mem{Base: cell, Index: p.stride, Scale: uint8(shift + 1)}
}

func (p completer) eachDiagonal(label string, body func()) {
	p.Load(p.Param("state"), p.top)
	p.LEAQ(operand.Mem{Base: p.top, Index: p.stride, Scale: 1, Disp: -planeSize}, p.top)
	p.MOVQ(p.edits, p.k)
	p.NEGQ(p.k)
	p.Label(label)
	body()
	p.ADDQ(p.stride, p.top)
	p.INCQ(p.k)
	p.CMPQ(p.k, p.edits)
	p.JLE(operand.LabelRef(label))
}

// eachState loops over e from edits down to |k|.
func (p completer) eachState(label string, body func(cell reg.Register)) {
	cell, left := p.GP64(), p.GP64()
	p.MOVQ(p.top, cell)
	p.MOVQ(p.k, left)
	p.NEGQ(left)
	p.CMOVQPL(p.k, left) // -|k|
	p.ADDQ(p.edits, left)
	p.Label(label)
	body(cell)
	p.SUBQ(operand.U8(planeSize), cell)
	p.DECQ(left)
	p.JPL(operand.LabelRef(label))
}
