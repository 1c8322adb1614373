package link

import (
	"math"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/nearby-go/nearby/internal/fold"
)

// separator stands between the words of a cleaned cell.
const separator = ' '

func blank(cell string) bool { return strings.TrimSpace(cell) == "" }

// clean returns the runes of a cell that count, folded, with one separator between words. It reuses text.
func clean(text []rune, cell string) []rune {
	text = text[:0]
	if number, ok := decimal(cell); ok {
		for _, r := range number {
			text = append(text, r)
		}
		return text
	}
	parted := false
	for _, r := range fold.All(cell) {
		inWord := len(text) > 0 && !parted
		switch {
		case spells(r) || inWord && (r == '+' || r == '#') && !unicode.IsDigit(text[len(text)-1]): // C++ is not C
			if parted && len(text) > 0 && (!unspaced(r) || !unspaced(text[len(text)-1])) {
				text = append(text, separator)
			}
			text = append(text, r)
			parted = false
		case !joins(r):
			parted = true
		}
	}
	return text
}

// spells reports whether a rune is part of a word.
func spells(r rune) bool {
	if r < utf8.RuneSelf {
		return 'a' <= r && r <= 'z' || '0' <= r && r <= '9'
	}
	const emoji = 0x2600 // below it, symbols are such as ® and °
	return unicode.In(r, unicode.L, unicode.N, unicode.M) || r >= emoji && r != utf8.RuneError && unicode.Is(unicode.So, r)
}

// joins reports whether a mark may stand within a word, as in DCS-1100, S.A. and O'Neil.
func joins(r rune) bool { return r == '.' || r == '\'' || r == '-' || r == '/' }

// syllabic reports whether a rune says as much as a few letters do.
func syllabic(r rune) bool {
	const hangulJamo = 0x1100 // the first such rune
	return r >= hangulJamo && (r == 'ー' || unicode.In(r, unicode.Han, unicode.Hangul, unicode.Hiragana, unicode.Katakana))
}

// unspaced reports whether a rune is of a script in which the spaces between words are optional.
func unspaced(r rune) bool {
	const thai = 0xe00 // the first such rune
	return r >= thai && (syllabic(r) || unicode.In(r, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar))
}

// decimal returns the shortest spelling of a cell that is a decimal number. Its
// sign and point count, unlike other punctuation, but 1999.0 is 1999.
func decimal(cell string) (number string, ok bool) {
	number = strings.TrimSpace(cell)
	whole, fraction, hasPoint := strings.Cut(strings.TrimPrefix(number, "-"), ".")
	if whole == "" || !allDigits(whole) || !allDigits(fraction) {
		return "", false
	}
	if hasPoint {
		number = strings.TrimSuffix(strings.TrimRight(number, "0"), ".")
	}
	return number, true
}

func allDigits(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}

// isYear reports whether a cell is a year of the last centuries.
func isYear(cell string) bool {
	const first, last = 1800, 2100
	number, _ := decimal(cell)
	year, err := strconv.Atoi(number)
	return err == nil && first <= year && year < last
}

// quantity returns the number in a cell such as "$12.50" or "95 min", or NaN.
func quantity(cell string) float64 {
	bare := strings.TrimFunc(cell, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Sc, r) })
	number, unit, _ := strings.Cut(bare, " ")
	number, ok := decimal(strings.Replace(number, ",", ".", 1))
	if !ok || strings.Contains(unit, " ") {
		return math.NaN()
	}
	value, err := strconv.ParseFloat(number, 32)
	if err != nil {
		return math.NaN()
	}
	return value
}
