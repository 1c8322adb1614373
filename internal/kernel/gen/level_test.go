package main

import (
	"testing"

	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"

	"github.com/nearby-go/nearby/internal/kernel/gen/neon"
)

// holding emits code that keeps so many vector registers live at once.
func holding(n int) func(*emitter) {
	return func(c *emitter) {
		var live []reg.VecVirtual
		for i := range n {
			live = append(live, c.YMM())
			c.VMOVUPS(operand.Mem{Base: reg.RAX}, live[i])
		}
		for _, v := range live {
			c.VMOVUPS(v, operand.Mem{Base: reg.RAX})
		}
	}
}

// native emits a template of NEON, and uses its result.
func native(template neon.Template) func(*emitter) {
	return func(c *emitter) {
		v, memory := c.YMM(), operand.Mem{Base: reg.RAX}
		c.VMOVUPS(memory, v)
		c.native(template, v, v, v)
		c.VMOVUPS(v, memory)
	}
}

func TestKernelsKeepToTheirLevel(t *testing.T) {
	ternary := func(c *emitter) { c.VPTERNLOGD(operand.U8(0), reg.Y0, reg.Y1, reg.Y2) }
	count := func(c *emitter) { c.VPOPCNTQ(reg.Z0, reg.Z1) }
	product := native("mov d.16b, o.16b; sdot d.4s, a.16b, b.4b[0]")
	lostFlags := func(c *emitter) { // arm64's ORR sets none
		c.Label("again")
		c.ORQ(reg.RAX, reg.RBX)
		c.JNE(operand.LabelRef("again"))
	}
	for _, test := range []struct {
		name    string
		body    func(*emitter)
		refused bool
	}{
		{"sixteenAVX2", holding(16), false},
		{"seventeenAVX2", holding(17), true},
		{"seventeenAVX512", holding(17), false},
		{"baseline", holding(1), true},
		{"ternaryAVX2", ternary, true},
		{"ternaryAVX512", ternary, false},
		{"maskAVX2", func(c *emitter) { c.KORTESTW(reg.K1, reg.K1) }, true},
		{"countAVX512", count, true},
		{"countVPOPCNT", count, false},
		{"sixteenNEON", holding(16), false},
		{"seventeenNEON", holding(17), true},
		{"ternaryNEON", ternary, true},
		{"untranslatedNEON", func(c *emitter) { c.VPSADBW(reg.Y0, reg.Y1, reg.Y2) }, true},
		{"unknownWordNEON", native("sabd d.4s, a.4s, b.4s"), true},
		{"productNEON", product, true},
		{"productNEONDot", product, false},
		{"productAVX512", product, true},
		{"twoTestedNEON", func(c *emitter) { c.VPTEST(reg.Y0, reg.Y1) }, true},
		{"halfMaskNEON", func(c *emitter) { c.VMOVMSKPS(reg.X0, reg.EAX) }, true},
		{"lostFlagsNEON", lostFlags, true},
	} {
		c := newEmitter()
		c.begin(test.name, "func()")
		test.body(c)
		c.RET()
		file, err := c.Result()
		if err != nil {
			t.Fatal(err)
		}
		if _, err := backEnds[levelOf(test.name).arch](file); (err != nil) != test.refused {
			t.Errorf("%s: got the error %v", test.name, err)
		}
	}
}
