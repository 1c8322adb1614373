package input

import (
	"cmp"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/cases"

	"github.com/nearby-go/nearby/internal/fold"
	"github.com/nearby-go/nearby/internal/parallel"
	"github.com/nearby-go/nearby/metric"
	"github.com/nearby-go/nearby/sets"
)

// Strings reads rows as text.
func Strings(j *Job, m metric.Metric[string]) *Loader[string] {
	return &Loader[string]{Job: j, Measure: m, byteCost: letterCost, parse: func(_ *File, cells []string) (string, error) { return j.text(cells) }}
}

// Sets reads rows as sets of tokens. Until it is refined, a set holds the whole text.
func Sets(j *Job) *Loader[sets.Set[string]] {
	type set = sets.Set[string]
	parse := func(_ *File, cells []string) (set, error) {
		text, err := j.text(cells)
		return set{text}, err
	}
	refine := func(text set) set {
		if j.Words {
			return sets.Of(shingles(text[0], j.gramSize())...)
		}
		return sets.Grams(text[0], j.gramSize())
	}
	return &Loader[set]{Job: j, Measure: sets.Jaccard[string]{}, byteCost: j.tokenCost(), parse: parse, refine: refine}
}

// TFIDF reads rows as tokens, weighed by how rare they are in the data.
// Until it is refined, a vector holds the whole text.
func TFIDF(j *Job) *Loader[sets.Weighted[string]] {
	type weighted = sets.Weighted[string]
	weights, fitted := new(sets.TFIDF[string]), false
	parse := func(_ *File, cells []string) (weighted, error) {
		text, err := j.text(cells)
		return weighted{Elements: []string{text}}, err
	}
	fit := func(data []weighted) error {
		if fitted {
			return nil
		}
		fitted = true
		if j.Weights != nil {
			return weights.UnmarshalBinary(j.Weights)
		}
		j.count(weights, len(data), func(i int) string { return data[i].Elements[0] })
		return nil
	}
	refine := func(text weighted) weighted { return weights.Weigh(j.tokens(text.Elements[0])) }
	keep := func() (err error) {
		if j.Weights == nil {
			j.Weights, err = weights.MarshalBinary()
		}
		return err
	}
	return &Loader[weighted]{Job: j, Measure: sets.Cosine[string]{}, byteCost: j.tokenCost(), parse: parse, fit: fit, refine: refine, keep: keep}
}

// count adds the tokens of n texts to some counts, on all cores.
func (r *Recipe) count(total *sets.TFIDF[string], n int, text func(i int) string) {
	parts := make([]sets.TFIDF[string], parallel.Workers())
	parallel.Each(len(parts), func(p int) {
		var part sets.TFIDF[string] // apart from the others, as it changes with each text
		for i := p; i < n; i += len(parts) {
			part.Add(r.tokens(text(i)))
		}
		parts[p] = part
	})
	for p := range parts {
		total.Merge(&parts[p])
	}
}

const (
	gramRunes    = 3
	shingleWords = 3 // few enough that an edit leaves most of a page's, and rare in unrelated text
)

// gramSize returns the characters or words in a token.
func (r *Recipe) gramSize() int {
	if r.Words {
		return cmp.Or(r.Grams, 1)
	}
	return cmp.Or(r.Grams, gramRunes)
}

// tokens returns the words or padded grams of a text. By default Chinese and Korean have
// pairs too, or a name of three characters would have its middle one in every gram.
func (r *Recipe) tokens(text string) []string {
	if r.Words {
		return shingles(text, r.gramSize())
	}
	tokens := sets.WordGrams(text, r.gramSize())
	if r.Grams == 0 && strings.ContainsFunc(text, isSyllable) {
		tokens = append(tokens, sets.WordGrams(text, 2)...)
	}
	return tokens
}

func isSyllable(r rune) bool {
	return r > unicode.MaxLatin1 && unicode.In(r, unicode.Han, unicode.Hangul)
}

// shingles returns the runs of n words. A word is a run of letters and digits.
func shingles(text string, n int) []string {
	words := strings.FieldsFunc(text, func(r rune) bool { return !unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) })
	switch {
	case len(words) == 0:
		return []string{text} // or "?" would equal "!"
	case n == 1:
		return words
	}
	// The runs share the memory of one text.
	rest := strings.Join(words, " ")
	n = min(n, len(words))
	length := len(strings.Join(words[:n], " "))
	runs := []string{rest[:length]}
	for i, next := range words[n:] {
		rest = rest[len(words[i])+1:]
		length += len(next) - len(words[i])
		runs = append(runs, rest[:length])
	}
	return runs
}

// text joins the cells that are not empty with spaces, and folds them. It overwrites the slice.
func (r *Recipe) text(cells []string) (string, error) {
	text := strings.Join(slices.DeleteFunc(cells, func(cell string) bool { return cell == "" }), " ")
	if r.Edition == 0 {
		return r.foldAsFirstEdition(text), nil
	}
	text = strings.TrimSpace(fold.Options{Case: r.IgnoreCase, Accents: r.IgnoreAccents}.String(text))
	if text == "" {
		return "", errBlank
	}
	return text, nil
}

var firstTypewriter = strings.NewReplacer("\u00a0", " ", "\u202f", " ", "‘", "'", "’", "'", "“", `"`, "”", `"`, "‐", "-", "‑", "-", "–", "-", "—", "-")

func (r *Recipe) foldAsFirstEdition(text string) string {
	text = fold.Compose(text)
	if r.IgnoreCase {
		text = fold.Compose(cases.Fold().String(text))
	}
	return firstTypewriter.Replace(text)
}
