// Package kernel has the inner loops. Each is a documented Go function that checks
// its bounds and then runs AVX-512, AVX2, NEON or a portable twin, all of which
// give the same result. The assembly comes from the generator in gen.
package kernel

//go:generate go run -C gen . ..

// A level is a set of instructions that kernels may use.
type level int

const (
	portable level = iota
	neon           // on arm64; a few kernels also ask whether the CPU has the dot product
	avx2           // with FMA, F16C, BMI1, BMI2 and POPCNT
	avx512         // F, BW, DQ, VL and VNNI, besides those of avx2
	levels         // their number
)

// active is the level in use. Only tests change it.
var active = supported()
