//go:build !(darwin || dragonfly || freebsd || linux || netbsd || openbsd)

package collection

import "os"

func abandon(f *os.File) { _ = f.Close() }
