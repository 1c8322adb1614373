package neon

import (
	"slices"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// halfSize is the size of a NEON register.
const halfSize = 16

// halves are the two registers of a vector, the low one first. A shorter vector has its one register twice.
type halves [2]register

func isVector(op operand.Op) bool {
	r, ok := op.(reg.Register)
	return ok && r.Kind() == reg.KindVector
}

// widest returns the size of the largest vector register among some operands.
func widest(operands ...operand.Op) (size int) {
	for _, op := range operands {
		if isVector(op) {
			size = max(size, int(op.(reg.Register).Size()))
		}
	}
	return size
}

// read returns an operand's value. One in memory has the given size.
func (t *translator) read(op operand.Op, size int) (v halves) {
	if m, ok := op.(operand.Mem); ok {
		return t.load(m, size)
	}
	for half := range v {
		v[half] = t.home(op, half)
		if original := t.known[string(v[half])]; original != "" {
			v[half] = original
		}
	}
	if widest(op) <= halfSize {
		v[1] = v[0]
	}
	return v
}

// write gives an operand a value. An XMM register loses its upper half, as on x86.
func (t *translator) write(op operand.Op, v halves, size int) {
	if m, ok := op.(operand.Mem); ok {
		t.store(v, m, size)
		return
	}
	if widest(op) == halfSize {
		v[1] = t.expand(zeros, nil, vectors)
	}
	for half, r := range v {
		home := t.home(op, half)
		t.move(r, home)
		t.known[string(home)] = r
	}
}

// rearrange writes registers that may be the destination's own, in another order.
func (t *translator) rearrange(op operand.Op, v halves) {
	copies := halves{t.fresh(vectors), t.fresh(vectors)}
	t.move(v[0], copies[0])
	t.move(v[1], copies[1])
	t.write(op, copies, widest(op))
}

// vectorInstruction translates an instruction on vectors. It reports whether it could.
func (t *translator) vectorInstruction(i *ir.Instruction) bool {
	if i.Opcode == "VZEROUPPER" {
		return true
	}
	operands, size := i.Operands, widest(i.Operands...)
	if size == 0 {
		return false
	}
	constant := -1
	if c, ok := operands[0].(operand.U8); ok {
		constant = int(c)
		operands = operands[1:]
	}
	first, last := operands[0], operands[len(operands)-1]

	switch i.Opcode {
	case "VMOVUPS", "VMOVUPD", "VMOVAPS", "VMOVAPD", "VMOVDQU", "VMOVDQA":
		t.write(last, t.read(first, size), size)
	case "VMOVD", "MOVSS":
		t.moveElement(first, last, 4)
	case "VMOVQ", "MOVSD":
		t.moveElement(first, last, 8)
	case "VPTEST", "VTESTPS":
		t.emit(0, "CMP ZR, %s", t.expand(tests[i.Opcode], t.bind(operands[:1], size)[0], integers))
		t.conditions = equality
		return first.Asm() == last.Asm()
	case "VBROADCASTI128":
		t.write(last, t.read(first, halfSize), size)
	case "VEXTRACTF128", "VEXTRACTI128":
		half := t.read(first, size)[constant]
		t.write(last, halves{half, half}, halfSize)
	case "VPERM2F128", "VPERM2I128":
		a, b := t.read(operands[1], size), t.read(first, size)
		four := slices.Concat(a[:], b[:])
		t.rearrange(last, halves{four[constant&15], four[constant>>4]})
	default:
		return t.broadcast(i.Opcode, first, last) || t.apply(templateFor(i, constant), i.Opcode, operands)
	}
	return true
}

// moveElement moves the first element of a vector to or from memory or an integer register.
func (t *translator) moveElement(from, to operand.Op, size int) {
	switch {
	case operand.IsMem(from) || operand.IsMem(to):
		t.write(to, t.read(from, size), size)
	case isVector(from):
		t.emit(1, "%s %s, %s", vectorMoves[size], t.read(from, size)[0].float(), t.home(to, 0))
	default:
		v := t.fresh(vectors)
		t.emit(1, "%s %s, %s", vectorMoves[size], t.home(from, 0), v.float())
		t.write(to, halves{v, v}, size)
	}
}

// broadcasts has the arrangement that each broadcast fills.
var broadcasts = map[string]string{
	"VPBROADCASTW": "H8", "VPBROADCASTD": "S4", "VPBROADCASTQ": "D2", "VBROADCASTSS": "S4", "VBROADCASTSD": "D2",
}

// broadcast uses one register for both halves. It reports whether the instruction is a broadcast.
func (t *translator) broadcast(opcode string, from, to operand.Op) bool {
	lanes, ok := broadcasts[opcode]
	if !ok {
		return false
	}
	v := t.fresh(vectors)
	if m, ok := from.(operand.Mem); ok {
		t.emit(1, "VLD1R (%s), [%s.%s]", t.address(m), v, lanes)
	} else {
		t.emit(1, "VDUP %s.%c[0], %s.%s", t.read(from, halfSize)[0], lanes[0], v, lanes)
	}
	t.write(to, halves{v, v}, halfSize)
	return true
}
