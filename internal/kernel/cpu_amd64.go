//go:build !purego

package kernel

import "golang.org/x/sys/cpu"

// supported honours settings such as GODEBUG=cpu.avx512f=off, as package cpu does.
func supported() level {
	switch x := cpu.X86; {
	case !x.HasAVX2 || !x.HasFMA || !x.HasF16C || !x.HasBMI1 || !x.HasBMI2 || !x.HasPOPCNT:
		return portable
	case !x.HasAVX512F || !x.HasAVX512BW || !x.HasAVX512DQ || !x.HasAVX512VL || !x.HasAVX512VNNI:
		return avx2
	default:
		return avx512
	}
}
