//go:build !amd64 || purego

package kernel

func foldAVX2(_, _ *byte, _, _ int) float64                                     { panic("unreachable") }
func foldAVX512(_, _ *byte, _, _ int) float64                                   { panic("unreachable") }
func nearAVX2(*float32, int, *uint32, int, int, float32, uint32, *uint64) int   { panic("unreachable") }
func nearAVX512(*float32, int, *uint32, int, int, float32, uint32, *uint64) int { panic("unreachable") }
func mergeAVX2(*uint64, int, *uint64, int)                                      { panic("unreachable") }
func mergeAVX512(*uint64, int, *uint64, int)                                    { panic("unreachable") }
