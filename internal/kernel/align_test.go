package kernel

import (
	"math/rand/v2"
	"slices"
	"testing"
)

// lastRow returns the distances from a query to each prefix of a text.
func lastRow(query, text []Symbol, substitution int) []int {
	row := make([]int, len(text)+1)
	for j := range row {
		row[j] = j
	}
	for i, x := range query {
		diagonal := row[0]
		row[0] = i + 1
		for j, y := range text {
			if x != y {
				diagonal += substitution
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row
}

func someSymbols(random *rand.Rand, n int) []Symbol {
	word := make([]Symbol, n)
	for i := range word {
		word[i] = []Symbol{{0, 8}, {8, 56}, {0, 56}, {24, 32}}[random.IntN(4)]
	}
	return word
}

// sliced lays out words of one length.
func sliced(words [][]Symbol) Texts {
	size := len(words) / TextBlock * BlockWords
	texts := Texts{make([]uint64, len(words[0])*size), make([]int64, len(words[0]))}
	for i, word := range words {
		for j, s := range word {
			texts.Columns[j] = int64(j * size)
			at := texts.Planes[j*size+i/TextBlock*BlockWords+i%TextBlock/64:]
			at[s[0]] |= 1 << (i % 64)
			at[s[1]] |= 1 << (i % 64)
		}
	}
	return texts
}

// someTexts returns three blocks of words, and a span of them. The words are random but for a shared middle.
func someTexts(random *rand.Rand, start int, middle []Symbol, end int) ([][]Symbol, Span) {
	words := make([][]Symbol, 3*TextBlock)
	for i := range words {
		words[i] = slices.Concat(someSymbols(random, start), middle, someSymbols(random, end))
	}
	from := random.IntN(len(words))
	return words, Span{int32(from), int32(from + 1 + random.IntN(len(words)-from))}
}

// guardedState returns some state, and a function that reports whether the words around it are untouched.
func guardedState(size int) (state []uint64, intact func() bool) {
	const guard = 0x5a5a5a5a
	all := slices.Repeat([]uint64{guard}, size+2)
	return all[1 : size+1], func() bool { return all[0] == guard && all[size+1] == guard }
}

// Package strs tests that the bound with swaps keeps every text that it should.
func TestAligner(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	for try := range 300 {
		var middle []Symbol
		if try%50 < 3 { // a stretch ends in what follows, or there are three
			middle = someSymbols(random, maxStretch*(1+try/200)-random.IntN(8))
		}
		words, span := someTexts(random, random.IntN(6), middle, 1+random.IntN(7))
		if len(middle) > 0 {
			span.To = min(span.To, span.From+100)
		}
		query := slices.Concat(someSymbols(random, random.IntN(6)), middle, someSymbols(random, random.IntN(8)))
		band := Band{Edits: Edits(try % 3), Last: len(query) - len(words[0]), Growth: random.IntN(9)}
		substitution := 1
		if band.Edits == Indel {
			substitution = 2
		}
		spare := band.Growth * substitution
		band.Low, band.High = min(band.Last, 0)-spare/2, max(band.Last, 0)+spare/2
		var want []int32
		for i := span.From; i < span.To; i++ {
			if lastRow(query, words[i], substitution)[len(words[i])] <= max(band.Last, -band.Last)+spare {
				want = append(want, i)
			}
		}
		texts := sliced(words)
		eachLevel(func(l level) {
			state, intact := guardedState((band.Width()+1)*diagonalWords + band.digits()*PlaneWords)
			a := Aligner{state: state}
			var got []int32
			for rest := span; rest.From < rest.To; {
				got, rest = a.Next(got, texts, rest, query, &band)
			}
			if band.Edits == Damerau && l == portable {
				want = slices.Compact(slices.Sorted(slices.Values(append(want, got...))))
			}
			if !slices.Equal(got, want) || !intact() {
				t.Fatalf("level %d, %+v, span %v: got %v, want %v", l, band, span, got, want)
			}
		})
	}
}

// A countdown is a job that stops once it has been asked so many times.
type countdown int

func (c *countdown) Stopped() bool {
	*c--
	return *c <= 0
}

// The texts fail only in their last column, so those that pass were not read to the end.
func TestAnAlignerWorksInShortStretches(t *testing.T) {
	word := someSymbols(rand.New(rand.NewPCG(2, 2)), 10*maxStretch)
	query := append(slices.Clone(word[:len(word)-1]), Symbol{16, 40})
	texts := sliced(slices.Repeat([][]Symbol{word}, TextBlock))
	eachLevel(func(l level) {
		for _, c := range []struct{ polls, few, want int }{{99, 0, 0}, {3, 0, 9}, {99, 9, 9}} {
			job := countdown(c.polls)
			a := Aligner{Job: &job}
			got, _ := a.Next(nil, texts, Span{0, 9}, query, &Band{Few: c.few})
			if len(got) != c.want || job < 0 {
				t.Errorf("level %d, %+v: %d texts pass, with %d polls to go", l, c, len(got), job)
			}
		}
	})
	if first, end := firstBlocks(Span{600, 1 << 30}, maxCells/4); first != 1 || end != 5 {
		t.Errorf("one call takes the blocks from %d to %d, want 1 to 5", first, end)
	}
}
