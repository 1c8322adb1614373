package table

import (
	"strconv"
	"strings"
	"unicode/utf8"
)

// NeedsGuard reports a text that a spreadsheet would take for a formula, unless
// an apostrophe guards it. It also reports such a text behind apostrophes, so
// that [Unguard] can undo every guard.
func NeedsGuard(text string) bool {
	if text == "" || mayStartFormula[text[0]] == 0 {
		return false
	}
	text = strings.TrimLeft(text, "'")
	start := strings.TrimSpace(text)
	first, _ := utf8.DecodeRuneInString(start)
	return strings.ContainsRune("=+-@＝＋－＠", first) && start != "-" && !isSignedNumber(text)
}

// mayStartFormula marks the first bytes of the signs above, and of spaces.
var mayStartFormula = [256]byte{
	'\'': 1, '=': 1, '+': 1, '-': 1, '@': 1, 0xef: 1,
	' ': 1, '\t': 1, '\n': 1, '\v': 1, '\f': 1, '\r': 1, 0xc2: 1, 0xe1: 1, 0xe2: 1, 0xe3: 1,
}

// isSignedNumber leaves out a plus before a whole number, which is mostly a telephone's.
func isSignedNumber(text string) bool {
	_, err := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
	return err == nil && strings.Trim(text, "+-0123456789.,eE") == "" && (text[0] == '-' || strings.ContainsAny(text, ".,eE"))
}

// Unguard removes the apostrophe that guards a text.
func Unguard(text string) string {
	if strings.HasPrefix(text, "'") && NeedsGuard(text) {
		return text[1:]
	}
	return text
}
