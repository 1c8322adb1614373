//go:build !amd64 || purego

package kernel

func nearBitsAVX2(*int32, *uint64, int, *int32, int, []uint64, int) int   { panic("unreachable") }
func nearBitsAVX512(*int32, *uint64, int, *int32, int, []uint64, int) int { panic("unreachable") }
