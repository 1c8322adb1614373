package input

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/sets"
)

// Strings reads rows as text.
func Strings(j *Job, m metric.Metric[string]) *Loader[string] {
	return &Loader[string]{Job: j, Measure: m, parse: func(_ *File, cells []string) (string, error) { return j.text(cells), nil }}
}

// Sets reads rows as sets of 3-grams or words.
func Sets(j *Job) *Loader[sets.Set[string]] {
	type set = sets.Set[string]
	whole := func(_ *File, cells []string) (set, error) { return set{j.text(cells)}, nil }
	return &Loader[set]{Job: j, Measure: sets.Jaccard[string]{}, parse: whole, refine: func(text set) set {
		if !j.Words {
			return sets.Grams(text[0], 3)
		}
		if words := strings.FieldsFunc(text[0], endsWord); len(words) > 0 {
			return sets.Of(words...)
		}
		return text // or "?" would equal "!"
	}}
}

func endsWord(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }

// isPlain reports a text of only ASCII, U+00C0 to U+02FF and U+0400 to U+047F, by their first
// bytes. Neither NFC nor the typewriter changes these, and finding that out takes them ten times as long.
func isPlain(text string) bool {
	for i := range len(text) {
		if c := text[i]; c == 0xc2 || c >= 0xcc && c|1 != 0xd1 {
			return false
		}
	}
	return true
}

func compose(text string) string {
	if isPlain(text) {
		return text
	}
	return norm.NFC.String(text)
}

// typewriter undoes what word processors and web pages do to spaces and punctuation.
var typewriter = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "‘", "'", "’", "'", "“", `"`, "”", `"`, "‐", "-", "‑", "-", "–", "-", "—", "-")

// text joins the cells that are not empty with spaces. It overwrites the slice.
func (r *Recipe) text(cells []string) string {
	text := strings.Join(slices.DeleteFunc(cells, func(cell string) bool { return cell == "" }), " ")
	if r.IgnoreCase && utf8.RuneCountInString(text) == len(text) {
		return strings.ToLower(text) // the same for ASCII, and far faster
	} else if r.IgnoreCase {
		text = compose(cases.Fold().String(text))
	}
	if isPlain(text) {
		return text
	}
	return typewriter.Replace(text)
}
