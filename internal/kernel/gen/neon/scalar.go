package neon

import (
	"regexp"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// conditions maps x86's to arm64's, whose carry is the opposite of a borrow.
var conditions = map[string]string{
	"EQ": "EQ", "NE": "NE", "LT": "LT", "LE": "LE", "GT": "GT", "GE": "GE", "PL": "PL", "MI": "MI", "S": "MI",
	"CS": "LO", "CC": "HS", "HI": "HI", "LS": "LS",
}

// The conditions that an instruction may leave for the next ones.
var (
	equality  = []string{"EQ", "NE"}
	signed    = slices.Concat(equality, []string{"LT", "LE", "GT", "GE", "PL", "MI", "S"})
	borrow    = []string{"CS", "CC"}
	anyAnswer = slices.Concat(signed, borrow, []string{"HI", "LS"})
)

var setsFlags = regexp.MustCompile(`^(ADD|SUB|AND|NEG)SW?$`)

// arithmetic has the instructions that combine a source with their destination, without x86's letter for the size.
var arithmetic = map[string]struct {
	mnemonic   string
	conditions []string
}{
	"ADD": {"ADDS", signed}, "INC": {"ADDS", signed},
	"SUB": {"SUBS", anyAnswer}, "DEC": {"SUBS", signed},
	"AND": {"ANDS", signed}, "OR": {"ORR", nil}, "XOR": {"EOR", nil},
	"SHL": {"LSL", nil}, "SHR": {"LSR", nil}, "SAR": {"ASR", nil}, "IMUL": {"MUL", nil},
}

// integerMoves has the loads, of which those that do not widen also store.
var integerMoves = map[string]string{
	"MOVQ": "MOVD", "MOVL": "MOVWU", "MOVB": "MOVBU", "MOVLQZX": "MOVWU", "MOVLQSX": "MOVW",
	"MOVWLZX": "MOVHU", "MOVWQZX": "MOVHU", "MOVWQSX": "MOVH", "MOVBLZX": "MOVBU",
}

// scalarInstruction translates a jump, or an instruction on integer registers. It reports whether it could.
func (t *translator) scalarInstruction(i *ir.Instruction) bool {
	switch {
	case i.Opcode == "RET":
		t.add(instruction{text: "RET", effect: true, ends: true})
	case i.IsBranch:
		return t.jump(i.Opcode, i.Operands[0].Asm())
	case i.Opcode == "PREFETCHT0":
		t.prefetch(i.Operands[0].(operand.Mem))
	case i.Opcode == "LEAQ":
		t.move(t.address(i.Operands[0].(operand.Mem)), t.home(i.Operands[1], 0))
	case integerMoves[i.Opcode] != "":
		t.moveInteger(integerMoves[i.Opcode], i.Operands[0], i.Operands[1])
	case i.Opcode == "ADDW" && operand.IsMem(i.Operands[1]):
		sum, m := t.fresh(integers), i.Operands[1].(operand.Mem)
		t.loadInteger("MOVHU", m, sum)
		t.emit(1, "ADD %s, %s, %[2]s", t.source(i.Operands[0], ""), sum)
		t.storeInteger("MOVHU", sum, m)
		t.conditions = nil
	case strings.HasPrefix(i.Opcode, "CMOVQ"):
		condition := strings.TrimPrefix(i.Opcode, "CMOVQ")
		to := t.home(i.Operands[1], 0)
		t.emit(1, "CSEL %s, %s, %s, %[3]s", conditions[condition], t.integer(i.Operands[0], ""), to)
		return slices.Contains(t.conditions, condition)
	case strings.HasSuffix(i.Opcode, "Q"):
		return t.calculate(strings.TrimSuffix(i.Opcode, "Q"), "", i.Operands)
	case strings.HasSuffix(i.Opcode, "L"):
		return t.calculate(strings.TrimSuffix(i.Opcode, "L"), "W", i.Operands)
	default:
		return false
	}
	return true
}

func (t *translator) jump(opcode, label string) bool {
	if opcode == "JMP" {
		t.add(instruction{text: "B " + label, effect: true, target: label, ends: true})
		return true
	}
	condition := strings.TrimPrefix(opcode, "J")
	t.add(instruction{text: "B" + conditions[condition] + " " + label, effect: true, target: label})
	return slices.Contains(t.conditions, condition)
}

func (t *translator) moveInteger(mnemonic string, from, to operand.Op) {
	source, loads := from.(operand.Mem)
	destination, stores := to.(operand.Mem)
	switch {
	case loads:
		t.loadInteger(mnemonic, source, t.home(to, 0))
	case stores:
		t.storeInteger(mnemonic, t.integer(from, ""), destination)
	case mnemonic == "MOVD":
		t.move(t.integer(from, ""), t.home(to, 0))
	default:
		t.emit(1, "%s %s, %s", mnemonic, t.integer(from, ""), t.home(to, 0))
	}
}

// moveOf has the move for each width, which is the letter that ends a mnemonic on 32 bits, or nothing.
var moveOf = map[string]string{"": "MOVD", "W": "MOVWU"}

// integer returns a register with the value of any operand.
func (t *translator) integer(op operand.Op, width string) register {
	if _, ok := op.(reg.Register); ok {
		return t.home(op, 0)
	}
	r := t.fresh(integers)
	if m, ok := op.(operand.Mem); ok {
		t.loadInteger(moveOf[width], m, r)
	} else {
		t.emit(1, "MOVD %s, %s", op.Asm(), r)
	}
	return r
}

// source is integer for the instructions that also take a constant.
func (t *translator) source(op operand.Op, width string) string {
	if _, ok := op.(operand.Constant); ok {
		return op.Asm()
	}
	return string(t.integer(op, width))
}

// calculate translates an instruction that sets x86's flags.
func (t *translator) calculate(name, width string, operands []operand.Op) bool {
	first, last := operands[0], operands[len(operands)-1]
	borrowKnown := slices.Contains(t.conditions, "CS")
	t.conditions = nil
	switch name {
	case "CMP":
		t.emit(0, "CMP%s %s, %s", width, t.source(last, width), t.integer(first, width))
		t.conditions = anyAnswer
	case "TEST":
		t.emit(0, "TST%s %s, %s", width, t.source(first, width), t.integer(last, width))
		t.conditions = signed
	case "NEG":
		t.emit(1, "NEGS%s %s, %[2]s", width, t.home(last, 0))
		t.conditions = signed
	case "NOT":
		t.emit(1, "MVN%s %s, %[2]s", width, t.home(last, 0))
	case "IMUL3":
		t.emit(1, "MUL%s %s, %s, %s", width, t.integer(first, width), t.integer(operands[1], width), t.home(last, 0))
	case "TZCNT":
		x := t.integer(first, width)
		t.emit(0, "CMP%s $1, %s", width, x) // borrows for 0 alone
		t.emit(1, "CLZ%s %s, %s", width, t.compute("RBIT%s %s", width, x), t.home(last, 0))
		t.conditions = borrow
	case "BLSR":
		x := t.integer(first, width)
		t.emit(1, "ANDS%s %s, %s, %s", width, t.compute("SUB $1, %s", x), x, t.home(last, 0))
		t.conditions = equality
	case "ADC":
		t.emit(1, "CINC%s LO, %s, %[2]s", width, t.home(last, 0))
		t.emit(1, "ADD%s %s, %s, %[3]s", width, t.source(first, width), t.home(last, 0))
		return borrowKnown
	case "SBB":
		t.emit(1, "SBC%s %s, %s, %[3]s", width, t.integer(first, width), t.home(last, 0))
		return borrowKnown
	case "INC", "DEC":
		return t.update(name, width, operand.U8(1), last)
	default:
		return t.update(name, width, first, last)
	}
	return true
}

// update translates an instruction from the table of arithmetic.
func (t *translator) update(name, width string, by, target operand.Op) bool {
	form, ok := arithmetic[name]
	if !ok {
		return false
	}
	t.conditions = form.conditions
	r := t.integer(target, width)
	if name == "XOR" && by.Asm() == target.Asm() {
		t.emit(1, "MOVD ZR, %s", r)
		return true
	}
	t.emit(1, "%s%s %s, %s, %[4]s", form.mnemonic, width, t.source(by, width), r)
	if m, ok := target.(operand.Mem); ok {
		t.storeInteger(moveOf[width], r, m)
	}
	return true
}
