package link

import (
	"math"
	"unicode"

	"github.com/nearby-go/nearby/vector"
)

// A token is a piece of a cell: first its hash, and then its number in a vocabulary.
type token = uint32

// The kinds of token, which keep apart pieces with the same runes.
const (
	gramToken = iota + 1
	wordToken
	digitsToken
	gridToken
)

// proseRunes is the length after which a cell is taken by its words and pairs of
// words. Any two long texts in one language share most of their grams.
const proseRunes = 300

// appendDigitRuns appends a token for each number in a cleaned text.
func appendDigitRuns(tokens []token, text []rune) []token {
	for end := 0; end < len(text); end++ {
		start := end
		for end < len(text) && unicode.IsDigit(text[end]) {
			end++
		}
		for start+1 < end && text[start] == '0' {
			start++
		}
		if start < end {
			tokens = append(tokens, newToken(digitsToken, text[start:end]))
		}
	}
	return tokens
}

// appendWords appends the tokens of the words of a cleaned text.
func appendWords(tokens []token, text []rune) []token {
	previous := 0 // where the word before begins
	for start := 0; start < len(text); {
		isSyllabic := syllabic(text[start])
		end := start + 1
		for end < len(text) && text[end] != separator && syllabic(text[end]) == isSyllabic {
			end++
		}
		word := text[start:end]
		switch {
		case isSyllabic:
			tokens = appendSyllables(tokens, word)
		case start < proseRunes:
			tokens = append(appendGrams(tokens, word), newToken(wordToken, word))
		default:
			tokens = append(tokens, newToken(wordToken, word), newToken(wordToken, text[previous:end]))
		}
		previous, start = start, end
		if start < len(text) && text[start] == separator {
			start++
		}
	}
	return tokens
}

// appendSyllables takes runes singly and in twos, so that names of three which differ in one share some tokens.
func appendSyllables(tokens []token, run []rune) []token {
	for i := range run {
		tokens = append(tokens, newToken(gramToken, run[i:i+1]))
		if i > 0 {
			tokens = append(tokens, newToken(gramToken, run[i-1:i+1]))
		}
	}
	return tokens
}

// appendGrams appends the 3-grams of a word that is padded at both ends.
func appendGrams(tokens []token, word []rune) []token {
	gram := [3]rune{separator, separator, word[0]}
	for i := range word {
		next := rune(separator)
		if i+1 < len(word) {
			next = word[i+1]
		}
		gram = [3]rune{gram[1], gram[2], next}
		tokens = append(tokens, newToken(gramToken, gram[:]))
	}
	return tokens
}

// appendGrid appends the cubes that hold a place, in grids of many sizes, so near
// places share more of them. Cubes have no seam at the poles or the date line.
func appendGrid(tokens []token, p vector.LatLon) []token {
	const (
		finest = 4e-6 // in radii of the Earth, which is 25 m
		grids  = 24   // each is √2 times the one before, so the last is 70 km
	)
	sinLat, cosLat := math.Sincos(p.Lat * math.Pi / 180)
	sinLon, cosLon := math.Sincos(p.Lon * math.Pi / 180)
	side := finest
	for grid := range grids {
		cube := []rune{rune(grid), 0, 0, 0}
		for axis, x := range [...]float64{cosLat * cosLon, cosLat * sinLon, sinLat} {
			cube[1+axis] = rune(math.Floor((x + math.Pi) / side)) // the shift parts the grids' borders
		}
		tokens = append(tokens, newToken(gridToken, cube))
		side *= math.Sqrt2
	}
	return tokens
}

func newToken(kind uint64, runes []rune) token { return token(hashRunes(kind, runes) >> 32) }

// textHash returns a hash of a cleaned text in which the spaces do not count.
func textHash(text []rune) uint64 {
	hash := uint64(1)
	for _, r := range text {
		if r != separator {
			hash = mix(hash, uint64(r))
		}
	}
	return hash
}

func hashRunes(hash uint64, runes []rune) uint64 {
	for _, r := range runes {
		hash = mix(hash, uint64(r))
	}
	return hash
}

// mix continues a hash with one more number. Unlike hash/maphash, it is the same in every process.
func mix(hash, x uint64) uint64 {
	const odd = 0x9e3779b97f4a7c15 // 2⁶⁴ over the golden ratio
	hash = (hash*odd ^ x) * odd
	return hash ^ hash>>29
}
