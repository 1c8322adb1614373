package sets

import (
	"cmp"
	"math/bits"
	"math/rand/v2"
	"reflect"
	"strings"
	"unsafe"
)

// A vocabulary gives each distinct element a token: a number from 0, in the order of their first appearance.
//
// Most elements are grams. A string of up to seven bytes fits a word, which a
// table of its own finds about twice as fast as a map finds the string.
type vocabulary[E cmp.Ordered] struct {
	elements []E // of each token
	isText   bool
	short    wordTable
	others   map[E]int32
}

// newVocabulary returns one with room for so many elements.
func newVocabulary[E cmp.Ordered](room int) vocabulary[E] {
	v := vocabulary[E]{elements: make([]E, 0, room), isText: reflect.TypeFor[E]().Kind() == reflect.String}
	if v.isText {
		v.short = newWordTable(room)
		room = 0
	}
	v.others = make(map[E]int32, room)
	return v
}

// text returns an element of any string type as a string.
func text[E cmp.Ordered](e *E) *string { return (*string)(unsafe.Pointer(e)) }

// word returns the bytes of a short string below a 1, or else 0.
func (v *vocabulary[E]) word(e E) uint64 {
	const maxBytes = 7
	if !v.isText || len(*text(&e)) > maxBytes {
		return 0
	}
	word := uint64(1)
	for _, b := range []byte(*text(&e)) {
		word = word<<8 | uint64(b)
	}
	return word
}

// find returns an element's token, if it has one.
func (v *vocabulary[E]) find(e E) (token int32, ok bool) {
	if word := v.word(e); word != 0 {
		s := v.short.slot(word)
		return s.token, s.word != 0
	}
	token, ok = v.others[e]
	return token, ok
}

// token returns an element's token, which may be a new one.
func (v *vocabulary[E]) token(e E) int32 {
	if token, ok := v.find(e); ok {
		return token
	}
	if v.isText { // let go of the text, or the loaded file, that it is cut from
		*text(&e) = strings.Clone(*text(&e))
	}
	token := int32(len(v.elements))
	v.elements = append(v.elements, e)
	if word := v.word(e); word != 0 {
		v.short.add(wordSlot{word, token})
	} else {
		v.others[e] = token
	}
	return token
}

// A wordTable is a hash table with linear probing, which is at most half full.
type wordTable struct {
	slots  []wordSlot
	used   int
	factor uint64 // odd, and random, so that no input can be made to collide
	shift  uint8
}

// A wordSlot is empty if its word is 0.
type wordSlot struct {
	word  uint64
	token int32
}

func newWordTable(room int) wordTable {
	size := bits.Len(uint(room)) + 1
	return wordTable{slots: make([]wordSlot, 1<<size), factor: rand.Uint64() | 1, shift: uint8(64 - size)}
}

// slot returns where a word is, or else would go.
func (t *wordTable) slot(word uint64) *wordSlot {
	high, low := bits.Mul64(word, t.factor)
	hash := (high ^ low) * t.factor // one product alone leaves long runs under some factors
	for i := int(hash >> (t.shift & 63)); ; i = (i + 1) & (len(t.slots) - 1) {
		if s := &t.slots[i]; s.word == word || s.word == 0 {
			return s
		}
	}
}

// add takes a word that is new.
func (t *wordTable) add(s wordSlot) {
	if 2*t.used >= len(t.slots) {
		old := t.slots
		*t = newWordTable(t.used)
		for _, s := range old {
			if s.word != 0 {
				t.add(s)
			}
		}
	}
	*t.slot(s.word) = s
	t.used++
}
