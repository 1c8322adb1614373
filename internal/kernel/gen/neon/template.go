package neon

import (
	"maps"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/operand"
)

// A Template is some vector instructions in Arm's syntax, with "; " between them, that compute
// one half of a result. If the upper half needs others, they follow a " | ". A step on
// integer registers alone is in Go's syntax. Letters stand for the registers:
//
//	d     the result, which may be an integer
//	o     its old value
//	a, b  the same half of each source, or all of a source that has only one
//	A, B  their upper halves; where these stand, a and b are always the lower ones
//	t, u  spare vectors
//	x     a spare integer
type Template string

var (
	// These match a letter, with the character before it.
	anyLetter   = regexp.MustCompile(`[ {][abdotuxAB]\b`)
	upperLetter = regexp.MustCompile(` [AB]\b`)

	// accumulates matches the instructions that read their destination too.
	accumulates = regexp.MustCompile(`^(bit|bif|bsl|f?ml[as]|[su]mlal2?|[su]dot|[su]adalp|\w*(xtn|shrn)2|tbx) `)
)

// Instruction returns one that follows a template. The sources, which may be in memory, are its a and b.
func Instruction(template Template, d operand.Op, sources ...operand.Op) *ir.Instruction {
	extensions := []string{Base}
	if strings.Contains(string(template), "dot ") {
		extensions = append(extensions, DotProduct)
	}
	operands := slices.Concat([]operand.Op{d}, sources)
	slices.Reverse(operands) // to Go's order
	return &ir.Instruction{Opcode: string(template), Operands: operands, ISA: extensions}
}

// templateFor returns that of an instruction, or "". The constant is -1 if it has none.
func templateFor(i *ir.Instruction, constant int) Template {
	if slices.Contains(i.ISA, Base) {
		return Template(i.Opcode)
	}
	if i.CancellingInputs && i.Operands[0].Asm() == i.Operands[1].Asm() { // so neither need have a value
		if strings.HasPrefix(i.Opcode, "VPCMPEQ") {
			return ones
		}
		return zeros
	}
	if template, ok := shuffles[shuffle{i.Opcode, constant}]; ok {
		return template
	}
	return Template(strings.ReplaceAll(string(templates[i.Opcode]), "#n", "#"+strconv.Itoa(constant)))
}

// bindings say what the letters of a template stand for.
type bindings map[string]register

// apply emits a template for an instruction, and reports whether it could.
func (t *translator) apply(template Template, opcode string, operands []operand.Op) bool {
	size, crosses := widest(operands...), upperLetter.MatchString(string(template))
	if template == "" || crosses && size == halfSize {
		return false
	}
	sources, d := operands[:len(operands)-1], operands[len(operands)-1]
	letters := t.bind(sources, size/max(widening[opcode], 1))
	if crosses {
		letters[1] = maps.Clone(letters[0])
	}
	if !isVector(d) {
		t.move(t.expand(template, letters[0], integers), t.home(d, 0))
		return true
	}
	for half, old := range t.read(d, size) {
		letters[half]["o"] = old
	}

	low, high, differ := strings.Cut(string(template), " | ")
	first := t.expand(Template(low), letters[0], vectors)
	switch {
	case differ:
		t.write(d, halves{first, t.expand(Template(high), letters[1], vectors)}, size)
	case template.bindsAlike(letters): // as it does for broadcasts
		t.write(d, halves{first, first}, size)
	default:
		t.write(d, halves{first, t.expand(template, letters[1], vectors)}, size)
	}
	return true
}

// bind returns the bindings of each half. The sources are in Go's order, so a is the last.
func (t *translator) bind(sources []operand.Op, size int) [2]bindings {
	letters := [2]bindings{{}, {}}
	for i, source := range sources {
		letter := string(rune('a' + len(sources) - 1 - i))
		v := t.read(source, size)
		for half := range letters {
			letters[half][letter] = v[half]
			letters[half][strings.ToUpper(letter)] = v[1]
		}
	}
	return letters
}

// bindsAlike reports whether the letters that a template uses mean the same in both halves.
func (template Template) bindsAlike(letters [2]bindings) bool {
	return !slices.ContainsFunc(anyLetter.FindAllString(string(template), -1), func(match string) bool {
		return letters[0][match[1:]] != letters[1][match[1:]]
	})
}

// expand emits a template for one half, and returns its d.
func (t *translator) expand(template Template, given bindings, result bank) register {
	letters := bindings{"d": t.fresh(result), "t": t.fresh(vectors), "u": t.fresh(vectors), "x": t.fresh(integers)}
	maps.Copy(letters, given)
	for step := range strings.SplitSeq(string(template), "; ") {
		text := anyLetter.ReplaceAllStringFunc(step, func(match string) string { return match[:1] + string(letters[match[1:]]) })
		all := registersIn(text)
		switch {
		case inGoSyntax(step):
			t.emit(1, "%s", text)
		case strings.HasPrefix(step, "mov ") && strings.HasSuffix(step, ".16b"):
			t.move(all[1], all[0])
		case accumulates.MatchString(step):
			t.add(instruction{text: text, reads: all, writes: all[:1]})
		default:
			t.add(instruction{text: text, reads: all[1:], writes: all[:1]})
		}
	}
	return letters["d"]
}
