package neon

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode"
)

// A bank is a kind of register, named by its letter.
type bank byte

const (
	integers bank = 'R'
	vectors  bank = 'V'
)

// A register is a virtual one, as it stands in the text of an instruction: R@7 or V@8.
type register string

func (r register) bank() bank { return bank(r[0]) }

// float returns the name that loads and stores have for a vector register.
func (r register) float() string { return "F" + string(r[1:]) }

var virtualRegister = regexp.MustCompile(`[RVF]@\d+`)

func parseRegister(name string) register { return register(strings.Replace(name, "F", "V", 1)) }

func registersIn(text string) (all []register) {
	for _, name := range virtualRegister.FindAllString(text, -1) {
		all = append(all, parseRegister(name))
	}
	return all
}

// An instruction is one of arm64, or a label. Its text is in Go's syntax if the
// mnemonic is in upper case, and otherwise in Arm's.
type instruction struct {
	text          string
	reads, writes []register
	effect        bool       // it does more than to write its registers
	equals        []register // for a move, the registers that have its value already

	label  string
	target string // the label to which it may jump
	ends   bool   // it never goes on to the next
}

func inGoSyntax(text string) bool { return unicode.IsUpper(rune(text[0])) }

func (i instruction) isMove() bool { return i.equals != nil }

// print returns the line of an instruction whose registers are real.
func (i instruction) print() (string, error) {
	mnemonic, operands, _ := strings.Cut(i.text, " ")
	switch {
	case i.label != "":
		return "\n" + i.label + ":", nil
	case inGoSyntax(i.text):
		return "\t" + i.text, nil
	case slices.Contains(knownToGo, mnemonic):
		return "\tV" + strings.ToUpper(mnemonic) + " " + goOperands(operands), nil
	}
	text := strings.ToLower(i.text)
	word, err := encode(text)
	return fmt.Sprintf("\tWORD $0x%08x // %s", word, text), err
}

// knownToGo lists the vector instructions in use that Go's assembler has.
var knownToGo = strings.Fields(`add addp addv and bit cmeq cnt dup eor ext fmla fmls mov movi orr rev64
	shl sub tbl tbx umax umin ushr uxtl uxtl2 uzp1 uzp2 zip1 zip2`)

var arrangement = regexp.MustCompile(`\.(\d+)([A-Z])`)

// goOperands turns "V0.4s, V1.4s, #3" into "$3, V1.S4, V0.S4".
func goOperands(operands string) string {
	operands = arrangement.ReplaceAllString(strings.ToUpper(operands), ".$2$1")
	operands = strings.NewReplacer("#", "$", "{", "[", "}", "]").Replace(operands)
	each := strings.Split(operands, ", ")
	slices.Reverse(each)
	return strings.Join(each, ", ")
}

var realRegister = regexp.MustCompile(`\bv\d+`)

// encode returns the word of a vector instruction. Its registers go into the fields Rd, Rn and Rm, in that order.
func encode(text string) (uint32, error) {
	form := realRegister.ReplaceAllString(text, "v")
	word, ok := words[form]
	if !ok {
		return 0, fmt.Errorf("the table of words lacks %q", form)
	}
	for i, name := range realRegister.FindAllString(text, -1) {
		number, _ := strconv.Atoi(name[1:])
		word |= uint32(number) << []int{0, 5, 16}[i]
	}
	return word, nil
}
