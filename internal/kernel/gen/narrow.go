package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// narrowDigits is the size of the counter in a narrow band, as in package kernel.
const narrowDigits = 3

// narrowIndel is align for a narrow band of insertions and deletions, with all its state in registers.
// The words of start fill the counter and then the diagonals. AVX2 takes half a block at a time.
func narrowIndel(c *emitter, level string) {
	const signature = "func(planes *uint64, columns []int64, block, end int, rows *uint8, start *uint32, last, width int, alive *uint64) int"
	p := beginPlanes(c, "narrowIndel"+level, signature)
	last, width := p.param("last"), p.param("width")
	p.eachHalfBlock(func(half int, block reg.Register) reg.VecVirtual {
		label := func(name string) string { return fmt.Sprint(name, half) }
		cellLabel := func(name string, k int) string { return fmt.Sprint(label(name), "_", k) }
		start := operand.Mem{Base: p.param("start")}
		state := make([]reg.VecVirtual, narrowDigits+c.level.vectors/2)
		for i := range state {
			state[i] = p.vector()
			p.VPBROADCASTD(start.Offset(4*i), state[i])
		}
		counter, vn := state[:narrowDigits], state[narrowDigits:]
		alive, d0 := p.load(p.ones), p.load(p.ones)
		row := p.param("rows")
		columns, left := p.Load(p.Param("columns").Base(), p.GP64()), p.Load(p.Param("columns").Len(), p.GP64())

		p.Label(label("column"))
		column := p.GP64()
		p.MOVQ(operand.Mem{Base: columns}, column)
		p.LEAQ(operand.Mem{Base: block, Index: column, Scale: 8}, column)
		for at := 0; at < blockSize && half == 0; at += planeSize { // a band reads most of a column's planes
			p.PREFETCHT0(operand.Mem{Base: column, Disp: blocksAhead*blockSize + at})
		}
		p.ADDQ(operand.U8(2), row)
		hn := p.vector()
		p.zero(hn)
		eq := p.vector()
		for k := range vn {
			s := p.readSymbol(operand.Mem{Base: row, Disp: 2 * k})
			p.move(p.match(s, column, 0), eq)
			p.CMPQ(last, operand.U8(k))
			p.JEQ(operand.LabelRef(cellLabel("last", k)))
			p.Label(cellLabel("cell", k))
			if k > 0 {
				p.move(eq, vn[k-1])
				p.orAndNot(vn[k], hn, vn[k-1])
			}
			p.CMPQ(width, operand.U8(k+1))
			p.JEQ(operand.LabelRef(label("count")))
			p.orAndNot(eq, vn[k], hn)
		}
		for k := range vn { // out of the way, so that the other cells take no branch
			p.Label(cellLabel("last", k))
			p.or(eq, vn[k], d0)
			p.or(hn, d0, d0)
			p.JMP(operand.LabelRef(cellLabel("cell", k)))
		}

		p.Label(label("count"))
		carry := p.vector()
		p.xor(p.ones, d0, carry)
		for _, digit := range counter {
			p.xor(carry, digit, digit)
			p.andNot(carry, digit, carry)
		}
		p.andNot(alive, carry, alive)
		p.jumpIfEmpty([]reg.VecVirtual{alive}, label("columns_done"))
		p.ADDQ(operand.U8(8), columns)
		p.DECQ(left)
		p.JNE(operand.LabelRef(label("column")))
		p.Label(label("columns_done"))
		return alive
	})
}
