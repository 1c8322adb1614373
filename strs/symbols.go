package strs

import (
	"encoding/binary"
	"math/bits"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// symbol takes the rune that decoding gave at s[i]. If that stands for an invalid
// byte, it returns a surrogate instead, which no valid text decodes to.
func symbol(s string, i int, c rune) rune {
	if c == utf8.RuneError && !strings.HasPrefix(s[i:], "\uFFFD") {
		return 0xDC00 | rune(s[i])
	}
	return c
}

// symbols decodes s into the memory of buffer.
func symbols(buffer []rune, s string) []rune {
	buffer = buffer[:0]
	for i, c := range s {
		buffer = append(buffer, symbol(s, i, c))
	}
	return buffer
}

// length counts symbols.
func length(s string) int {
	if ascii(s) {
		return len(s)
	}
	return utf8.RuneCountInString(s)
}

// ascii reports whether each byte of s is a symbol of its own, below 128.
func ascii(s string) bool {
	b, all := bytesOf(s), uint64(0)
	for ; len(b) >= 8; b = b[8:] {
		all |= binary.LittleEndian.Uint64(b)
	}
	for _, c := range b {
		all |= uint64(c)
	}
	return all&highBits == 0
}

// highBits are those of eight bytes that ASCII leaves clear.
const highBits = 0x8080808080808080

// bytesOf returns the memory of s, which must not be changed.
func bytesOf(s string) []byte { return unsafe.Slice(unsafe.StringData(s), len(s)) }

// trim removes a common prefix and suffix, which cost no edit. It cuts only
// before a byte that starts a symbol whatever precedes it.
func trim(a, b string) (string, string) {
	starts := func(s string, i int) bool { return i == len(s) || utf8.RuneStart(s[i]) }
	n := 0
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	for n > 0 && (!starts(a, n) || !starts(b, n)) {
		n--
	}
	a, b, n = a[n:], b[n:], 0
	for n < len(a) && n < len(b) && a[len(a)-1-n] == b[len(b)-1-n] {
		n++
	}
	for !starts(a, len(a)-n) {
		n--
	}
	return a[:len(a)-n], b[:len(b)-n]
}

// mismatches returns the Hamming distance and whether the lengths are equal.
// It stops counting above the limit.
func mismatches(a, b string, limit int) (d int, ok bool) {
	i := 0
	for p, q := bytesOf(a), bytesOf(b); len(p) >= 8 && len(q) >= 8 && d <= limit; p, q, i = p[8:], q[8:], i+8 {
		x, y := binary.LittleEndian.Uint64(p), binary.LittleEndian.Uint64(q)
		if (x|y)&highBits != 0 {
			break
		}
		d += bits.OnesCount64(((x ^ y) + ^uint64(highBits)) & highBits) // a difference carries into its byte's high bit
	}
	j := i
	for i < len(a) && j < len(b) && d <= limit {
		x, xSize := utf8.DecodeRuneInString(a[i:])
		y, ySize := utf8.DecodeRuneInString(b[j:])
		if symbol(a, i, x) != symbol(b, j, y) {
			d++
		}
		i, j = i+xSize, j+ySize
	}
	return d, i == len(a) && j == len(b)
}
