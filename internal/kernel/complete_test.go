package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

func TestCompleter(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for try := range 150 {
		edits, size := random.IntN(7), 12
		if try%50 == 0 {
			edits, size = MaxCompleterEdits, 40
		}
		words, span := someTexts(random, 1+random.IntN(size), nil, 0)
		query := someSymbols(random, edits+1+random.IntN(size))
		var want []int32
		for i := span.From; i < span.To; i++ {
			padding := slices.Repeat(words[i][len(words[i])-1:], len(query)+edits)
			if slices.Min(lastRow(query, slices.Concat(words[i], padding), 1)) <= edits {
				want = append(want, i)
			}
		}
		texts := sliced(words)
		eachLevel(func(l level) {
			state, intact := guardedState((2*edits + 3) * (edits + 2) * PlaneWords)
			c := Completer{state: state}
			var got []int32
			for rest := span; rest.From < rest.To; {
				got, rest = c.Next(got, texts, rest, query, edits)
			}
			if !slices.Equal(got, want) || !intact() {
				t.Fatalf("level %d, %d edits, span %v: got %v, want %v", l, edits, span, got, want)
			}
		})
	}
}
