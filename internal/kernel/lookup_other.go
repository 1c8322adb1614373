//go:build !amd64 || purego

package kernel

func lookUpAVX2(*int32, *uint64, *int32, int) int   { panic("unreachable") }
func lookUpAVX512(*int32, *uint64, *int32, int) int { panic("unreachable") }
