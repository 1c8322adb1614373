package main

import (
	"testing"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/pass"
	"github.com/mmcloughlin/avo/reg"
)

// holding emits code that keeps so many vector registers live at once.
func holding(n int) func(*build.Context) {
	return func(c *build.Context) {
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

func TestKernelsKeepToTheirLevel(t *testing.T) {
	ternary := func(c *build.Context) { c.VPTERNLOGD(operand.U8(0), reg.Y0, reg.Y1, reg.Y2) }
	count := func(c *build.Context) { c.VPOPCNTQ(reg.Z0, reg.Z1) }
	for _, test := range []struct {
		name    string
		body    func(*build.Context)
		refused bool
	}{
		{"sixteenAVX2", holding(16), false},
		{"seventeenAVX2", holding(17), true},
		{"seventeenAVX512", holding(17), false},
		{"baseline", holding(1), true},
		{"ternaryAVX2", ternary, true},
		{"ternaryAVX512", ternary, false},
		{"maskAVX2", func(c *build.Context) { c.KORTESTW(reg.K1, reg.K1) }, true},
		{"countAVX512", count, true},
		{"countVPOPCNT", count, false},
	} {
		c := build.NewContext()
		begin(c, test.name, "func()")
		test.body(c)
		c.RET()
		file, err := c.Result()
		if err == nil {
			err = pass.Compile.Execute(file)
		}
		if err != nil {
			t.Fatal(err)
		}
		if err := checkLevel(file.Functions()[0]); (err != nil) != test.refused {
			t.Errorf("%s: got the error %v", test.name, err)
		}
	}
}
