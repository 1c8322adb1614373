//go:build !amd64 || purego

package kernel

func crossAVX2(*uint32, int, *uint32, int, int, *int32, uint32, *int32) int   { panic("unreachable") }
func crossAVX512(*uint32, int, *uint32, int, int, *int32, uint32, *int32) int { panic("unreachable") }
func rankAVX2(_, _ *int32, _ int)                                             { panic("unreachable") }
func rankAVX512(_, _ *int32, _ int)                                           { panic("unreachable") }
