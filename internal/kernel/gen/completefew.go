package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// maxUnrolledEdits is the most edits whose states all fit in the registers of AVX-512.
const maxUnrolledEdits = 4

// spareVectors is the number of vector registers that hold no state.
const spareVectors = 4

// An automaton is the states of a kernel.Completer, by diagonal and then edits.
type automaton map[[2]int]operand.Op

// completeFew is complete for a fixed number of edits. It keeps the states in registers
// as far as they fit, and so does not wait for its own stores. AVX2 takes half a block at a time.
func completeFew(c *emitter, edits int, level string) {
	p := beginPlanes(c, fmt.Sprint("complete", edits, level), completeSignature)
	registers := c.level.vectors - spareVectors
	if c.onNEON() {
		registers-- // for the operands that x86 takes from memory
	}
	p.eachHalfBlock(func(half int, block reg.Register) reg.VecVirtual {
		row, done := fmt.Sprint("row", half), fmt.Sprint("rows_done", half)
		states := p.startAutomaton(edits, registers)
		rows, columns, left := p.param("rows"), p.param("columns"), p.param("count")
		p.Label(row)
		alive := p.step(states, edits, block, rows, columns, half == 0)
		p.jumpIfEmpty([]reg.VecVirtual{alive}, done)
		p.ADDQ(operand.U8(2), rows)
		p.ADDQ(operand.U8(8), columns)
		p.DECQ(left)
		p.JNE(operand.LabelRef(row))
		p.Label(done)
		return alive
	})
}

// startAutomaton sets the states that insertions alone reach. Those of the fewest
// edits get the registers, since the others wait for them.
func (p planeOps) startAutomaton(edits, registers int) automaton {
	none := p.vector()
	p.zero(none)
	memory := operand.Mem{Base: p.param("state")}
	states := automaton{}
	for e := 0; e <= edits; e++ {
		for k := -e; k <= e; k++ {
			var state operand.Op = memory.Offset(len(states) * planeSize)
			if len(states) < registers {
				state = p.vector()
			}
			states[[2]int{k, e}] = state
			if k < 0 {
				p.move(none, state)
			} else {
				p.move(p.ones, state)
			}
		}
	}
	return states
}

// step reads one symbol of the query, and returns the texts in which any state holds.
func (p planeOps) step(states automaton, edits int, block, row, columns reg.Register, prefetch bool) (alive reg.VecVirtual) {
	s := p.readSymbol(operand.Mem{Base: row})
	for _, start := range s {
		p.LEAQ(operand.Mem{Base: block, Index: start, Scale: 8}, start)
	}
	alive = p.vector()
	p.zero(alive)
	for k := -edits; k <= edits; k++ {
		column := p.GP64()
		p.MOVQ(operand.Mem{Base: columns, Disp: 8 * (k + edits)}, column)
		first := operand.Mem{Base: s[0], Index: column, Scale: 8}
		second := operand.Mem{Base: s[1], Index: column, Scale: 8}
		eq := p.load(first)
		p.and(second, eq, eq)
		if prefetch {
			p.PREFETCHT0(first.Offset(blocksAhead * blockSize))
			p.PREFETCHT0(second.Offset(blocksAhead * blockSize))
		}
		for e := edits; e >= max(k, -k); e-- {
			next := p.vector()
			p.and(states[[2]int{k, e}], eq, next)
			for _, from := range []int{k, k + 1, k - 1} { // a substitution, a deletion and an insertion
				if state, ok := states[[2]int{from, e - 1}]; ok {
					p.or(state, next, next)
				}
			}
			p.move(next, states[[2]int{k, e}])
			if e == edits {
				p.or(next, alive, alive)
			}
		}
	}
	return alive
}
