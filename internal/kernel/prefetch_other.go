//go:build !amd64 || purego

package kernel

func prefetchRows(*byte, int, []int32) {}
