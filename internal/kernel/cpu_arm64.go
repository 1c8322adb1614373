//go:build !purego

package kernel

// supported has nothing to ask, since Go itself needs NEON on arm64.
func supported() level { return neon }
