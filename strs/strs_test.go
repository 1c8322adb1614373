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

// lastRow fills the whole table, with swaps as Lowrance and Wagner do.
func lastRow(s, t string, substitution int, swaps bool) []int {
	a, b := split(s), split(t)
	d := make([][]int, len(a)+1)
	rowOf := map[string]int{}
	for i := range d {
		d[i] = make([]int, len(b)+1)
		lastColumn := 0
		for j := range d[i] {
			if i == 0 || j == 0 {
				d[i][j] = i + j
				continue
			}
			d[i][j] = min(d[i-1][j]+1, d[i][j-1]+1, d[i-1][j-1]+substitution)
			if swaps && rowOf[b[j-1]] > 0 && lastColumn > 0 {
				k, l := rowOf[b[j-1]], lastColumn
				d[i][j] = min(d[i][j], d[k-1][l-1]+i-k+j-l-1)
			}
			if a[i-1] == b[j-1] {
				d[i][j], lastColumn = min(d[i][j], d[i-1][j-1]), j
			}
		}
		if i > 0 {
			rowOf[a[i-1]] = i
		}
	}
	return d[len(a)]
}

// textbookJaroWinkler follows the definition, and so rounds at each step.
func textbookJaroWinkler(a, b []string) float64 {
	reach := max(max(len(a), len(b))/2-1, 0)
	taken := make([]bool, len(b))
	var paired []string
	for i, c := range a {
		for j := max(i-reach, 0); j <= min(i+reach, len(b)-1); j++ {
			if !taken[j] && b[j] == c {
				taken[j] = true
				paired = append(paired, c)
				break
			}
		}
	}
	if len(paired) == 0 {
		return float64(min(len(a)+len(b), 1))
	}
	pairs, unordered := float64(len(paired)), 0
	for j, c := range b {
		if taken[j] {
			if c != paired[0] {
				unordered++
			}
			paired = paired[1:]
		}
	}
	similarity := (pairs/float64(len(a)) + pairs/float64(len(b)) + (pairs-float64(unordered/2))/pairs) / 3
	prefix := 0
	for similarity > 0.7 && prefix < min(len(a), len(b), 4) && a[prefix] == b[prefix] {
		prefix++
	}
	return (1 - similarity) * (1 - 0.1*float64(prefix))
}

// textbook returns a distance by its definition.
func textbook(m metric.Metric[string], a, b string) float64 {
	lengthA, lengthB := len(split(a)), len(split(b))
	switch m.(type) {
	case Damerau:
		return float64(lastRow(a, b, 1, true)[lengthB])
	case Indel:
		return float64(lastRow(a, b, 2, false)[lengthB])
	case Normalized:
		return textbook(Levenshtein{}, a, b) / float64(max(lengthA, lengthB, 1))
	case Ratio:
		return textbook(Indel{}, a, b) / float64(max(lengthA+lengthB, 1))
	case JaroWinkler:
		return textbookJaroWinkler(split(a), split(b))
	case Prefix:
		return float64(slices.Min(lastRow(a, b, 1, false)))
	}
	return float64(lastRow(a, b, 1, false)[lengthB])
}

// rounding is how far a textbook's score may lie from the exact fraction.
const rounding = 1e-15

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

// typos says which edits garble makes. Each kind has those of the one before.
type typos int

const (
	replaced typos = iota
	shifted        // insertions and deletions
	swapped
)

