//go:build !amd64 || purego

package kernel

func foldAVX2(_, _ *byte, _, _ int) float64   { panic("unreachable") }
func foldAVX512(_, _ *byte, _, _ int) float64 { panic("unreachable") }
