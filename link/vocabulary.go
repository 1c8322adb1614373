package link

import (
	"context"
	"math"

	"github.com/nearby-go/nearby/internal/parallel"
)

// A vocabulary has what is known of each token of one or two sheets.
type vocabulary struct {
	numbers map[token]token // by its hash; only for one sheet, as the map is large
	counts  [][2]int32      // the records of each sheet that have it
	weights []float32       // its inverse document frequency
}

// newVocabulary numbers the sheets' tokens from 0, in place, drops the repeats within a cell, and weighs the cells.
func newVocabulary(ctx context.Context, sheets []*sheet) (*vocabulary, error) {
	n := numbering{numbers: map[token]token{}}
	for side, s := range sheets {
		for r := range int32(s.len()) {
			if err := ctx.Err(); err != nil {
				return nil, err
			}
			s.tokens[r] = n.renumber(side, s.tokens[r], s.record(r))
		}
	}
	v := &vocabulary{counts: n.counts, weights: make([]float32, len(n.counts))}
	if len(sheets) == 1 {
		v.numbers = n.numbers
	}
	for t, count := range v.counts {
		v.weights[t] = float32(1 + math.Log((1+float64(n.now.record))/(1+float64(count[0])+float64(count[1]))))
	}
	for _, s := range sheets {
		err := chunks(ctx, parallel.Workers(), s.len(), func(_, from, to int) {
			for r := from; r < to; r++ {
				v.weighCells(s, int32(r))
			}
		})
		if err != nil {
			return nil, err
		}
	}
	return v, nil
}

func (v *vocabulary) weighCells(s *sheet, r int32) {
	for c := range s.columns {
		var square float32
		for _, t := range s.cellTokens(r, c) {
			square += v.weights[t] * v.weights[t]
		}
		s.record(r)[c].square = square
	}
}

// A numbering is a vocabulary in the making.
type numbering struct {
	numbers map[token]token
	counts  [][2]int32
	last    []position // where each token was last seen
	now     position
}

type position struct{ record, column uint32 }

func (n *numbering) renumber(side int, tokens []token, cells []cell) []token {
	n.now.record++
	kept := tokens[:0]
	start := int32(0)
	for c, own := range cells {
		n.now.column = uint32(c)
		for i, hash := range tokens[start:own.end] {
			t := n.number(hash)
			if n.last[t].record != n.now.record {
				n.counts[t][side]++
			}
			if n.last[t] != n.now {
				kept = append(kept, t)
			} else if i < int(own.numbers) {
				cells[c].numbers--
			}
			n.last[t] = n.now
		}
		start = own.end
		cells[c].end = int32(len(kept))
	}
	return kept
}

func (n *numbering) number(hash token) token {
	t, ok := n.numbers[hash]
	if !ok {
		t = token(len(n.counts))
		n.numbers[hash] = t
		n.counts = append(n.counts, [2]int32{})
		n.last = append(n.last, position{})
	}
	return t
}
