// Package fold gives one spelling to texts that a reader takes for the same.
//
// Saved indexes hold folded text, so a change to what is folded needs a new
// edition of the command's recipe.
package fold

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// Options say what to ignore besides typography, which never counts: composed
// or decomposed accents, invisible characters, the width of a letter, ligatures,
// and the kinds of spaces, quotes and dashes.
type Options struct {
	Case    bool
	Accents bool // but not the marks that make another letter, as in й, が or कि
}

// All folds typography, case and accents.
func All(text string) string { return Options{Case: true, Accents: true}.String(text) }

// String returns the folded text.
func (o Options) String(text string) string {
	if isASCII(text) {
		if o.Case {
			return strings.ToLower(text)
		}
		return text
	}
	if !isPlain(text) {
		text = norm.NFC.String(typewrite(text))
	}
	if o.Case {
		// Unicode folds İ to an i with a second dot.
		text = Compose(strings.ReplaceAll(cases.Fold().String(text), "i\u0307", "i"))
	}
	if o.Accents {
		text = withoutAccents(text)
	}
	return text
}

// Compose returns the text in Unicode's normal form C.
func Compose(text string) string {
	if isPlain(text) {
		return text
	}
	return norm.NFC.String(text)
}

func isASCII(text string) bool {
	var all byte
	for i := range len(text) {
		all |= text[i]
	}
	return all < utf8.RuneSelf
}

// isPlain reports a text of only ASCII, U+00C0 to U+02FF and U+0400 to U+047F,
// by their first bytes. These have no typography to fold, and finding that out
// rune by rune takes ten times as long.
func isPlain(text string) bool {
	for i := range len(text) {
		if c := text[i]; c == 0xc2 || c >= 0xcc && c|1 != 0xd1 {
			return false
		}
	}
	return true
}

// typewrite undoes what word processors, web pages and input methods do to text.
func typewrite(text string) string {
	typed := make([]byte, 0, len(text))
	for _, r := range text {
		switch {
		case r < utf8.RuneSelf:
			typed = append(typed, byte(r))
		case isInvisible(r):
		case unicode.Is(unicode.Zs, r):
			typed = append(typed, ' ')
		case r == '‘' || r == '’':
			typed = append(typed, '\'')
		case r == '“' || r == '”':
			typed = append(typed, '"')
		case '‐' <= r && r <= '—':
			typed = append(typed, '-')
		case isPresentationForm(r):
			typed = append(typed, norm.NFKC.String(string(r))...)
		default:
			typed = utf8.AppendRune(typed, r)
		}
	}
	return string(typed)
}

func isInvisible(r rune) bool {
	if unicode.Is(unicode.Cf, r) {
		return !unicode.Is(unicode.Prepended_Concatenation_Mark, r)
	}
	return unicode.In(r, unicode.Variation_Selector, unicode.Other_Default_Ignorable_Code_Point)
}

// isPresentationForm reports ligatures, Arabic letter shapes, and wide and narrow
// letters. Other compatibility forms have a meaning: x² is not x2.
func isPresentationForm(r rune) bool { return 0xfb00 <= r && r <= 0xffef }

// bareLetters has the letters that lose an accent although [bare] would keep them.
var bareLetters = map[rune]rune{
	'ø': 'o', 'Ø': 'O', 'ł': 'l', 'Ł': 'L', 'đ': 'd', 'Đ': 'D', 'ħ': 'h', 'Ħ': 'H', 'ı': 'i',
	'ё': 'е', 'Ё': 'Е', 'ѐ': 'е', 'Ѐ': 'Е', 'ѝ': 'и', 'Ѝ': 'И',
}

// withoutAccents takes composed text.
func withoutAccents(text string) string {
	var base rune
	return strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf || !unicode.Is(unicode.Mn, r) {
			base = bare(r)
			return base
		}
		if isAccent(r, base) {
			return -1
		}
		return r
	}, text)
}

// bare returns a Latin or Greek letter without its accents.
func bare(r rune) rune {
	if r < utf8.RuneSelf {
		return r
	}
	if unicode.In(r, unicode.Latin, unicode.Greek) {
		r, _ = utf8.DecodeRuneInString(norm.NFD.String(string(r)))
	}
	if letter, ok := bareLetters[r]; ok {
		return letter
	}
	return r
}

// isAccent reports a mark that writers of the base letter's script often leave out.
func isAccent(mark, base rune) bool {
	switch {
	case unicode.In(base, unicode.Latin, unicode.Greek, unicode.Hebrew):
		return true
	case unicode.Is(unicode.Cyrillic, base):
		return mark == 0x300 || mark == 0x301 // stress
	case unicode.Is(unicode.Arabic, base):
		return 0x64b <= mark && mark <= 0x652 || mark == 0x670 // vowel signs
	}
	return false
}
