//go:build !linux

package huge

func collapse([]byte) {}
