package kernel

import "golang.org/x/sys/cpu"

// eachLevel calls f at each level that the CPU has, the portable twin first.
// If it has NEON's dot product, that level comes twice: without it and with it.
func eachLevel(f func(level)) {
	dot := cpu.ARM64.HasASIMDDP
	defer func() {
		active = supported()
		cpu.ARM64.HasASIMDDP = dot
	}()
	cpu.ARM64.HasASIMDDP = false
	for active = portable; active <= supported(); active++ {
		if active != neon || supported() == neon {
			f(active)
		}
	}
	active = supported()
	cpu.ARM64.HasASIMDDP = dot
	if dot && active == neon {
		f(active)
	}
}
