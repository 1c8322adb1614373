//go:build !amd64 || purego

package kernel

func addEightAVX2(*uint64, int, int, *[8][]uint64, int)   { panic("unreachable") }
func addEightAVX512(*uint64, int, int, *[8][]uint64, int) { panic("unreachable") }
