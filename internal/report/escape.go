package report

import (
	"bytes"
	"fmt"
	"regexp"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An escaping says how a format writes the characters that it cannot hold.
type escaping struct {
	ascii [utf8.RuneSelf]string // empty for one that stands for itself
}

func newEscaping(pairs ...string) *escaping {
	e := new(escaping)
	for c := range e.ascii {
		if unicode.IsControl(rune(c)) {
			e.ascii[c] = fmt.Sprintf(`\u%04x`, c)
		}
	}
	for i := 0; i < len(pairs); i += 2 {
		e.ascii[pairs[i][0]] = pairs[i+1]
	}
	return e
}

var (
	onScreen = newEscaping("\t", `\t`, "\n", `\n`, "\r", `\r`)
	inTSV    = newEscaping("\t", `\t`, "\n", `\n`, "\r", `\r`, `\`, `\\`)
	inJSON   = newEscaping("\t", `\t`, "\n", `\n`, "\r", `\r`, `\`, `\\`, `"`, `\"`)
	inCSV    = newEscaping("\t", "", "\n", "", "\r", "", `"`, `""`)
)

func appendEscaped(dst, text []byte, e *escaping) []byte {
	done := 0
	for i, size := 0, 0; i < len(text); i += size {
		var escape string
		if size = 1; text[i] < utf8.RuneSelf {
			escape = e.ascii[text[i]]
		} else if r, n := utf8.DecodeRune(text[i:]); disruptive(r) || n == 1 {
			escape, size = fmt.Sprintf(`\u%04x`, r), n
		} else {
			size = n
		}
		if escape != "" {
			dst, done = append(append(dst, text[done:i]...), escape...), i+size
		}
	}
	return append(dst, text[done:]...)
}

// disruptive reports the controls beyond ASCII, the line and paragraph
// separators, and the marks that turn the direction of all that follows.
func disruptive(r rune) bool {
	return r < 0xa0 || 0x2028 <= r && r <= 0x202e || 0x2066 <= r && r <= 0x2069
}

// Printable escapes what would disturb a terminal.
func Printable(text string) string { return string(appendEscaped(nil, []byte(text), onScreen)) }

func appendJSON(dst, text []byte) []byte {
	return append(appendEscaped(append(dst, '"'), text, inJSON), '"')
}

// signedNumber leaves out a plus before a whole number, which is mostly a telephone's.
var signedNumber = regexp.MustCompile(`^(-\d+|[-+](\d+[.,]\d*|[.,]\d+)|[-+](\d+[.,]?\d*|[.,]\d+)[eE][-+]?\d+)$`)

// appendCSV puts an apostrophe before text that a spreadsheet would take for a
// formula. It quotes the separators of other locales too, lest they start a cell.
func appendCSV(dst, text []byte) []byte {
	quote := ""
	if bytes.ContainsAny(text, ",;\t\"\r\n") {
		quote = `"`
	}
	dst = append(dst, quote...)
	if start := bytes.TrimSpace(text); len(start) > 0 && strings.IndexByte("=+-@", start[0]) >= 0 && !signedNumber.Match(text) {
		dst = append(dst, '\'')
	}
	return append(appendEscaped(dst, text, inCSV), quote...)
}
