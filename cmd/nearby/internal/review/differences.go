package review

import (
	"slices"
	"strings"
	"unicode"

	"github.com/nearby-go/nearby/internal/fold"
)

const (
	// maxRunes is how much of a cell is shown.
	maxRunes = 400
	// leadWords is the number of words that are shown before the first difference of a longer one.
	leadWords = 16
)

// A piece is a stretch of a cell's text.
type piece struct {
	Text    string
	Differs bool
}

// A word is a run of letters and digits, or of what lies between them, which has no key.
type word struct{ text, key string }

// compare cuts two texts into pieces. If it marks them, those differ that the other
// text lacks, in any order and spelling. A missing text differs from nothing.
func compare(texts [2]string, marks bool) (cells [2][]piece) {
	words := [2][]word{split(texts[0]), split(texts[1])}
	keys := [2]map[string]bool{{}, {}}
	var joined [2]strings.Builder
	for side := range words {
		for _, w := range words[side] {
			keys[side][w.key] = true
			joined[side].WriteString(w.key)
		}
	}
	marks = marks && joined[0].Len() > 0 && joined[1].Len() > 0 && joined[0].String() != joined[1].String()
	lone := func(side int) func(word) bool {
		return func(w word) bool { return marks && w.key != "" && !keys[1-side][w.key] }
	}
	for side := range words {
		words[side] = excerpt(words[side], slices.IndexFunc(words[side], lone(side)))
	}
	for side := range words {
		others := slices.DeleteFunc(slices.Clone(words[1-side]), func(w word) bool { return !lone(1 - side)(w) })
		for _, w := range words[side] {
			if lone(side)(w) {
				cells[side] = appendPieces(cells[side], markWord(w.text, others)...)
			} else {
				cells[side] = appendPieces(cells[side], piece{Text: w.text})
			}
		}
	}
	return cells
}

func split(text string) (words []word) {
	spells := func(r rune) bool { return unicode.In(r, unicode.L, unicode.N, unicode.M) }
	for isWord := false; text != ""; isWord = !isWord {
		end := strings.IndexFunc(text, func(r rune) bool { return spells(r) != isWord })
		if end < 0 {
			end = len(text)
		}
		w := word{text: text[:end]}
		if isWord {
			w.key = fold.All(w.text)
		}
		words = append(words, w)
		text = text[end:]
	}
	return words
}

// excerpt returns all words if they are few, and else some around one of them.
func excerpt(words []word, around int) (some []word) {
	size := 0
	for _, w := range words {
		size += len(w.text)
	}
	if start := around - 2*leadWords; start > 0 && size > maxRunes {
		some = append(some, word{text: "… "})
		words = words[start:]
	}
	room := maxRunes
	for _, w := range words {
		runes := []rune(w.text)
		if len(runes) > room {
			return append(some, word{string(runes[:room]), w.key}, word{text: " …"})
		}
		room -= len(runes)
		some = append(some, w)
	}
	return some
}

// markWord marks the letters in which a word differs from the most similar of some others, or all if none is similar.
func markWord(text string, others []word) []piece {
	own := []rune(text)
	var head, tail int
	for _, w := range others {
		h, t := commonEnds(own, []rune(w.text))
		if h+t > head+tail {
			head, tail = h, t
		}
	}
	if 2*(head+tail) < len(own) {
		return []piece{{text, true}}
	}
	end := len(own) - tail
	return []piece{{Text: string(own[:head])}, {string(own[head:end]), true}, {Text: string(own[end:])}}
}

// commonEnds returns how many runes two words share at their starts and then at their ends. It parts no letter from its marks.
func commonEnds(a, b []rune) (head, tail int) {
	shorter := min(len(a), len(b))
	for head < shorter && unicode.ToLower(a[head]) == unicode.ToLower(b[head]) {
		head++
	}
	for head+tail < shorter && unicode.ToLower(a[len(a)-1-tail]) == unicode.ToLower(b[len(b)-1-tail]) {
		tail++
	}
	for head > 0 && head < len(a) && unicode.IsMark(a[head]) {
		head--
	}
	for tail > 0 && unicode.IsMark(a[len(a)-tail]) {
		tail--
	}
	return head, tail
}

// appendPieces joins each piece to the one before if both differ or neither does.
func appendPieces(pieces []piece, more ...piece) []piece {
	for _, p := range more {
		if last := len(pieces) - 1; last >= 0 && pieces[last].Differs == p.Differs {
			pieces[last].Text += p.Text
		} else if p.Text != "" {
			pieces = append(pieces, p)
		}
	}
	return pieces
}
