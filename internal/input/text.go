package input

import (
	"encoding/binary"
	"strings"
	"unicode"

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
	return &Loader[set]{Job: j, Measure: sets.Jaccard[string]{}, parse: whole, finish: func(text set) set {
		if !j.Words {
			return sets.Grams(text[0], 3)
		}
		if words := strings.FieldsFunc(text[0], endsWord); len(words) > 0 {
			return sets.Of(words...)
		}
		return text // or "?" would equal "!"
	}}
}

// typewriter undoes what word processors and web pages do to spaces and punctuation.
var typewriter = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "‘", "'", "’", "'", "“", `"`, "”", `"`, "‐", "-", "‑", "-", "–", "-", "—", "-")

var folder = cases.Fold()

func isASCII(s string) bool {
	var all uint64
	for ; len(s) >= 8; s = s[8:] {
		all |= binary.LittleEndian.Uint64([]byte(s[:8]))
	}
	for i := range len(s) {
		all |= uint64(s[i])
	}
	return all&0x8080808080808080 == 0
}

func compose(text string) string {
	if isASCII(text) {
		return text
	}
	return norm.NFC.String(text)
}

// text joins the cells that are not empty with spaces.
func (r *Recipe) text(cells []string) string {
	text := cells[0]
	for _, cell := range cells[1:] {
		if text != "" && cell != "" {
			text += " "
		}
		text += cell
	}
	switch ascii := isASCII(text); {
	case ascii && r.IgnoreCase:
		return strings.ToLower(text)
	case ascii:
		return text
	case r.IgnoreCase:
		text = compose(folder.String(text))
	}
	return typewriter.Replace(text)
}

func endsWord(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) }
