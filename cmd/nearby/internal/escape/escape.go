// Package escape spells out the characters that would break a row or move a terminal's cursor.
package escape

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An Escaping says how a format writes the characters that it cannot hold.
type Escaping struct {
	short   map[rune]string
	suspect [256]byte // 1 for each byte that may start such a character
}

// New returns an escaping with short spellings for some ASCII characters. The
// rest of the disruptive ones become \u escapes.
func New(short map[rune]string) *Escaping {
	e := &Escaping{short: short}
	for c := range e.suspect {
		if c < ' ' || c == 0x7f || c == 0xc2 || c == 0xe2 {
			e.suspect[c] = 1
		}
	}
	for c := range short {
		e.suspect[c] = 1
	}
	return e
}

// Passes reports that a text surely needs no escapes. Nearly all do, so it has no branch.
func (e *Escaping) Passes(text string) bool {
	var suspect byte
	for i := range len(text) {
		suspect |= e.suspect[text[i]]
	}
	return suspect == 0
}

// Append appends a text with its escapes.
func (e *Escaping) Append(dst []byte, text string) []byte {
	if e.Passes(text) {
		return append(dst, text...)
	}
	for _, r := range text {
		switch {
		case r < utf8.RuneSelf && e.suspect[r] != 0 && e.short[r] != "":
			dst = append(dst, e.short[r]...)
		case disruptive(r):
			dst = fmt.Appendf(dst, `\u%04x`, r)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
	return dst
}

// disruptive reports the controls, the line and paragraph separators, and the
// marks that turn the direction of all that follows.
func disruptive(r rune) bool {
	return unicode.IsControl(r) || 0x2028 <= r && r <= 0x202e || 0x2066 <= r && r <= 0x2069
}

// OnScreen is the escaping for a terminal.
var OnScreen = New(map[rune]string{'\t': `\t`, '\n': `\n`, '\r': `\r`})

// Printable escapes what would disturb a terminal.
func Printable(text string) string {
	return string(OnScreen.Append(nil, strings.ToValidUTF8(text, "\ufffd")))
}
