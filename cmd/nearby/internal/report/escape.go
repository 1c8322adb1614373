package report

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An escaping says how a format writes the characters that it cannot hold.
type escaping struct {
	short   map[rune]string // for some; the rest of the disruptive ones become \u escapes
	suspect [256]byte       // 1 for each byte that may start such a character
}

func newEscaping(short map[rune]string) *escaping {
	e := &escaping{short: short}
	for c := range e.suspect {
		if c < ' ' || c == 0x7f || c == 0xc2 || c == 0xe2 || short[rune(c)] != "" {
			e.suspect[c] = 1
		}
	}
	return e
}

var (
	onScreen = newEscaping(map[rune]string{'\t': `\t`, '\n': `\n`, '\r': `\r`})
	inTSV    = newEscaping(map[rune]string{'\t': `\t`, '\n': `\n`, '\r': `\r`, '\\': `\\`})
	inJSON   = newEscaping(map[rune]string{'\t': `\t`, '\n': `\n`, '\r': `\r`, '\\': `\\`, '"': `\"`})
	inCSV    = newEscaping(map[rune]string{'\t': "\t", '\n': "\n", '\r': "\r", ',': ",", ';': ";", '"': `""`})
)

// passes reports that a text surely needs no escapes. Nearly all do, so it has no branch.
func (e *escaping) passes(text []byte) bool {
	var suspect byte
	for _, c := range text {
		suspect |= e.suspect[c]
	}
	return suspect == 0
}

func (e *escaping) append(dst, text []byte) []byte {
	if e.passes(text) {
		return append(dst, text...)
	}
	for _, r := range string(text) {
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

// Printable escapes what would disturb a terminal.
func Printable(text string) string {
	return string(onScreen.append(nil, []byte(strings.ToValidUTF8(text, "\ufffd"))))
}

func appendJSON(dst, text []byte) []byte { return append(inJSON.append(append(dst, '"'), text), '"') }

// appendCSV puts an apostrophe before text that a spreadsheet would take for a
// formula. It quotes the separators of other locales too, lest they start a cell.
func appendCSV(dst, text []byte) []byte {
	quote := ""
	if !inCSV.passes(text) && bytes.ContainsAny(text, ",;\t\"\r\n") {
		quote = `"`
	}
	dst = append(dst, quote...)
	if start := bytes.TrimSpace(text); len(start) > 0 && strings.IndexByte("=+-@", start[0]) >= 0 && !isSignedNumber(string(text)) {
		dst = append(dst, '\'')
	}
	return append(inCSV.append(dst, text), quote...)
}

// isSignedNumber leaves out a plus before a whole number, which is mostly a telephone's.
func isSignedNumber(text string) bool {
	_, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return err == nil && strings.Trim(text, "+-0123456789.,eE") == "" && (text[0] == '-' || strings.ContainsAny(text, ".,eE"))
}
