package kernel

// eachLevel calls f at each level that the CPU has, the portable twin first.
func eachLevel(f func(level)) {
	defer func() { active = supported() }()
	for active = portable; active <= supported(); active++ {
		f(active)
	}
}
