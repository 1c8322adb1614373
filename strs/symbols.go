package strs

import (
	"encoding/binary"
	"slices"
	"unicode/utf8"
	"unsafe"
)

// decode returns the first symbol of s, which starts with a byte that is not
// ASCII, and its size. An invalid byte becomes a surrogate, which no valid
// text decodes to.
func decode(s string) (symbol rune, size int) {
	// The usual cases first, since this is much of the cost of a distance.
	if len(s) >= 2 && s[1]&0xC0 == 0x80 {
		symbol = rune(s[0]&0x1F)<<6 | rune(s[1]&0x3F)
		if 0xC2 <= s[0] && s[0] <= 0xDF {
			return symbol, 2
		}
		if 0xE1 <= s[0] && s[0] <= 0xEC && len(s) >= 3 && s[2]&0xC0 == 0x80 {
			return symbol<<6 | rune(s[2]&0x3F), 3
		}
	}
	if symbol, size = utf8.DecodeRuneInString(s); size == 1 {
		symbol = 0xDC00 | rune(s[0])
	}
	return symbol, size
}

// next returns the symbol at s[i] and the place of the following one.
func next(s string, i int) (rune, int) {
	if s[i] < utf8.RuneSelf {
		return rune(s[i]), i + 1
	}
	symbol, size := decode(s[i:])
	return symbol, i + size
}

// symbols decodes s into the memory of buffer.
func symbols(buffer []rune, s string) []rune {
	buffer = slices.Grow(buffer[:0], len(s))[:len(s)]
	n := 0
	for i := 0; i < len(s); n++ {
		symbol, size := rune(s[i]), 1
		if symbol >= utf8.RuneSelf {
			symbol, size = decode(s[i:])
		}
		buffer[n] = symbol
		i += size
	}
	return buffer[:n]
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
	return all&0x8080808080808080 == 0
}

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
	i, j := 0, 0
	for i < len(a) && j < len(b) && d <= limit {
		x, y := rune(a[i]), rune(b[j])
		if x|y < utf8.RuneSelf {
			i, j = i+1, j+1
		} else {
			x, i = next(a, i)
			y, j = next(b, j)
		}
		if x != y {
			d++
		}
	}
	return d, i == len(a) && j == len(b)
}
