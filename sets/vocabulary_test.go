package sets

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

// The strings lie on both sides of what fits a word, and differ in zeros and ones at either end.
func TestVocabulary(t *testing.T) {
	type name string
	names := rapid.Map(rapid.SliceOfN(rapid.SampledFrom([]byte{0, 1, 0xff}), 0, 9), func(b []byte) name { return name(b) })
	rapid.Check(t, func(t *rapid.T) {
		v := newVocabulary[name](0)
		var known []name
		for _, e := range rapid.SliceOfN(names, 0, 200).Draw(t, "elements") {
			want := slices.Index(known, e)
			if got, ok := v.find(e); ok != (want >= 0) || ok && int(got) != want {
				t.Fatalf("found %q as %d (%v), want %d", e, got, ok, want)
			}
			if want < 0 {
				want = len(known)
				known = append(known, e)
			}
			if got := v.token(e); int(got) != want || v.elements[got] != e {
				t.Fatalf("%q has the token %d, want %d", e, got, want)
			}
		}
	})
}
