package strs

import (
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/nearby-go/nearby/metric"
)

// split cuts a string into its runes and invalid bytes.
func split(s string) (parts []string) {
	for s != "" {
		_, size := utf8.DecodeRuneInString(s)
		parts, s = append(parts, s[:size]), s[size:]
	}
	return parts
}

// textbook fills the whole table, with swaps as Lowrance and Wagner do.
func textbook(s, t string, swaps bool) float64 {
	a, b := split(s), split(t)
	d := make([][]int, len(a)+1)
	lastRow := map[string]int{}
	for i := range d {
		d[i] = make([]int, len(b)+1)
		lastColumn := 0
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			d[i][j] = min(d[i-1][j], d[i][j-1], d[i-1][j-1]) + 1
			if k, l := lastRow[b[j-1]], lastColumn; swaps && k > 0 && l > 0 {
				d[i][j] = min(d[i][j], d[k-1][l-1]+i-k+j-l-1)
			}
			if a[i-1] == b[j-1] {
				d[i][j], lastColumn = min(d[i][j], d[i-1][j-1]), j
			}
		}
		if i > 0 {
			lastRow[a[i-1]] = i
		}
	}
	return float64(d[len(a)][len(b)])
}

// A writer makes random strings.
type writer struct {
	*rand.Rand
	alphabet []string
}

var alphabets = [][]string{
	split("ab"), split("ACGT"), split("abcdefghijklmnopqrstuvwxyz"), split("aáбв語誤😀\x00\uFFFD\U0010FFFF"),
	{"a", "é", "\xc3", "\xa9", "\xe8", "\xe9", "\xed\xb3\xa9", "\uFFFD"}, // some of these join into runes
	han(2000),
}

func han(n int) (letters []string) {
	for i := range n {
		letters = append(letters, string(rune(0x4E00+37*i)))
	}
	return letters
}

func drawWriter(t *rapid.T) writer {
	return writer{rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0)), rapid.SampledFrom(alphabets).Draw(t, "alphabet")}
}

func (w writer) letter() string { return w.alphabet[w.IntN(len(w.alphabet))] }

func (w writer) word(n int) string {
	var b strings.Builder
	for range n {
		b.WriteString(w.letter())
	}
	return b.String()
}

// garble makes n edits of the allowed kinds, often next to each other.
func (w writer) garble(s string, e edits, n int) string {
	parts, i := split(s), 0
	for range n {
		if w.IntN(2) == 0 || i > len(parts) {
			i = w.IntN(len(parts) + 1)
		}
		switch kind := w.IntN([]int{1, 3, 5}[e]); {
		case kind == 1:
			parts = slices.Insert(parts, i, w.letter())
		case i == len(parts):
		case kind == 0:
			parts[i] = w.letter()
		case kind == 2:
			parts = slices.Delete(parts, i, i+1)
		case i > 0:
			parts[i-1], parts[i] = parts[i], parts[i-1]
		}
	}
	return strings.Join(parts, "")
}

func TestEditDistancesMatchTheTextbook(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWriter(t)
		for _, m := range []metric.Metric[string]{Levenshtein{}, Damerau{}} {
			b := w.word(w.IntN(200))
			store, _ := metric.TraitsOf(m).Pack([]string{b})
			probe, aim := store.Probe()
			for _, a := range []string{w.word(w.IntN(400)), w.garble(b, damerau, w.IntN(8)), w.word(w.IntN(9)), w.garble(b, damerau, w.IntN(80))} {
				want := textbook(a, b, m == Damerau{})
				if got := m.Distance(a, b); got != want {
					t.Fatalf("%T(%q, %q) = %v, want %v", m, a, b, got, want)
				}
				_ = aim(a)
				for _, limit := range []float64{math.Inf(1), want + 1, want, want - 0.5, want / 2, 0} {
					if got := probe.Distance(0, limit); got != want && (want <= limit || got <= limit) {
						t.Fatalf("%T(%q, %q) up to %v = %v, want %v", m, a, b, limit, got, want)
					}
				}
			}
		}
	})
}

// Every short pair is tried alone, and across the border between two strips.
func TestAllShortPairs(t *testing.T) {
	words := []string{""}
	for i := 0; len(words[i]) < 4; i++ {
		words = append(words, words[i]+"a", words[i]+"b", words[i]+"c")
	}
	var p pattern
	for _, a := range words {
		for _, b := range words {
			for e, want := range map[edits]float64{levenshtein: textbook(a, b, false), damerau: textbook(a, b, true)} {
				for _, pad := range []int{0, 61, 62, 63} {
					prefix := strings.Repeat("-", pad)
					p.set(prefix + a + prefix)
					if got := p.to(prefix+b+prefix, e, int(want)); got != int(want) {
						t.Fatalf("edits %d: %q to %q after %d runes = %v, want %v", e, a, b, pad, got, want)
					}
				}
			}
		}
	}
}

func TestKnownDistances(t *testing.T) {
	for _, c := range []struct {
		m    metric.Metric[string]
		a, b string
		want float64
	}{
		{Levenshtein{}, "kitten", "sitting", 3},
		{Levenshtein{}, "", "日本語", 3},
		{Levenshtein{}, "café", "cafe", 1},
		{Levenshtein{}, "\xe9", "\xe8", 1},
		{Levenshtein{}, "\xe9", "é", 1},
		{Levenshtein{}, "\xe9", "\uFFFD", 1},
		{Levenshtein{}, "\xc3", "é", 1},
		{Levenshtein{}, "on", "no", 2},
		{Damerau{}, "on", "no", 1},
		{Damerau{}, "on", "neo", 2},
		{Damerau{}, "\xe9", "\xe8", 1},
		{Hamming{}, "karolin", "kathrin", 3},
		{Hamming{}, "café", "cafe", 1},
		{Hamming{}, "\xe9", "\xe8", 1},
		{Hamming{}, "", "", 0},
	} {
		if ab, ba := c.m.Distance(c.a, c.b), c.m.Distance(c.b, c.a); ab != c.want || ba != c.want {
			t.Errorf("%T(%q, %q) = %v, and back %v, want %v", c.m, c.a, c.b, ab, ba, c.want)
		}
	}
}

func TestSymbolsAreRunesOrInvalidBytes(t *testing.T) {
	var got []rune
	for pair := range 1 << 16 {
		for _, rest := range []string{"", "a", "\x80", "\xbf\xbf"} {
			s := string([]byte{byte(pair >> 8), byte(pair)}) + rest
			var want []rune
			for i, c := range s {
				if !strings.HasPrefix(s[i:], string(c)) {
					c = 0xDC00 | rune(s[i])
				}
				want = append(want, c)
			}
			if got = symbols(got, s); !slices.Equal(got, want) || length(s) != len(want) {
				t.Fatalf("%q has %d symbols %x, want %x", s, length(s), got, want)
			}
		}
	}
}

func TestHammingCountsEachPlace(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		w := drawWriter(t)
		w.alphabet = append(split(strings.Repeat("\x00a\x7f", 9)), split(w.letter())[0])
		n := w.IntN(50)
		a, b, want := w.word(n), w.word(n), 0.0
		for i, part := range split(a) {
			if part != split(b)[i] {
				want++
			}
		}
		if got := (Hamming{}).Distance(a, b); got != want {
			t.Fatalf("%q to %q = %v, want %v", a, b, got, want)
		}
	})
}
