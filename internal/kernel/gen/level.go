package main

import (
	"fmt"
	"slices"
	"strings"

	"github.com/mmcloughlin/avo/ir"
	"github.com/mmcloughlin/avo/reg"

	"github.com/nearby-go/nearby/internal/kernel/gen/neon"
)

// A level is what a kernel may use. It must agree with supported, in package kernel.
type level struct {
	arch       string
	extensions []string // as avo names them
	vectors    int      // the number of vector registers
}

var (
	baseline = level{"amd64", []string{"CMOV", "MMX+", "SSE", "SSE2"}, 16}
	withAVX2 = baseline.with(16, "AVX", "AVX2", "FMA3", "F16C", "BMI", "BMI2", "POPCNT")
	with512  = withAVX2.with(32, "AVX512F", "AVX512BW", "AVX512DQ", "AVX512VL", "AVX512VNNI")

	// These are written in AVX2's instructions, as far as package neon has them. Their vectors are pairs of registers.
	withNEON = level{"arm64", withAVX2.extensions, 16}.with(16, neon.Base)
	withDot  = withNEON.with(16, neon.DotProduct)
)

func (l level) with(vectors int, extensions ...string) level {
	return level{l.arch, slices.Concat(l.extensions, extensions), vectors}
}

// levelOf reads a kernel's level from the end of its name.
func levelOf(name string) level {
	switch {
	case strings.HasSuffix(name, "VPOPCNT"):
		return with512.with(32, "AVX512VPOPCNTDQ")
	case strings.HasSuffix(name, "AVX512"):
		return with512
	case strings.HasSuffix(name, "AVX2"):
		return withAVX2
	case strings.HasSuffix(name, "NEONDot"):
		return withDot
	case strings.HasSuffix(name, "NEON"):
		return withNEON
	default:
		return baseline
	}
}

// checkLevel refuses a kernel that goes beyond its level. avo hands out
// Y16 to Y31 once the others run out, without counting that as AVX-512.
func checkLevel(f *ir.Function) error {
	l := levelOf(f.Name)
	for _, instruction := range f.Instructions() {
		for _, extension := range instruction.ISA {
			if !slices.Contains(l.extensions, extension) {
				return fmt.Errorf("%s needs %s, which is beyond the kernel's level", instruction.Opcode, extension)
			}
		}
		for _, r := range instruction.Registers() {
			if r.ID().IsPhysical() && r.Kind() == reg.KindVector && int(r.ID().Index()) >= l.vectors {
				return fmt.Errorf("%s uses %s, but the kernel's level has %d vector registers", instruction.Opcode, r.Asm(), l.vectors)
			}
		}
	}
	return nil
}
