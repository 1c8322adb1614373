package strs

import (
	"encoding/binary"
	"strings"
	"unicode/utf8"
	"unsafe"
)

// lowSurrogates is the first of some code points that no valid text decodes to.
const lowSurrogates = 0xDC00

// symbol takes the rune that decoding gave at s[i]. If that stands for an invalid
// byte, it returns a surrogate instead.
func symbol(s string, i int, c rune) rune {
	if c == utf8.RuneError && !strings.HasPrefix(s[i:], "\uFFFD") {
		return lowSurrogates | rune(s[i])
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

// firstSymbols decodes at most n symbols of s.
func firstSymbols(buffer []rune, s string, n int) []rune {
	buffer = buffer[:0]
	for i, c := range s {
		if len(buffer) == n {
			break
		}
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
	var all uint64
	b := bytesOf(s)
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

// shared returns the sizes in bytes of a common prefix and then of a common suffix.
func shared(a, b string) (head, tail int) {
	head = sharedHead(a, b)
	return head, sharedTail(a[head:], b[head:])
}

// sharedHead returns the size in bytes of the symbols that two strings start with.
func sharedHead(a, b string) int {
	size := min(len(a), len(b))
	p, q := bytesOf(a)[:size], bytesOf(b)[:size]
	n := 0
	for n+longRun <= size && a[n] == b[n] && a[n:n+longRun] == b[n:n+longRun] {
		n += longRun
	}
	for n+8 <= size && binary.LittleEndian.Uint64(p[n:]) == binary.LittleEndian.Uint64(q[n:]) {
		n += 8
	}
	for n < size && p[n] == q[n] {
		n++
	}
	for n > 0 && (!startsSymbol(a, n) || !startsSymbol(b, n)) {
		n--
	}
	return n
}

// sharedTail returns the size in bytes of the symbols that two strings end with.
func sharedTail(a, b string) int {
	size := min(len(a), len(b))
	a, b = a[len(a)-size:], b[len(b)-size:]
	p, q := bytesOf(a), bytesOf(b)
	from := size
	for from >= longRun && a[from-1] == b[from-1] && a[from-longRun:from] == b[from-longRun:from] {
		from -= longRun
	}
	for from >= 8 && binary.LittleEndian.Uint64(p[from-8:]) == binary.LittleEndian.Uint64(q[from-8:]) {
		from -= 8
	}
	for from > 0 && p[from-1] == q[from-1] {
		from--
	}
	for !startsSymbol(a, from) {
		from++
	}
	return size - from
}

// longRun is enough bytes for the runtime's vector comparison to be worth its call.
const longRun = 128

// startsSymbol reports whether s may be cut before a byte, whatever precedes that.
func startsSymbol(s string, i int) bool { return i == len(s) || utf8.RuneStart(s[i]) }