// garble makes n edits of the allowed kinds, often next to each other.
func (w writer) garble(s string, e typos, n int) string {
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

func TestDistancesMatchTheTextbook(t *testing.T) {
	eachMetric(t, func(t *testing.T, e typos, m metric.Metric[string]) {
		if e == replaced {
			t.Skip("TestHammingCountsEachPlace has it")
		}
		rapid.Check(t, func(t *rapid.T) {
			w := drawWriter(t)
			b := w.word(w.IntN(200))
			items := []string{b, w.garble(b, swapped, 1), w.garble(b, swapped, 2)}
			store, _ := metric.TraitsOf(m).Pack(items)
			probe, aim := store.Probe()
			start := b[:w.IntN(len(b)+1)]
			for _, a := range []string{w.word(w.IntN(400)), w.garble(b, swapped, w.IntN(8)), w.word(w.IntN(9)), w.garble(b, swapped, w.IntN(80)), w.garble(start, swapped, 3)} {
				if got, want := m.Distance(a, b), textbook(m, a, b); math.Abs(got-want) > rounding {
					t.Fatalf("%q to %q = %v, want %v", a, b, got, want)
				}
				_ = aim(a)
				for i, item := range items { // each shares other ends with the query
					want := m.Distance(a, item)
					for _, limit := range []float64{math.Inf(1), want + 1, want, math.Nextafter(want, -1), want / 2, 0} {
						if got := probe.Distance(i, limit); got != want && (want <= limit || got <= limit) {
							t.Fatalf("%q to %q up to %v = %v, want %v", a, item, limit, got, want)
						}
					}
				}
			}
		})
	})
}

// Every short pair is tried alone, and across the border between two strips.
func TestAllShortPairs(t *testing.T) {
	words := []string{""}
	for i := 0; len(words[i]) < 4; i++ {
		words = append(words, words[i]+"a", words[i]+"b", words[i]+"c")
	}
	var p pattern
	for m, e := range map[metric.Metric[string]]*edits{Levenshtein{}: levenshtein, Damerau{}: damerau, Indel{}: indel} {
		for _, a := range words {
			for _, b := range words {
				want := int(textbook(m, a, b))
				for _, pad := range []int{0, 61, 62, 63} {
					prefix := strings.Repeat("-", pad)
					p.set(prefix + a + prefix)
					if got := e.align(&p, prefix+b+prefix, want); got != want {
						t.Fatalf("%T: %q to %q after %d runes = %v, want %v", m, a, b, pad, got, want)
					}
				}
			}
		}
	}
}

// The scores are compared as the decimals that a user would write. RapidFuzz 3.14 gives the same, but for its rounding.
func TestKnownScores(t *testing.T) {
	for _, c := range []struct {
		m    metric.Metric[string]
		a, b string
		want float64
	}{
		{Normalized{}, "paris", "parís", 0.2},
		{Normalized{}, "copenhagen", "kopenhavn", 0.3},
		{Normalized{}, "", "", 0},
		{Ratio{}, "crate", "trace", 0.4},
		{Ratio{}, "san andrés", "san andres", 0.1},
		{Ratio{}, "", "a", 1},
		{JaroWinkler{}, "dwayne", "duane", 0.16},
		{JaroWinkler{}, "martha", "marhta", 7.0 / 180},
		{JaroWinkler{}, "dixon", "dicksonx", 14.0 / 75},
		{JaroWinkler{}, "abcde", "abcxxx", 0.21}, // Jaro's similarity is 0.7 in both
		{JaroWinkler{}, "a", "abbbbbbbbb", 0.27},
		{JaroWinkler{}, "ab", "ba", 1},
		{JaroWinkler{}, "a", "a", 0},
		{JaroWinkler{}, "", "", 0},
		{JaroWinkler{}, "", "a", 1},
	} {
		if ab, ba := c.m.Distance(c.a, c.b), c.m.Distance(c.b, c.a); ab != c.want || ba != c.want {
			t.Errorf("%T(%q, %q) = %v, and back %v, want %v", c.m, c.a, c.b, ab, ba, c.want)
		}
	}
}

func TestARadiusAllowsTheEditsThatAreJustWithinIt(t *testing.T) {
	for divisor := 1; divisor <= 300; divisor++ {
		for count := range divisor + 1 {
			radius := fraction(count, divisor)
			if at, below := within(radius, divisor), within(math.Nextafter(radius, -1), divisor); at != count || below != count-1 {
				t.Fatalf("%d/%d allows %d edits, and a little less %d", count, divisor, at, below)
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
		{Indel{}, "kitten", "sitting", 5},
		{Indel{}, "a", "b", 2},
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
