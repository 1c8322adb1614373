package input

import (
	"testing"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

// A character that is a boundary before itself combines with nothing to its left.
func TestPlainTextNeedsNoWork(t *testing.T) {
	plain := 0
	for r := range unicode.MaxRune {
		if s := string(r); isPlain(s) {
			if plain++; !norm.NFC.IsNormalString(s) || !norm.NFC.PropertiesString(s).BoundaryBefore() || typewriter.Replace(s) != s {
				t.Errorf("%U is not plain", r)
			}
		}
	}
	if want := 0x80 + 0x300 - 0xc0 + 0x80; plain != want {
		t.Errorf("%d characters are plain, want %d", plain, want)
	}
}
