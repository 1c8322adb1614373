// Package neon is the generator's arm64 back end. It implements those of avo's AVX2
// instructions that are plain arithmetic, with two NEON registers for a YMM register,
// so one function of the generator yields a kernel for both. Where the instruction
// sets need different methods, that function emits a [Template] of its own.
//
// Three things differ from x86. The minimum and maximum of floats keep a NaN, as
// Go's do. VPSHUFB gives 0 for any index above 15. And a condition must follow the
// instruction that sets it with no label between them.
package neon

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// The extensions that an [Instruction] needs.
const (
	Base       = "ASIMD"
	DotProduct = "ASIMDDP"
)

// Translate returns the arm64 assembly of a kernel whose registers are still virtual.
func Translate(f *ir.Function) (string, error) {
	t := translator{registers: map[part]register{}, known: map[string]register{}}
	for _, node := range f.Nodes {
		switch node := node.(type) {
		case ir.Label:
			t.label(string(node))
		case *ir.Instruction:
			if !t.vectorInstruction(node) && !t.scalarInstruction(node) {
				return "", fmt.Errorf("%s has no NEON form here: give it one in x86.go, or emit a template instead", node.Opcode)
			}
		}
	}
	code, err := allocate(t.code)
	if err != nil {
		return "", err
	}

	var text strings.Builder
	fmt.Fprintf(&text, "// %s\nTEXT ·%s(SB), NOSPLIT, $%d-%d\n", f.Stub(), f.Name, f.FrameBytes(), f.ArgumentBytes())
	for _, i := range code {
		line, err := i.print()
		if err != nil {
			return "", err
		}
		text.WriteString(line + "\n")
	}
	return text.String(), nil
}

// A translator turns one kernel into arm64 instructions on virtual registers.
// It is free with moves, since [allocate] removes those that it can.
type translator struct {
	code      []instruction
	registers map[part]register
	count     int // of the virtual registers

	// These hold since the last label.
	known      map[string]register // the register that has the value of an address or of another register
	conditions []string            // those of x86's that the flags can answer
}

// A part is an integer register of x86, or a half of a vector register.
type part struct {
	id   reg.ID
	half int
}

// fresh returns a new register.
func (t *translator) fresh(b bank) register {
	t.count++
	return register(fmt.Sprintf("%c@%d", b, t.count))
}

// home returns the register that stands for a part of one of x86's.
func (t *translator) home(op operand.Op, half int) register {
	r := op.(reg.Register)
	p := part{r.ID(), half}
	if t.registers[p] == "" {
		b := integers
		if r.Kind() == reg.KindVector {
			b = vectors
		}
		t.registers[p] = t.fresh(b)
	}
	return t.registers[p]
}

func (t *translator) label(name string) {
	t.code = append(t.code, instruction{label: name})
	clear(t.known)
	t.conditions = nil
}

// add appends an instruction, and forgets what it makes untrue.
func (t *translator) add(i instruction) {
	t.code = append(t.code, i)
	for _, written := range i.writes {
		for value, holder := range t.known {
			if holder == written || slices.Contains(registersIn(value), written) {
				delete(t.known, value)
			}
		}
	}
}

// emit appends an instruction in Go's syntax, which writes so many of its last registers.
// One that writes none, or sets the flags, is there for its effect.
func (t *translator) emit(writes int, format string, operands ...any) {
	text := fmt.Sprintf(format, operands...)
	all := registersIn(text)
	reads := len(all) - writes
	mnemonic, _, _ := strings.Cut(text, " ")
	t.add(instruction{text: text, reads: all[:reads], writes: all[reads:], effect: writes == 0 || setsFlags.MatchString(mnemonic)})
}

// move copies a register.
func (t *translator) move(from, to register) {
	format := "MOVD %s, %s"
	if to.bank() == vectors {
		format = "VMOV %s.B16, %s.B16"
	}
	equals := []register{from}
	for value, holder := range t.known {
		if holder == from {
			equals = append(equals, register(value))
		}
	}
	t.add(instruction{text: fmt.Sprintf(format, from, to), reads: []register{from}, writes: []register{to}, equals: equals})
}
