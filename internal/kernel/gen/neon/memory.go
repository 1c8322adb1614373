package neon

import (
	"fmt"
	"math/bits"
	"strings"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// linkSlot is the size of the return address, which arm64 keeps below a function's locals.
const linkSlot = 8

// place returns a memory operand that any load or store takes.
func (t *translator) place(m operand.Mem) string {
	switch {
	case m.Base == reg.FramePointer:
		return m.Asm()
	case m.Base == reg.StackPointer && m.Index == nil:
		return fmt.Sprintf("%d(RSP)", linkSlot+m.Disp)
	}
	return fmt.Sprintf("%d(%s)", m.Disp, t.base(m))
}

// element is place for an integer of some size, which may also be found by an index.
func (t *translator) element(m operand.Mem, size int) string {
	if m.Index == nil || m.Disp != 0 || int(m.Scale) != size || size == 1 {
		return t.place(m)
	}
	return fmt.Sprintf("(%s)(%s<<%d)", t.base(operand.Mem{Base: m.Base}), t.home(m.Index, 0), bits.TrailingZeros8(m.Scale))
}

// integerSizes has the size that each load moves. A store has no U.
var integerSizes = map[string]int{"MOVD": 8, "MOVW": 4, "MOVWU": 4, "MOVH": 2, "MOVHU": 2, "MOVBU": 1}

func (t *translator) loadInteger(move string, from operand.Mem, to register) {
	t.emit(1, "%s %s, %s", move, t.element(from, integerSizes[move]), to)
}

func (t *translator) storeInteger(move string, from register, to operand.Mem) {
	t.emit(0, "%s %s, %s", strings.TrimSuffix(move, "U"), from, t.element(to, integerSizes[move]))
}

// base returns a register with an address, less its displacement.
func (t *translator) base(m operand.Mem) register {
	var base register
	switch m.Base {
	case reg.StaticBase:
		base = t.compute("MOVD $%s(SB)", m.Symbol)
	case reg.StackPointer:
		base = t.compute("ADD $%d, RSP", linkSlot)
	default:
		base = t.home(m.Base, 0)
	}
	if m.Index == nil {
		return base
	}
	return t.compute("ADD %s<<%d, %s", t.home(m.Index, 0), bits.TrailingZeros8(m.Scale), base)
}

// address returns a register with a whole address, for the instructions that take no displacement.
func (t *translator) address(m operand.Mem) register {
	switch {
	case m.Base == reg.FramePointer:
		return t.compute("MOVD $%s", m.Asm())
	case m.Disp == 0:
		return t.base(m)
	}
	return t.compute("ADD $%d, %s", m.Disp, t.base(m))
}

// compute returns a register with the result of an instruction, which it emits unless that is still known.
func (t *translator) compute(format string, operands ...any) register {
	value := fmt.Sprintf(format, operands...)
	if t.known[value] == "" {
		r := t.fresh(integers)
		t.emit(1, "%s, %s", value, r)
		t.known[value] = r
	}
	return t.known[value]
}

func (t *translator) prefetch(m operand.Mem) {
	if m.Disp < 0 || m.Disp%8 != 0 { // PRFM counts in words
		t.emit(0, "PRFM (%s), PLDL1KEEP", t.address(m))
		return
	}
	t.emit(0, "PRFM %s, PLDL1KEEP", t.place(m))
}

// vectorMoves has the instruction that loads or stores so many bytes of one register.
var vectorMoves = map[int]string{4: "FMOVS", 8: "FMOVD", 16: "FMOVQ"}

// load returns the halves of a vector in memory.
func (t *translator) load(m operand.Mem, size int) halves {
	low := t.fresh(vectors)
	if size <= halfSize {
		t.emit(1, "%s %s, %s", vectorMoves[size], t.place(m), low.float())
		return halves{low, low}
	}
	high := t.fresh(vectors)
	t.emit(2, "FLDPQ %s, (%s, %s)", t.place(m), low.float(), high.float())
	return halves{low, high}
}

func (t *translator) store(v halves, m operand.Mem, size int) {
	if size <= halfSize {
		t.emit(0, "%s %s, %s", vectorMoves[size], v[0].float(), t.place(m))
		return
	}
	t.emit(0, "FSTPQ (%s, %s), %s", v[0].float(), v[1].float(), t.place(m))
}
