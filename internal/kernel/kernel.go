// Package kernel has the inner loops. Each is a documented Go function that checks
// its bounds and then runs AVX-512, AVX2, NEON or a portable twin. All give the same
// result, unless the function says otherwise. The assembly comes from the generator in gen.
package kernel

import "golang.org/x/sys/cpu"

//go:generate go run -C gen . ..

// A level is a set of instructions that kernels may use.
type level int

const (
	portable level = iota
	neon           // on arm64
	avx2           // with FMA, F16C, BMI1, BMI2 and POPCNT
	avx512         // F, BW, DQ, VL and VNNI, besides those of avx2
	levels         // their number
)

// active is the level in use. Only tests change it.
var active = supported()

// hasDot reports whether NEON is in use and has the dot product of bytes. GODEBUG=cpu.asimddp=off denies that.
func hasDot() bool { return active == neon && cpu.ARM64.HasASIMDDP }
