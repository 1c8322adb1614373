package neon

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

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

// write gives an operand a value, which is in new registers. An XMM register loses its upper half, as on x86.
func (t *translator) write(op operand.Op, v halves, size int) {
	if m, ok := op.(operand.Mem); ok {
		t.store(v, m, size)
		return
	}
	if !isVector(op) {
		t.move(v[0], t.home(op, 0))
		return
	}
	if widest(op) == halfSize {
		v[1] = t.cook(zeros, nil, vectors)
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
		return t.broadcast(i.Opcode, first, last) || t.follow(i, constant, operands)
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

// follow translates an instruction by its recipe, and reports whether there is one.
func (t *translator) follow(i *ir.Instruction, constant int, operands []operand.Op) bool {
	recipe := recipeFor(i, constant)
	if recipe == "" {
		return false
	}
	if len(i.Outputs) == 0 && len(i.Inputs) > 0 { // a test, which sets only the flags
		bits := t.cook(recipe, t.ingredients(operands, widest(operands...))[0], integers)
		t.emit(0, "CMP ZR, %s", bits)
		t.conditions = equality
		return true
	}

	d := operands[len(operands)-1]
	size := widest(operands...)
	names := t.ingredients(operands[:len(operands)-1], size/max(widening[i.Opcode], 1))
	if !isVector(d) {
		t.write(d, halves{t.cook(recipe, names[0], integers)}, 0)
		return true
	}
	if upperLetter.MatchString(string(recipe)) {
		names[1] = maps.Clone(names[0])
	}
	low, high, differ := strings.Cut(string(recipe), " | ")
	if !differ {
		high = low
	}
	var result halves
	for half, old := range t.read(d, size) {
		names[half]["o"] = old
	}
	result[0] = t.cook(Recipe(low), names[0], vectors)
	result[1] = result[0]
	if widest(d) > halfSize && (differ || !sameInputs(recipe, names)) {
		result[1] = t.cook(Recipe(high), names[1], vectors)
	}
	t.write(d, result, size)
	return true
}

// ingredients returns what the letters of a recipe stand for in each half. The sources are in Go's order, a last.
func (t *translator) ingredients(sources []operand.Op, size int) [2]map[string]register {
	names := [2]map[string]register{{}, {}}
	for i, source := range sources {
		letter := string(rune('a' + len(sources) - 1 - i))
		v := t.read(source, size)
		for half := range names {
			names[half][letter] = v[half]
			names[half][strings.ToUpper(letter)] = v[1]
		}
	}
	return names
}

// sameInputs reports whether a recipe gives the same for both halves, as it does on broadcasts.
func sameInputs(recipe Recipe, names [2]map[string]register) bool {
	for _, name := range letter.FindAllString(string(recipe), -1) {
		name = strings.TrimLeft(name, " {")
		if names[0][name] != names[1][name] {
			return false
		}
	}
	return true
}

var (
	letter      = regexp.MustCompile(`[ {][abdotuxAB]\b`)
	upperLetter = regexp.MustCompile(` [AB]\b`)
	// accumulates matches the instructions that read their destination too.
	accumulates = regexp.MustCompile(`^(bit|fmla|fmls|[su]dot|[su]adalp|sqxtn2|tbx) `)
)

// cook emits a recipe for one half, and returns its d.
func (t *translator) cook(recipe Recipe, names map[string]register, result bank) register {
	own := map[string]register{"d": t.fresh(result), "t": t.fresh(vectors), "u": t.fresh(vectors), "x": t.fresh(integers)}
	for step := range strings.SplitSeq(string(recipe), "; ") {
		text := letter.ReplaceAllStringFunc(step, func(name string) string {
			return name[:1] + string(own[name[1:]]+names[name[1:]])
		})
		all := registersIn(text)
		switch {
		case step[0] < 'a':
			t.emit(1, "%s", text)
		case strings.HasPrefix(step, "mov ") && strings.HasSuffix(step, ".16b"):
			t.move(all[1], all[0])
		case accumulates.MatchString(step):
			t.add(instruction{text: text, reads: all, writes: all[:1]})
		default:
			t.add(instruction{text: text, reads: all[1:], writes: all[:1]})
		}
	}
	return own["d"]
}

// recipeFor returns the recipe of an instruction, whose constant is -1 if it has none.
func recipeFor(i *ir.Instruction, constant int) Recipe {
	if slices.Contains(i.ISA, Base) || slices.Contains(i.ISA, DotProduct) {
		return Recipe(i.Opcode)
	}
	if i.CancellingInputs && i.Operands[0].Asm() == i.Operands[1].Asm() { // so neither need have a value
		if strings.HasPrefix(i.Opcode, "VPCMPEQ") {
			return ones
		}
		return zeros
	}
	if recipe, ok := shuffles[shuffle{i.Opcode, constant}]; ok {
		return recipe
	}
	return Recipe(strings.ReplaceAll(string(recipes[i.Opcode]), "#n", "#"+strconv.Itoa(constant)))
}
