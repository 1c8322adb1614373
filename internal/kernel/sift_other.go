//go:build !amd64 || purego

package kernel

func siftAVX2(int, *byte, int, int, int, *float32, **byte, *uint64)           { panic("unreachable") }
func siftAVX512(int, *byte, int, int, int, *float32, **byte, *uint64)         { panic("unreachable") }
func projectAVX2(_, _ *float64, _ int, _ *float32)                            { panic("unreachable") }
func projectAVX512(_, _ *float64, _ int, _ *float32)                          { panic("unreachable") }
func quantizeAVX2(_ *byte, _ *int32, _, _ *float64, _ int, _ float64) float64 { panic("unreachable") }
